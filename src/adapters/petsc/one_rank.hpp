// The core's own solvers, for rows that are all on one rank. The other ranks do nothing.
#pragma once

#include "adapters/petsc/approximation.hpp"
#include "methods/pass/message_pass.hpp"

namespace gabp::petsc {

/// Collective. The linear cycle of gabp-multilevel.
std::unique_ptr<Approximation> make_serial_cycle(RankRows rows, const PassSettings& settings);
/// Collective. A generalised inverse, for a few rows.
std::unique_ptr<Approximation> make_inverse(const RankRows& rows, double scale);

}  // namespace gabp::petsc
