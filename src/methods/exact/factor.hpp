// Sparse factorisations. One file implements these with SuiteSparse and another with Eigen.
#pragma once

#include <memory>
#include <string_view>

#include "sparse/csr.hpp"
#include "sparse/shape.hpp"

namespace gabp {

struct CliqueFactor;

/// One thread's workspace for a factor, which it borrows.
class FactorSolver {
 public:
  virtual ~FactorSolver() = default;
  virtual void solve(const double* b, double* x) = 0;
};

class SparseFactor {
 public:
  virtual ~SparseFactor() = default;
  [[nodiscard]] virtual std::unique_ptr<FactorSolver> solver() const = 0;
  [[nodiscard]] virtual std::string_view name() const = 0;
};

/// The junction tree of a pattern: a fill-reducing order and the size of the Cholesky factor.
/// The factorisations return null when a pivot fails, and throw std::bad_alloc when memory does.
class JunctionTree {
 public:
  virtual ~JunctionTree() = default;
  [[nodiscard]] virtual FactorSize size() const = 0;
  [[nodiscard]] virtual std::unique_ptr<SparseFactor> cholesky(const Csr& a, int threads) const = 0;
  /// The same factor with its entries open.
  [[nodiscard]] virtual CliqueFactor cliques(const Csr& a, int threads) const = 0;
};

/// Nested dissection saves most of the operations in three dimensions, but takes long to find.
inline bool needs_dissection(const Csr& a, const FactorSize& size) {
  return size.flops > 40'000 * static_cast<double>(a.nonzeros());
}

std::unique_ptr<JunctionTree> find_junction_tree(const Csr& a);
/// With pivoting, for matrices that are not definite.
std::unique_ptr<SparseFactor> lu_factor(const Csr& a, int threads);

/// The factorisation's operations that take as long as sweeping one matrix entry.
double factor_flops_per_entry();

}  // namespace gabp
