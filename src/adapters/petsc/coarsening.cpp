#include "adapters/petsc/coarsening.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace gabp::petsc {
namespace {

/// How many ranks should share `count` regions, or 0 if they are not worth a level.
PetscInt ranks_for(PetscInt count, const RankRows& fine, RowsPerRank limits) {
  // PCMG tells restriction from interpolation by their sizes, which must therefore differ.
  if (count == 0 || count == fine.total_rows) return 0;
  const PetscInt ranks = std::clamp<PetscInt>(count / limits.least, 1, fine.ranks);
  if (is_worth_a_level(static_cast<Index>(count), static_cast<Index>(fine.total_rows))) return ranks;
  // The strong couplings may run between ranks, and then the next level finds them inside fewer.
  const PetscInt fewer = std::min<PetscInt>(ranks, fine.ranks / 2);
  return fewer > 0 && count / fewer <= limits.most ? fewer : 0;
}

/// The coarse rows are the regions, rank after rank. Where they go to fewer ranks, each run of ranks with an
/// equal share of them gives all to its first. Returns how many this rank gets.
PetscInt coarse_rows_here(PetscLayout regions, PetscInt ranks, bool fewer) {
  if (!fewer) return regions->n;
  const auto share_of = [&](PetscInt region) { return std::int64_t{region} * ranks / regions->N; };
  const std::span<const PetscInt> starts(regions->range, regions->size + 1);
  const std::int64_t share = share_of(regions->rstart);
  if (regions->n == 0 || *std::ranges::lower_bound(starts, share, {}, share_of) != regions->rstart) return 0;
  return *std::ranges::upper_bound(starts, share, {}, share_of) - regions->rstart;
}

Owned<Mat> interpolation_from(const RankRows& fine, const Regions& regions, PetscInt first_region,
                              PetscInt coarse_rows) {
  Vector<PetscInt> start(fine.size() + 1);
  Vector<PetscInt> column(fine.size() + 1);
  const Vector<double> ones(fine.size() + 1, 1.0);
  start[0] = 0;
  for (Index i = 0; i < fine.size(); ++i) {
    column[start[i]] = first_region + regions.of[i];
    start[i + 1] = start[i] + (regions.of[i] < regions.count() ? 1 : 0);
  }
  Owned<Mat> p;
  check(MatCreateMPIAIJWithArrays(fine.comm, fine.size(), coarse_rows, PETSC_DETERMINE, PETSC_DETERMINE,
                                  start.data(), column.data(), ones.data(), p.out()));
  return p;
}

}  // namespace

std::optional<CoarseLevel> coarsen(Mat a, const RankRows& fine, Couplings couplings, RowsPerRank limits) {
  Regions regions;
  together(fine.comm,
           [&] { regions = find_regions(fine.own.view(), 1, weakest_links_for(fine.own.view())); });
  Owned<Vec> by_region;
  check(VecCreateMPIWithArray(fine.comm, 1, regions.count(), PETSC_DETERMINE, nullptr, by_region.out()));
  PetscLayout numbering = nullptr;
  check(VecGetLayout(by_region, &numbering));
  const PetscInt ranks = ranks_for(numbering->N, fine, limits);
  if (ranks == 0) return std::nullopt;

  Owned<Mat> p = interpolation_from(fine, regions, numbering->rstart,
                                    coarse_rows_here(numbering, ranks, ranks < fine.ranks));
  Owned<Mat> sum;
  check(MatPtAP(a, p, MAT_INITIAL_MATRIX, 2, sum.out()));
  check(MatProductClear(sum));
  PetscLayout layout = nullptr;
  check(MatGetLayouts(sum, &layout, nullptr));
  std::vector<PetscInt> own_regions(regions.count());
  std::iota(own_regions.begin(), own_regions.end(), numbering->rstart);
  RankRows rows(sum);

  // Two visits must still cost less than the level above. Softened links may overshoot nearly twofold, which
  // a second cycle takes back, so only such a level gets them.
  const int steps =
      affords_two_visits(static_cast<double>(fine.total_nonzeros), static_cast<double>(rows.total_nonzeros))
          ? 2
          : 1;
  CoarseLevel coarse{std::move(regions), Halo(layout, own_regions), std::move(p),
                     std::move(sum),     std::move(rows),           steps};
  if (steps == 1) return coarse;
  const auto with_ghosts = [&](const double* numbers) {
    Vector<double> by_row(coarse.rows.size());
    coarse.rows_of_regions.deliver(numbers, by_row.data());
    return coarse.rows.with_ghosts(by_row.data());
  };
  soften(fine.own.view(), coarse.regions, {.couplings = couplings, .with_ghosts = with_ghosts},
         coarse.rows.own);
  coarse.rows.write_values(coarse.matrix);
  return coarse;
}

}  // namespace gabp::petsc
