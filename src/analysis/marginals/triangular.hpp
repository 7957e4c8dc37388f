// Selected inversion from a triangular factor that was found elsewhere, such as the R of a QR factorisation.
#pragma once

#include <cstdint>
#include <span>

#include "analysis/marginals/findings.hpp"
#include "gabp/marginals.hpp"

namespace gabp {

/// A borrowed upper triangular matrix by columns. Its diagonal has no zero, and may have either sign.
/// Rows may come in any order, and entries that cancelled may be left out.
struct UpperTriangle {
  Index size = 0;
  const std::int64_t* start = nullptr;
  const std::int64_t* row = nullptr;
  const double* value = nullptr;
};

/// The marginals of RᵀR, in the numbering of R's columns and with no errors set.
/// Never forms RᵀR. A pair outside R's pattern is allowed, and costs the fill that an entry there would.
Findings invert_triangle(const UpperTriangle& r, std::span<const VariablePair> pairs, int threads);

}  // namespace gabp
