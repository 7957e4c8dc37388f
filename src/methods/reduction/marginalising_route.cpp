#include "methods/reduction/marginalising_route.hpp"

#include <fmt/core.h>

#include <utility>

#include "methods/reduction/elimination.hpp"

namespace gabp {
namespace {

/// A device marginalises in stages, a launch each, so a long chain keeps one variable in this many.
constexpr int most_device_stages = 32;

class MarginalisingIteration final : public Iteration {
 public:
  MarginalisingIteration(const Marginalisation& marginalisation, std::unique_ptr<Elimination> elimination,
                         const kernels::Backend& backend, const Route* core)
      : backend_(backend),
        bytes_(marginalisation.size() * sizeof(double)),
        elimination_(std::move(elimination)),
        core_(core != nullptr ? core->iteration() : nullptr),
        core_vector_(backend, marginalisation.core().size) {}

  void start(const double* r, double factor, bool resume) override {
    share_ = elimination_->send(r, factor, core_vector_);
    if (core_) core_->start(core_vector_.data(), factor, resume);
    stepped_ = false;
  }

  /// The marginalised rows are exact, so the residual is the core's.
  Step step(const Goal& goal) override {
    stepped_ = true;
    if (!core_ || share_ == 0) return {.residual = 0, .scaled = 0, .exhausted = true};
    Step step = core_->step(goal);
    step.residual *= share_;
    step.scaled *= share_;
    step.size *= share_;
    return step;
  }

  bool precondition() override {
    stepped_ = true;
    return !core_ || core_->precondition();
  }

  void add_to(const double* x, double* out) override {
    if (!stepped_) return backend_.copy(out, x, bytes_);
    core_vector_.zero();
    if (core_) core_->add_to(core_vector_.data(), core_vector_.data());
    elimination_->substitute(core_vector_, x, out);
  }

 private:
  const kernels::Backend& backend_;
  std::size_t bytes_;
  std::unique_ptr<Elimination> elimination_;
  std::unique_ptr<Iteration> core_;
  kernels::Array<double> core_vector_;
  double share_ = 1;  ///< The core's right-hand side over the whole.
  bool stepped_ = false;
};

class MarginalisingRoute final : public Route {
 public:
  MarginalisingRoute(const Csr& a, int neighbours, kernels::Hardware hardware, RouteMaker make,
                     const MarginalisingRoute* old)
      : neighbours_(neighbours),
        hardware_(hardware),
        make_(std::move(make)),
        marginalisation_(a, neighbours, hardware.backend->on_host() ? 0 : most_device_stages,
                         hardware.threads),
        make_elimination_(prepare_elimination(marginalisation_, hardware)) {
    const Csr core = marginalisation_.core();
    if (core.size == 0) return;
    const bool reusable = old != nullptr && old->marginalisation_.same_core_pattern(marginalisation_);
    core_ = reusable ? old->core_->with_values(core) : make_(core);
  }

  [[nodiscard]] Traits traits() const override {
    if (!core_)
      return {.method = Method::junction_tree,
              .backend = hardware_.backend,
              .work = 10.0 * marginalisation_.size(),
              .exact = true};
    return core_->traits();
  }
  [[nodiscard]] std::unique_ptr<Iteration> iteration() const override {
    return std::make_unique<MarginalisingIteration>(marginalisation_, make_elimination_(), *hardware_.backend,
                                                    core_.get());
  }
  [[nodiscard]] std::unique_ptr<Route> with_values(const Csr& a) const override {
    return std::make_unique<MarginalisingRoute>(a, neighbours_, hardware_, make_, this);
  }
  [[nodiscard]] std::string describe() const override {
    return fmt::format("{} of {} variables marginalised exactly\n{}",
                       marginalisation_.size() - marginalisation_.core().size, marginalisation_.size(),
                       core_ ? core_->describe() : "");
  }

 private:
  int neighbours_;
  kernels::Hardware hardware_;
  RouteMaker make_;
  Marginalisation marginalisation_;
  EliminationMaker make_elimination_;
  std::unique_ptr<Route> core_;  ///< Null if no variable is left.
};

}  // namespace

std::unique_ptr<Route> marginalising_route(const Csr& a, int neighbours, kernels::Hardware hardware,
                                           const RouteMaker& make) {
  return std::make_unique<MarginalisingRoute>(a, neighbours, hardware, make, nullptr);
}

}  // namespace gabp
