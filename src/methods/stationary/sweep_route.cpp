#include <fmt/core.h>

#include <utility>

#include "methods/stationary/routes.hpp"
#include "methods/stationary/sweeps.hpp"

namespace gabp {
namespace {

/// How a method sweeps.
struct Plan {
  enum Kind { jacobi, synchronous, chaotic, sor, serial };

  Method method;
  Kind kind;
  std::optional<double> parameter;  ///< The damping, ω or c. Unset: chosen for each matrix.
  const char* parameter_name = nullptr;
  Freezing freezing;

  [[nodiscard]] kernels::Ordering ordering() const {
    return kind == sor || kind == serial ? kernels::Ordering::natural : kernels::Ordering::none;
  }
};

Plan plan_for(const Options& options) {
  const Method method = options.method;
  const Freezing freezing{.kept = options.expected_solves > 1};
  switch (method) {
    case Method::gabp_sync:
      return {method, Plan::synchronous, 0, nullptr, freezing};
    case Method::gabp_damped:
      return {method, Plan::synchronous, options.damping, "damping", freezing};
    case Method::gabp_async:
      return {method, Plan::chaotic, 0};
    case Method::gabp_serial:
      return {method, Plan::serial, 1, nullptr, freezing};
    case Method::gabp_reweighted:
      return {method, Plan::serial, options.reweighting, "reweighting", freezing};
    case Method::gauss_seidel:
      return {method, Plan::sor, 1};
    case Method::sor:
      return {method, Plan::sor, options.relaxation, "omega"};
    default:
      return {method, Plan::jacobi, 0};
  }
}

class SweepRoute final : public Route {
 public:
  SweepRoute(const Csr& a, const Plan& plan, kernels::Hardware hardware,
             std::shared_ptr<const kernels::Layout> same_pattern)
      : plan_(plan),
        hardware_(hardware),
        nonzeros_(a.nonzeros()),
        a_(a, plan.ordering(), hardware, std::move(same_pattern)),
        parameter_(plan.parameter ? *plan.parameter : choose_parameter(a)) {
    if (plan.kind == Plan::chaotic) reverse_ = reverse_slots(a, a_.matrix.layout);
  }

  [[nodiscard]] Traits traits() const override {
    const bool passes_messages = plan_.kind != Plan::jacobi && plan_.kind != Plan::sor;
    return {.method = plan_.method,
            .backend = hardware_.backend,
            .threads = a_.matrix.layout->threads,
            .work = (passes_messages ? 3.0 : 1.0) * static_cast<double>(nonzeros_)};
  }

  [[nodiscard]] std::unique_ptr<Iteration> iteration() const override {
    if (plan_.kind == Plan::synchronous) return synchronous_iteration(a_, parameter_, plan_.freezing);
    if (plan_.kind == Plan::chaotic) return chaotic_iteration(a_, reverse_);
    if (plan_.kind == Plan::serial) return serial_iteration(a_, parameter_, plan_.freezing);
    return plan_.kind == Plan::sor ? sor_iteration(a_, parameter_) : jacobi_iteration(a_);
  }

  [[nodiscard]] std::unique_ptr<Route> with_values(const Csr& a) const override {
    return std::make_unique<SweepRoute>(a, plan_, hardware_, a_.matrix.layout);
  }

  [[nodiscard]] std::string describe() const override {
    std::string lines = fmt::format("{} variables, {} nonzeros\n", a_.matrix.layout->size, nonzeros_);
    if (plan_.parameter_name == nullptr) return lines;
    return lines + fmt::format("{} {:.6g} ({})\n", plan_.parameter_name, parameter_,
                               plan_.parameter ? "given" : "chosen");
  }

 private:
  [[nodiscard]] double choose_parameter(const Csr& a) const {
    if (plan_.kind == Plan::synchronous) return choose_damping(a, a_);
    return plan_.kind == Plan::serial ? choose_reweighting(a) : choose_relaxation(a, a_);
  }

  Plan plan_;
  kernels::Hardware hardware_;
  std::int64_t nonzeros_;
  SweptMatrix a_;
  double parameter_;
  kernels::Array<Index> reverse_;
};

}  // namespace

std::unique_ptr<Route> sweep_route(const Csr& a, const Options& options, kernels::Hardware hardware) {
  return std::make_unique<SweepRoute>(a, plan_for(options), hardware, nullptr);
}

}  // namespace gabp
