// The Krylov baselines. `scale` brings the matrix's entries near 1.
#pragma once

#include <memory>

#include "methods/route.hpp"

namespace gabp {

/// cg (Jacobi-preconditioned) and cg-plain (Hestenes and Stiefel 1952), or minres (Paige and Saunders 1975),
/// which is preconditioned by the rows' largest entries.
std::unique_ptr<Route> krylov_route(Method method, const Csr& a, double scale, kernels::Hardware hardware);

}  // namespace gabp
