// Carries vectors through a marginalisation: to its core, and back.
#pragma once

#include <functional>
#include <memory>

#include "kernels/layout.hpp"
#include "methods/reduction/marginalisation.hpp"

namespace gabp {

/// A workspace. Vectors are in its back end.
class Elimination {
 public:
  virtual ~Elimination() = default;

  /// Keeps r and writes the core's right-hand side. Returns the norm of that over r's, where factor·r has
  /// a norm near 1.
  virtual double send(const double* r, double factor, kernels::Array<double>& core_b) = 0;
  /// out = x + the solution for that r, given the core's. out may be x.
  virtual void substitute(const kernels::Array<double>& core_x, const double* x, double* out) = 0;
};

using EliminationMaker = std::function<std::unique_ptr<Elimination>()>;

/// Does the set-up that its workspaces share. Borrows the marginalisation.
EliminationMaker prepare_elimination(const Marginalisation& marginalisation, kernels::Hardware hardware);

}  // namespace gabp
