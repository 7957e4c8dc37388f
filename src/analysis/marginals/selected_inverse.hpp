// The entries of A⁻¹ on the pattern of A's Cholesky factor (Takahashi, Fagan and Chen). It is the junction
// tree's pass from the root down, in which each clique gets its covariance from its separator's.
#pragma once

#include <span>

#include "analysis/marginals/findings.hpp"
#include "gabp/marginals.hpp"
#include "methods/exact/clique_factor.hpp"

namespace gabp {

/// Overwrites the factor, and sets no errors. Each pair must share a clique, as it does if A stores an entry
/// for it.
Findings selected_inverse(CliqueFactor factor, std::span<const VariablePair> pairs, int threads);

}  // namespace gabp
