// Measures of a solution, in extended precision and sharing no arithmetic with any solver.
#pragma once

#include <limits>
#include <span>

#include "gabp/matrix.hpp"

namespace gabp::study {

/// Both are infinite if x has the wrong length or is not finite.
struct Judgement {
  double residual = std::numeric_limits<double>::infinity();  ///< ‖b − Ax‖₂ / ‖b‖₂.
  double backward_error = residual;  ///< ‖b − Ax‖∞ / (‖A‖∞ ‖x‖∞ + ‖b‖∞).
};

[[nodiscard]] Judgement judge(const Matrix& a, std::span<const double> b, std::span<const double> x);

/// The judgement's residual alone, which is sooner found.
[[nodiscard]] double relative_residual(const Matrix& a, std::span<const double> b, std::span<const double> x);

/// ‖x − truth‖₂ / ‖truth‖₂, for vectors of one length.
[[nodiscard]] double relative_distance(std::span<const double> x, std::span<const double> truth);

}  // namespace gabp::study
