// Region messages for matrices that are not walk-summable. The unknowns of one mesh node have the same
// neighbours and are often coupled too strongly for scalar messages, so they become one vector variable.
#pragma once

#include <memory>

#include "methods/route.hpp"

namespace gabp {

/// Whether a sample of rows shows blocks whose inner coupling is strong. Rows must be sorted.
bool has_strong_blocks(const Csr& a);

/// Whitens each block: `make` gets C⁻¹ A C⁻ᵀ, where C Cᵀ is A's block diagonal. That matrix has a unit
/// diagonal and no edge within a block, so a scalar sweep on it is a block sweep on A. Runs on the host only.
std::unique_ptr<Route> block_route(const Csr& a, const RouteMaker& make, int threads);

}  // namespace gabp
