// How near a positive definite matrix is to singular. Â is the matrix scaled to a unit diagonal.
#pragma once

#include <functional>
#include <limits>
#include <span>

#include "sparse/csr.hpp"

namespace gabp {

/// What rounding may add to Â. Times ‖Â⁻¹‖, it is the relative change of a variance.
inline constexpr double entry_rounding = 4 * std::numeric_limits<double>::epsilon();

/// ‖Â⁻¹‖ from one solve. It falls short only if the least eigenvalue has a small share of the variances.
/// Throws a Refusal if rounding could change them wholly, as when only rounding kept a pivot from zero.
double estimate_inverse_norm(
    const Csr& a, const std::function<void(std::span<const double> b, std::span<double> x)>& solve);

}  // namespace gabp
