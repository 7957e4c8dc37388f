// Radii from dense matrices, written out from the definitions.
#pragma once

#include <optional>

#include "gabp/matrix.hpp"

namespace gabp::test {

double dense_walk_radius(const Matrix& a);
/// The largest eigenvalue of I − D⁻¹A, which is under 1 if and only if A is positive definite.
double dense_jacobi_top(const Matrix& a);
/// ρ(dI + (1 − d) G), or nothing if the factor graph's precisions do not settle.
std::optional<double> dense_message_radius(const Matrix& a, double damping = 0);

}  // namespace gabp::test
