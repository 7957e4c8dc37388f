#include "adapters/petsc/levels.hpp"

#include <algorithm>

#include "adapters/petsc/coarsening.hpp"
#include "adapters/petsc/handover.hpp"
#include "adapters/petsc/one_rank.hpp"
#include "adapters/petsc/smoother.hpp"

namespace gabp::petsc {
namespace {

constexpr Index largest_inverted = 150;

/// The cycle on these rows, with all the levels below them.
// NOLINTNEXTLINE(misc-no-recursion): once a level.
std::unique_ptr<Approximation> make_cycle(RankRows rows, const PassSettings& settings, RowsPerRank limits,
                                          Visit visit) {
  if (rows.ranks == 1 && rows.total_rows() <= largest_inverted) return make_inverse(rows, settings.scale);
  Correction correction;
  if (auto next = coarsen(rows, settings.couplings, limits)) {
    const auto make = [&](RankRows coarse) {  // NOLINT(misc-no-recursion)
      return make_cycle(std::move(coarse), settings, limits, next->twice ? Visit::twice : Visit::once);
    };
    correction = {std::move(next->regions), on_at_most(next->ranks, std::move(next->rows), make)};
  }
  return make_smoother(std::move(rows), settings, visit, std::move(correction));
}

}  // namespace

std::unique_ptr<Approximation> make_levels(RankRows rows, const PassSettings& settings,
                                           PetscInt least_rows_per_rank) {
  if (rows.ranks <= 1) return make_serial_cycle(std::move(rows), settings);
  const RowsPerRank limits{least_rows_per_rank,
                           std::max<PetscInt>(2 * least_rows_per_rank, rows.total_rows() / rows.ranks)};
  return make_cycle(std::move(rows), settings, limits, Visit::finest);
}

}  // namespace gabp::petsc
