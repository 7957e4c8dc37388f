// Merges strongly coupled variables into regions, and sums a matrix over them: aggregation by repeated
// pairwise matching (Notay 2010).
#pragma once

#include "sparse/csr.hpp"

namespace gabp {

struct Regions {
  Vector<Index> of;      ///< By variable; count() for one whose own diagonal holds it well enough.
  Vector<Index> start;   ///< In `member`, and the end.
  Vector<Index> member;  ///< The variables, region after region.

  [[nodiscard]] Index count() const { return static_cast<Index>(start.size() - 1); }
};

/// Regions of up to 2^rounds variables, for a matrix with a positive diagonal.
Regions find_regions(const Csr& a, int rounds, int threads);

/// Pᵀ A P, where P is 1 on each region. The order of its entries depends on the pattern alone.
OwnedCsr sum_over_regions(const Csr& a, const Regions& regions, int threads);

}  // namespace gabp
