// The core's message pass on each rank's own rows. Couplings to other ranks act through the residual.
#pragma once

#include <memory>
#include <string>

#include "adapters/petsc/rank_rows.hpp"
#include "methods/message_pass.hpp"
#include "methods/regions.hpp"

namespace gabp::petsc {

/// Solves for one value on each of this rank's regions, given the residual's sums over them.
class CoarseSolver {
 public:
  virtual ~CoarseSolver() = default;
  /// Collective, and in place.
  virtual void solve(double* by_region) = 0;
  [[nodiscard]] virtual std::string describe() const = 0;
};

/// A fixed, symmetric positive definite M⁻¹ near A⁻¹. `factor` is a power of two, the same on all ranks, that
/// brings b within the range of float.
class Approximation {
 public:
  virtual ~Approximation() = default;
  /// Collective. x += M⁻¹b.
  virtual void add(const double* b, double factor, double* x) = 0;
  /// Lines that each end in a newline.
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
std::unique_ptr<Smoother> make_smoother(RankRows rows, const PassSettings& settings);

/// Collective. The core's own levels, for rows that are all on one rank.
std::unique_ptr<Approximation> make_serial_cycle(RankRows rows, const PassSettings& settings);

}  // namespace gabp::petsc
