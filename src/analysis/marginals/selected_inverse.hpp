// The entries of A⁻¹ on the pattern of A's Cholesky factor (Takahashi, Fagan and Chen). It is the junction
// tree's pass from the root down, in which each clique gets its covariance from its separator's.
#pragma once

#include <vector>

#include "methods/exact/clique_factor.hpp"

namespace gabp {

class SelectedInverse {
 public:
  /// Overwrites the factor.
  SelectedInverse(CliqueFactor factor, int threads);

  [[nodiscard]] double log_determinant() const { return log_determinant_; }
  [[nodiscard]] std::vector<double> variances() const;
  /// The two variables must share a clique, as they do if A stores an entry for them.
  [[nodiscard]] double covariance(Index i, Index j) const;

 private:
  CliqueFactor z_;
  Vector<Index> supernode_;  ///< By column.
  Vector<Index> column_;     ///< By variable.
  double log_determinant_ = 0;
};

}  // namespace gabp
