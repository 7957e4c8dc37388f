// Merges strongly coupled variables into regions, and sums a matrix over them: aggregation by repeated
// pairwise matching (Notay 2010).
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "sparse/csr.hpp"
#include "sparse/prefetch.hpp"

namespace gabp {

struct Regions {
  Vector<Index> of;      ///< By variable; count() for one whose own diagonal holds it well enough.
  Vector<Index> start;   ///< In `member`, and the end.
  Vector<Index> member;  ///< The variables, region after region.

  [[nodiscard]] Index count() const { return static_cast<Index>(start.size() - 1); }
};

/// Fetches the rows of a list of members a little before a loop over that list reads them.
class MemberPrefetcher {
 public:
  MemberPrefetcher(const Csr& a, std::span<const Index> member, Index first)
      : a_(a), member_(member), next_(first) {}

  /// The loop is about to read the members before `end`.
  [[gnu::always_inline]] void reach(Index end) {
    constexpr Index ahead = 16;
    for (end = std::min(end, static_cast<Index>(member_.size()) - 2 * ahead); next_ < end; ++next_) {
      __builtin_prefetch(a_.start + member_[next_ + 2 * ahead]);
      prefetch_row(a_, member_[next_ + ahead]);
    }
  }

 private:
  Csr a_;
  std::span<const Index> member_;
  Index next_;
};

/// The least strength of a link that joins two regions, in each round of matching.
using WeakestLinks = std::array<double, 3>;
/// Asks for more where variables have few neighbours, so that a plane is cut into squares and not oblongs.
WeakestLinks weakest_links_for(const Csr& a);

/// Regions of up to eight variables, for a matrix with a positive diagonal. On one thread it may have columns
/// beyond its rows, which count as couplings but join no region. Links under `weakest` join regions only if
/// too few are stronger.
Regions find_regions(const Csr& a, int threads, const WeakestLinks& weakest);

/// Pᵀ A P, where P is 1 on each region. The order of its entries depends on the pattern alone.
OwnedCsr sum_over_regions(const Csr& a, const Regions& regions, int threads);

/// Above a half, a cycle overshoots less than twofold, whatever the smoother.
inline constexpr double safe_link_share = 0.55;

/// Weakens the links of `sum`, the matrix A summed over the regions, and keeps its row sums. A constant on
/// each region crowds a smooth error's whole change into the links, which makes them too stiff; in truth they
/// act in series with the regions' own edges. A must be diagonally dominant. No link keeps less than
/// `least_share`.
void soften_links(std::span<const double> resistance, OwnedCsr& sum, int threads,
                  double least_share = safe_link_share);
/// For that: the resistance of each region's own edges. A region is taken to be round unless it is a line.
Vector<double> region_resistances(const Csr& a, const Regions& regions, int threads, bool lines = false);

/// The same for any matrix: one share for all links, which keeps a definite matrix so.
void soften_evenly(OwnedCsr& sum);

}  // namespace gabp
