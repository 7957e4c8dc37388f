// The core's message pass on each rank's own rows. Couplings to other ranks act through the residual.
#pragma once

#include <memory>
#include <string>

#include "adapters/petsc/approximation.hpp"
#include "adapters/petsc/rank_rows.hpp"
#include "methods/multilevel/regions.hpp"
#include "methods/pass/message_pass.hpp"

namespace gabp::petsc {

/// Solves for one value on each of this rank's regions, given the residual's sums over them.
class CoarseSolver {
 public:
  virtual ~CoarseSolver() = default;
  /// Collective, and in place.
  virtual void solve(double* by_region) = 0;
  [[nodiscard]] virtual std::string describe() const = 0;
};

/// M is the pass, and 2M − A is positive definite, so that a step with it shrinks every error.
class Smoother : public Approximation {
 public:
  /// Collective. x += M⁻¹(b − Ax).
  virtual void improve(const double* b, double* x) = 0;
  /// From now on add() runs the pass, the coarse solver and the pass again, and never leaves the layout.
  virtual void correct_with(const Regions& regions, std::unique_ptr<CoarseSolver> coarse) = 0;
};

/// Collective.
std::unique_ptr<Smoother> make_smoother(RankRows rows, const PassSettings& settings, bool coarse);
/// Collective. The pass as a preconditioner by itself, which need not shrink every error and sends nothing.
std::unique_ptr<Approximation> make_single_pass(RankRows rows, const PassSettings& settings);

}  // namespace gabp::petsc
