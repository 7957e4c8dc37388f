#pragma once

#include <span>

#include "gabp/matrix.hpp"

namespace gabp::bench {

/// ‖b − Ax‖ / ‖b‖ in extended precision, sharing no arithmetic with any solver.
/// Infinite if x has the wrong length or is not finite.
[[nodiscard]] double relative_residual(const Matrix& a, std::span<const double> b, std::span<const double> x);

}  // namespace gabp::bench
