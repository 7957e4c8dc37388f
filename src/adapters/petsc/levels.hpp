#pragma once

#include "adapters/petsc/approximation.hpp"
#include "methods/pass/message_pass.hpp"

namespace gabp::petsc {

/// Collective. One W-cycle, whose levels run on ever fewer ranks.
std::unique_ptr<Approximation> make_levels(RankRows rows, const PassSettings& settings,
                                           PetscInt least_rows_per_rank);

}  // namespace gabp::petsc
