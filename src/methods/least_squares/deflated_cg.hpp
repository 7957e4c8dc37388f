// Conjugate gradients on HᵀWH = S + UᵀU, for a few dense rows U and a preconditioner M of the sparse part S.
// The directions Z = M⁻¹Uᵀ hold all that U adds, and are solved exactly (Mandel's balancing), so the
// iterations are those of S alone, even where only U keeps the sum from being singular.
#pragma once

#include <functional>
#include <vector>

#include "gabp/result.hpp"
#include "methods/least_squares/weighted_rows.hpp"

namespace gabp {

class DeflatedCg {
 public:
  using Preconditioner = std::function<void(std::span<const double> r, std::span<double> z)>;

  /// Borrows the rows.
  DeflatedCg(const WeightedRows& rows, std::span<const Index> dense, Preconditioner preconditioner);

  /// Solves A x = b until the recurrence's residual is within options.default_tolerance. It also heeds the
  /// limits and the callback, and verifies nothing.
  Result solve(std::span<const double> b, std::span<double> x, const Options& options) const;

 private:
  struct Direction {
    Vector<double> z;  ///< Orthonormal in A's inner product.
    Vector<double> az;
  };

  void add_direction(Index row);
  void precondition(std::span<const double> r, std::span<double> v) const;

  const WeightedRows* rows_;
  Preconditioner preconditioner_;
  std::vector<Direction> directions_;
};

}  // namespace gabp
