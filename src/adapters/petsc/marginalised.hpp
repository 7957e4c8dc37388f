#pragma once

#include "adapters/petsc/approximation.hpp"

namespace gabp::petsc {

/// Collective. Those of Facts::low_degree_rows that touch another rank, and so cannot be marginalised.
Index low_degree_boundary_rows(const RankRows& rows);

/// Collective. Each rank marginalises exactly those of its variables that have at most `neighbours`
/// neighbours and none on another rank, which takes no message. `make` approximates the core that is left.
std::unique_ptr<Approximation> make_marginalised(RankRows rows, int neighbours,
                                                 const ApproximationMaker& make);

}  // namespace gabp::petsc
