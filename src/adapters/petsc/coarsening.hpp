// One step down the levels. Each rank finds regions among its own rows, and PETSc sums the matrix over them.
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
  Halo rows_of_regions;
  Owned<Mat> interpolation;  ///< 1 on each region.
  Owned<Mat> matrix;
  RankRows rows;
  int steps;  ///< Cycles at each visit from the level before.
};

/// Collective. `fine` holds the rows of `a`. Empty if no smaller level is to be had.
std::optional<CoarseLevel> coarsen(Mat a, const RankRows& fine, Couplings couplings, RowsPerRank limits);

}  // namespace gabp::petsc
