// Merges strongly coupled variables into regions, and sums a matrix over them: aggregation by repeated
// pairwise matching (Notay 2010).
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include "sparse/csr.hpp"
#include "sparse/facts.hpp"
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

/// Whether that many regions of that many variables are worth a level.
inline bool is_worth_a_level(Index regions, Index variables) {
  return regions > 0 && regions <= 0.7 * variables;
}

/// Whether two visits to a level cost less than one to the level above, so that the work stays linear.
inline bool affords_two_visits(double work_above, double work) { return work * 2.4 < work_above; }

/// Pᵀ A P, where P is 1 on each region. The order of its entries depends on the pattern alone. Where A has
/// columns beyond its rows, `regions.of` covers them too, with `ghosts` more regions from count() + 1.
OwnedCsr sum_over_regions(const Csr& a, const Regions& regions, int threads, Index ghosts = 0);

/// The least share of a link that softening keeps. Above a half, a cycle overshoots less than twofold,
/// whatever the smoother. A pass that solves along lines takes the steps out of a constant on each region, so
/// there the links may be as weak as they truly are.
inline double least_link_share(bool lines) { return lines ? 0.2 : 0.55; }

struct Softening {
  Couplings couplings;
  bool lines = false;  ///< The regions are lines, and not round.
  int threads = 1;
  /// Where the sum has columns beyond its rows: turns a value for each row into one for each column.
  std::function<Vector<double>(const double*)> with_ghosts;
};

/// Weakens the links of `sum`, the matrix A summed over the regions. A constant on each region crowds a
/// smooth error's whole change into the links, which makes them too stiff.
void soften(const Csr& a, const Regions& regions, const Softening& how, OwnedCsr& sum);

}  // namespace gabp
