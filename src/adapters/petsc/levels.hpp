#pragma once

#include <memory>

#include "adapters/petsc/approximation.hpp"
#include "adapters/petsc/rank_rows.hpp"
#include "methods/pass/message_pass.hpp"

namespace gabp::petsc {

/// Collective. One W-cycle for `a`, whose rows these are. The finest level stays in the core's layout, and
/// PCMG runs those below it on ever fewer ranks.
std::unique_ptr<Approximation> make_levels(Mat a, RankRows rows, const PassSettings& settings,
                                           PetscInt least_rows_per_rank);

}  // namespace gabp::petsc
