#pragma once

#include <petscksp.h>

namespace gabp::petsc {

/// -ksp_type gabp: synchronous or damped GaBP across the ranks.
PetscErrorCode create_ksp(KSP ksp);
/// -pc_type gabp: one linear cycle of gabp-multilevel across the ranks.
PetscErrorCode create_pc(PC pc);

}  // namespace gabp::petsc
