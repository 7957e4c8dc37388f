#pragma once

#include <algorithm>

#include "adapters/petsc/approximation.hpp"

namespace gabp::petsc {

/// How many ranks should share `count` rows, so that each has at least `least`.
inline int ranks_to_share(Index count, int ranks, PetscInt least) {
  return static_cast<int>(std::clamp<PetscInt>(count / least, 1, std::max(ranks, 1)));
}

/// Collective. `make` approximates the rows on at most that many ranks. If they are on more, each run of
/// ranks with an equal share of them gives all to its first.
std::unique_ptr<Approximation> on_at_most(int ranks, RankRows rows, const ApproximationMaker& make);

}  // namespace gabp::petsc
