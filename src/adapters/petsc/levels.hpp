#pragma once

#include <memory>

#include "adapters/petsc/smoother.hpp"

namespace gabp::petsc {

/// Collective. One W-cycle for `a`, whose rows these are. The finest level stays in the core's layout, PCMG
/// runs those below it on ever fewer ranks, and once they fit one rank the core takes over.
std::unique_ptr<Approximation> make_levels(Mat a, RankRows rows, PassSettings settings,
                                           PetscInt least_rows_per_rank);

}  // namespace gabp::petsc
