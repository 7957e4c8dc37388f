// The triangle of a sparse QR factorisation of √W·H. Then RᵀR is HᵀWH, with rounding errors that grow as the
// condition number of H and not as its square.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "methods/least_squares/weighted_rows.hpp"

namespace gabp {

/// A matrix by sorted columns, in the integers that the libraries take.
struct LongColumns {
  Index height = 0;
  std::vector<std::int64_t> start;
  std::vector<std::int64_t> row;
  std::vector<double> value;

  [[nodiscard]] Index width() const { return static_cast<Index>(start.size() - 1); }
};

struct QrTriangle {
  LongColumns r;
  std::vector<std::int64_t> unknown;  ///< Of each column of R.

  /// Whether each column ends in a nonzero diagonal entry, as solve() needs.
  [[nodiscard]] bool is_regular() const;
  /// x = (RᵀR)⁻¹ b. Unknowns beyond the end of b have a zero there, and are left out of x.
  void solve(std::span<const double> b, std::span<double> x) const;
};

/// Needs at least as many rows as unknowns. Throws std::bad_alloc if the factor would not fit in memory.
QrTriangle qr_triangle(const WeightedRows& rows, int threads);

/// The library's part, with no column dropped for being small. One file has SuiteSparseQR's, another Eigen's.
QrTriangle library_qr(LongColumns& a, int threads);

}  // namespace gabp
