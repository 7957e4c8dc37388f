#include "methods/reduction/reduced.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "methods/reduction/elimination.hpp"
#include "sparse/facts.hpp"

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

class TransformedIteration final : public Iteration {
 public:
  TransformedIteration(std::unique_ptr<Iteration> inner, const Transform& transform,
                       const kernels::Backend& backend, const Csr& a)
      : inner_(std::move(inner)),
        transform_(transform),
        backend_(backend),
        scaling_(backend, transform.scaling),
        start_(backend, transform.floating.starts().data(), transform.floating.starts().size()),
        member_(backend, transform.floating.members().data(), transform.floating.members().size()),
        by_component_(kernels::schedule_for_lists(backend, transform.floating.starts())),
        diagonal_(backend, a.diagonal, transform.floating.count() > 0 ? a.size : 0),
        vector_(backend, a.size),
        size_(backend, 1) {}

  void start(const double* r, double factor, bool resume) override {
    backend_.copy(vector_.data(), r, vector_.size() * sizeof(double));
    remove_sums(diagonal_.data());  // Spread evenly, the strong rows' rounding would swamp the weak ones.
    scale(factor);
    if (!resume)
      factor_ = transform_.scaling.empty() ? factor : factor * inverse_power_of_two(size_.get(0).magnitudes);
    inner_->start(vector_.data(), factor_, resume);
  }

  Step step(const Goal& goal) override { return inner_->step(goal); }
  bool precondition() override { return inner_->precondition(); }

  void add_to(const double* x, double* out) override {
    vector_.zero();
    inner_->add_to(vector_.data(), vector_.data());
    scale(0);
    remove_sums(nullptr);
    run({{}, x, transform_.sign, nullptr, vector_.data(), out, 0, size_.data()});
  }

 private:
  void run(const kernels::Rescale& kernel) {
    backend_.run({.size = static_cast<Index>(vector_.size())}, kernel);
  }

  void scale(double unit) {
    if (transform_.scaling.empty()) return;
    run({{}, nullptr, 1, scaling_.data(), vector_.data(), vector_.data(), unit, size_.data()});
  }

  void remove_sums(const double* weight) {
    backend_.run({.size = transform_.floating.count(), .schedule = by_component_.get()},
                 kernels::RemoveMeans{{}, start_.data(), member_.data(), weight, vector_.data()});
  }

  std::unique_ptr<Iteration> inner_;
  const Transform& transform_;
  const kernels::Backend& backend_;
  kernels::Mirror<double> scaling_;
  kernels::Mirror<Index> start_;  ///< These three describe the floating components.
  kernels::Mirror<Index> member_;
  std::unique_ptr<const kernels::Schedule> by_component_;
  kernels::Mirror<double> diagonal_;
  kernels::Array<double> vector_;
  kernels::Array<kernels::Sizes> size_;
  double factor_ = 1;
};

}  // namespace

std::unique_ptr<Route> marginalising_route(const Csr& a, int neighbours, kernels::Hardware hardware,
                                           const RouteMaker& make) {
  return std::make_unique<MarginalisingRoute>(a, neighbours, hardware, make, nullptr);
}

TransformedMatrix::TransformedMatrix(const Csr& a, const Transform& transform) : original_(a) {
  if (transform.is_identity()) return;
  const auto s = [&](Index i) { return transform.scaling.empty() ? 1 : transform.scaling[i]; };
  diagonal_.resize(a.size);
  double largest = 0;
  for (Index i = 0; i < a.size; ++i) {
    diagonal_[i] = transform.sign * s(i) * a.diagonal[i] * s(i);
    largest = std::max(largest, std::abs(diagonal_[i]));
  }
  for (Index component = 0; component < transform.floating.count(); ++component) {
    const Index ground = std::ranges::max(transform.floating.rows(component), {},
                                          [&](Index i) { return std::abs(diagonal_[i]); });
    diagonal_[ground] = diagonal_[ground] != 0 ? 2 * diagonal_[ground] : (largest > 0 ? largest : 1);
  }
  if (transform.sign == 1 && transform.scaling.empty()) return;
  value_.resize(a.entries());
  for (Index i = 0; i < a.size; ++i) {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k)
      value_[k] = transform.sign * s(i) * a.value[k] * s(a.column[k]);
  }
}

Csr TransformedMatrix::view() const {
  Csr a = original_;
  if (!value_.empty()) a.value = value_.data();
  if (!diagonal_.empty()) a.diagonal = diagonal_.data();
  return a;
}

std::unique_ptr<Iteration> transformed_iteration(std::unique_ptr<Iteration> inner, const Transform& transform,
                                                 const kernels::Backend& backend, const Csr& a) {
  if (transform.is_identity()) return inner;
  return std::make_unique<TransformedIteration>(std::move(inner), transform, backend, a);
}

}  // namespace gabp
