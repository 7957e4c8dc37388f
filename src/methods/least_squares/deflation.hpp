// A preconditioner of HᵀWH = S + UᵀU, for a few dense rows U and a preconditioner M of the sparse part S.
// The directions Z = M⁻¹Uᵀ hold all that U adds, and are solved exactly (Mandel's balancing), so the
// iterations are those of S alone, even where only U keeps the sum from being singular.
#pragma once

#include <vector>

#include "methods/least_squares/rows_cg.hpp"

namespace gabp {

class Deflation {
 public:
  /// `preconditioner` must work in place.
  Deflation(const WeightedRows& rows, std::span<const Index> dense, Preconditioner<double> preconditioner);

  void operator()(std::span<const double> r, std::span<double> v) const;

 private:
  struct Direction {
    Vector<double> z;  ///< Orthonormal in A's inner product.
    Vector<double> az;
  };

  void add_direction(const WeightedRows& rows, Index row);

  Preconditioner<double> preconditioner_;
  std::vector<Direction> directions_;
};

}  // namespace gabp
