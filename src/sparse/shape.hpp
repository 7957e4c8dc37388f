// The shape of a matrix's graph, from breadth-first searches.
#pragma once

#include "sparse/csr.hpp"

namespace gabp {

/// Whether balls in the graph grow exponentially, as in a random or social network and unlike in a mesh.
/// Visits a few thousand rows.
bool looks_like_expander(const Csr& a);

/// A guess at the Cholesky factor from the widths of breadth-first levels, which are separators.
/// It is near the truth for meshes and far too large for trees and graphs with hubs.
struct FactorSize {
  double entries = 0;
  double flops = 0;
};
FactorSize guess_factor_size(const Csr& a);

}  // namespace gabp
