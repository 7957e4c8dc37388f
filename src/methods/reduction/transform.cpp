#include "methods/reduction/transform.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sparse/facts.hpp"

namespace gabp {
namespace {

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
