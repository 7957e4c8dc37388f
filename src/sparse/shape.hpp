// The shape of a matrix's graph, from samples and breadth-first searches.
#pragma once

#include <optional>

#include "sparse/csr.hpp"

namespace gabp {

/// Whether few rows have a neighbour in an earlier one of `threads` equal blocks, judged from a sample.
bool blocks_are_separable(const Csr& a, int threads);

/// Whether balls in the graph grow exponentially, as in a random or social network and unlike in a mesh.
/// Visits a few thousand rows, and ignores columns beyond them all.
bool looks_like_expander(const Csr& a);

/// The fill that eliminating a row in the matrix's own order would make between its later neighbours, over
/// the diagonal, as the mean of a sample. It is near 0.15 on a grid, and vanishes where the strong couplings
/// form lines.
double fill_share(const Csr& a);

/// The share of a sample of rows whose later entries sum to minus half the diagonal, as inside a mesh that is
/// numbered in order.
double evenly_split_share(const Csr& a);

/// A guess at the Cholesky factor from the widths of breadth-first levels, which are separators.
/// It is near the truth for meshes and far too large for trees and graphs with hubs.
struct FactorSize {
  double entries = 0;
  double flops = 0;
};
FactorSize guess_factor_size(const Csr& a);

/// The size of the factor in the matrix's own order, if its band is so full that no other order could do much
/// better. Rows must be sorted.
std::optional<FactorSize> full_band_size(const Csr& a);

}  // namespace gabp
