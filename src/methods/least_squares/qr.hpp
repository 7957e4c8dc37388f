// The triangle of a sparse QR factorisation of √W·H. Then RᵀR is HᵀWH, with rounding errors that grow as the
// condition number of H and not as its square.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "methods/least_squares/weighted_rows.hpp"

namespace gabp {

/// A matrix by sorted columns, in the integers that the libraries take.
struct LongColumns {
  Index height = 0;
  Vector<std::int64_t> start;
  Vector<std::int64_t> row;
  Vector<double> value;

  [[nodiscard]] Index width() const { return static_cast<Index>(start.size() - 1); }
};

/// R by sorted columns, in the arrays that the library made.
struct QrTriangle {
  const std::int64_t* start = nullptr;
  const std::int64_t* row = nullptr;
  const double* value = nullptr;
  std::shared_ptr<const void> storage;  ///< Keeps those alive.
  std::vector<Index> unknown;           ///< Of each column of R.

  [[nodiscard]] Index size() const { return static_cast<Index>(unknown.size()); }
  [[nodiscard]] std::int64_t entries() const { return start[size()]; }
  /// Whether each column ends in a nonzero diagonal entry, as solve() needs.
  [[nodiscard]] bool is_regular() const;
  /// x = (RᵀR)⁻¹ b. Unknowns beyond the end of b have a zero there, and are left out of x,
  /// which may be b.
  void solve(std::span<const double> b, std::span<double> x) const;
};

/// Needs at least as many rows as unknowns. Throws std::bad_alloc if the factor would not fit in memory.
QrTriangle qr_triangle(const WeightedRows& rows, int threads);

/// The library's part, with no column dropped for being small. One file has SuiteSparseQR's, another Eigen's.
QrTriangle library_qr(LongColumns& a, int threads);

}  // namespace gabp
