#include "adapters/petsc/coarsening.hpp"

#include <algorithm>
#include <vector>

#include "adapters/petsc/handover.hpp"

namespace gabp::petsc {
namespace {

/// How many ranks should share `count` regions, or 0 if they are not worth a level.
int ranks_for(Index count, const RankRows& fine, RowsPerRank limits) {
  const int ranks = ranks_to_share(count, fine.ranks, limits.least);
  if (is_worth_a_level(count, fine.total_rows())) return ranks;
  // The strong couplings may run between ranks, and then the next level finds them inside fewer.
  const int fewer = std::min(ranks, fine.ranks / 2);
  return count > 0 && fewer > 0 && count / fewer <= limits.most ? fewer : 0;
}

/// Collective. Extends `regions.of` to the columns of the ghosts, and returns their regions.
Ghosts add_ghost_regions(const RankRows& fine, const Numbering& numbering, Regions& regions) {
  constexpr PetscInt none = -1;
  const Index count = regions.count();
  const std::vector<PetscInt> of_ghost = fine.of_ghosts(
      [&](Index i) { return regions.of[i] < count ? numbering->rstart + regions.of[i] : none; });
  // Only those that touch a region here, since their owners will not know that the others are wanted.
  std::vector<PetscInt> named;
  const Csr a = fine.own.view();
  for (const Index i : fine.boundary) {
    for (Index k = a.start[i]; k < a.start[i + 1] && regions.of[i] < count; ++k) {
      if (a.column[k] > a.size) named.push_back(of_ghost[a.column[k] - fine.first_ghost()]);
    }
  }
  std::erase(named, none);
  Ghosts ghosts(std::move(named));
  regions.of.reserve(fine.first_ghost() + of_ghost.size());
  regions.of.push_back(count);
  for (const PetscInt region : of_ghost)
    regions.of.push_back(region == none ? count : count + 1 + ghosts.place(region));
  return ghosts;
}

}  // namespace

std::optional<CoarseLevel> coarsen(const RankRows& fine, Couplings couplings, RowsPerRank limits) {
  const Csr a = fine.own.view();
  Regions regions;
  together(fine.comm, [&] { regions = find_regions(a, 1, weakest_links_for(a)); });
  const Numbering numbering = number_rows(fine.comm, regions.count());
  const int ranks = ranks_for(static_cast<Index>(numbering->N), fine, limits);
  if (ranks == 0) return std::nullopt;

  Ghosts ghosts = add_ghost_regions(fine, numbering, regions);
  OwnedCsr sum;
  together(fine.comm, [&] { sum = sum_over_regions(a, regions, 1, ghosts.size()); });
  RankRows rows(numbering, std::move(sum), std::move(ghosts));
  const bool twice =
      affords_two_visits(static_cast<double>(fine.total_nonzeros), static_cast<double>(rows.total_nonzeros));
  // Softened links may overshoot nearly twofold, which a second cycle takes back, so only such a level gets
  // them.
  const auto with_ghosts = [&](const double* by_row) { return rows.with_ghosts(by_row); };
  if (twice) soften(a, regions, {.couplings = couplings, .with_ghosts = with_ghosts}, rows.own);
  return CoarseLevel{std::move(regions), std::move(rows), ranks, twice};
}

}  // namespace gabp::petsc
