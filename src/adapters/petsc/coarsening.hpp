// One step down the levels. Each rank finds regions among its own rows, and sums its rows over them.
#pragma once

#include <optional>

#include "adapters/petsc/rank_rows.hpp"
#include "methods/multilevel/regions.hpp"

namespace gabp::petsc {

/// How many rows of a coarse level a rank should hold.
struct RowsPerRank {
  PetscInt least;  ///< Under this, neighbouring ranks hand their rows to one of them.
  PetscInt most;   ///< They do so too where regions are scarce, up to this.
};

struct CoarseLevel {
  Regions regions;
  RankRows rows;  ///< One for each of this rank's regions.
  int ranks;      ///< That should share them.
  bool twice;     ///< Each visit from the level before takes two cycles.
};

/// Collective. Empty if no smaller level is to be had.
std::optional<CoarseLevel> coarsen(const RankRows& fine, Couplings couplings, RowsPerRank limits);

}  // namespace gabp::petsc
