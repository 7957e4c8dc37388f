#include "methods/exact/junction_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <utility>

#include "sparse/parallel.hpp"

namespace gabp {
namespace {

/// Moves each diagonal entry away from zero by far more than rounding, and far less than any tolerance.
std::unique_ptr<SparseFactor> shifted_lu(Csr a, int threads) {
  constexpr double shift = 1e-10;
  Vector<double> diagonal(a.diagonal, a.diagonal + a.size);
  for (Index i = 0; i < a.size; ++i) {
    double size = std::abs(diagonal[i]);
    for (Index k = a.start[i]; k < a.start[i + 1] && diagonal[i] == 0; ++k)
      size = std::max(size, std::abs(a.value[k]));
    diagonal[i] += std::copysign(size > 0 ? shift * size : 1, diagonal[i]);
  }
  a.diagonal = diagonal.data();
  return lu_factor(a, threads);
}

class ExactIteration final : public Iteration {
 public:
  ExactIteration(std::unique_ptr<FactorSolver> solver, Status failure, Index size)
      : solver_(std::move(solver)), failure_(failure), r_(size), e_(size) {}

  void start(const double* r, double /*factor*/, bool /*resume*/) override {
    std::copy_n(r, r_.size(), r_.begin());
    solved_ = false;
  }

  Step step(const Goal& /*goal*/) override {
    if (!solver_) return {.iterations = 0, .failure = failure_};
    solver_->solve(r_.data(), e_.data());
    solved_ = true;
    return {.residual = 0, .scaled = 0, .exhausted = true};
  }

  bool precondition() override { return !step({}).failure; }

  void add_to(const double* x, double* out) override {
    for (std::size_t i = 0; i < e_.size(); ++i) out[i] = solved_ ? x[i] + e_[i] : x[i];
  }

 private:
  std::unique_ptr<FactorSolver> solver_;
  Status failure_;
  Vector<double> r_;
  Vector<double> e_;
  bool solved_ = false;
};

class ExactRoute final : public Route {
 public:
  ExactRoute(const Csr& a, std::shared_ptr<const JunctionTree> tree, Factorisation kind, int threads)
      : tree_(std::move(tree)), kind_(kind), size_(a.size), threads_(factor_threads(tree_->size(), threads)) {
    if (!fits_in_memory(tree_->size(), kind)) return;
    try {
      if (kind == Factorisation::cholesky) {
        factor_ = tree_->cholesky(a, threads_);
        failure_ = Status::not_definite;
      } else {
        factor_ = kind == Factorisation::lu ? lu_factor(a, threads_) : shifted_lu(a, threads_);
        failure_ = Status::zero_pivot;
      }
    } catch (const std::bad_alloc&) {
      failure_ = Status::too_large;
    }
  }

  [[nodiscard]] Traits traits() const override {
    return {.method = Method::junction_tree,
            .threads = threads_,
            .work = 4 * tree_->size().entries,
            .exact = true};
  }
  [[nodiscard]] std::unique_ptr<Iteration> iteration() const override {
    return std::make_unique<ExactIteration>(factor_ ? factor_->solver() : nullptr, failure_, size_);
  }
  [[nodiscard]] std::unique_ptr<Route> with_values(const Csr& a) const override {
    return std::make_unique<ExactRoute>(a, tree_, kind_, threads_);
  }
  [[nodiscard]] std::string describe() const override {
    return fmt::format("{}: {} variables, {:.0f} entries predicted in a triangle\n",
                       factor_ ? factor_->name() : "no factorisation", size_, tree_->size().entries);
  }

 private:
  std::shared_ptr<const JunctionTree> tree_;
  Factorisation kind_;
  Index size_;
  int threads_;
  std::unique_ptr<SparseFactor> factor_;
  Status failure_ = Status::too_large;
};

}  // namespace

bool fits_in_memory(const FactorSize& size, Factorisation kind) {
  constexpr double always_free = 16e6;  // Asking the system takes longer than a factorisation this small.
  const double bytes = size.entries * (kind == Factorisation::cholesky ? 18 : 48);
  return bytes < always_free || bytes < 0.9 * static_cast<double>(available_memory());
}

int factor_threads(const FactorSize& size, int threads) {
  return threads_for(static_cast<std::int64_t>(std::min(size.flops / 1e4, 1e9)), threads);
}

std::unique_ptr<Iteration> exact_iteration(std::unique_ptr<FactorSolver> solver, Index size) {
  return std::make_unique<ExactIteration>(std::move(solver), Status::zero_pivot, size);
}

std::unique_ptr<Route> junction_tree_route(const Csr& a, std::shared_ptr<const JunctionTree> tree,
                                           Factorisation kind, int threads) {
  return std::make_unique<ExactRoute>(a, std::move(tree), kind, threads);
}

}  // namespace gabp
