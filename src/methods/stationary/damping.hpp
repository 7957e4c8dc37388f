// Damping by d turns each eigenvalue λ of the message operator into d + (1 − d) λ.
#pragma once

#include "methods/spectrum/eigenvalues.hpp"

namespace gabp {

double damped_radius(const Eigenvalues& values, double damping);
/// The d in [0, 1) with the least damped radius.
double best_damping(const Eigenvalues& values);
/// The damped radius is under 1 for every d above this. It is 1 if some Re λ ≥ 1.
double least_damping(const Eigenvalues& values);

}  // namespace gabp
