// The core's message pass on each rank's own rows. Couplings to other ranks act through the residual.
#pragma once

#include <cstdint>

#include "adapters/petsc/approximation.hpp"
#include "methods/multilevel/regions.hpp"
#include "methods/pass/message_pass.hpp"

namespace gabp::petsc {

/// The level below, which has a row for each of this rank's regions.
struct Correction {
  Regions regions;
  std::unique_ptr<Approximation> coarse;  ///< Null on the last level.
};

/// Whether a level is the finest, and otherwise how many cycles it takes at each visit.
enum class Visit : std::uint8_t { finest, once, twice };

/// Collective. A cycle is the pass, the correction and the pass again. For the pass M, 2M − A is positive
/// definite, so that a step with it shrinks every error.
std::unique_ptr<Approximation> make_smoother(RankRows rows, const PassSettings& settings, Visit visit,
                                             Correction correction);
/// Collective. The pass as a preconditioner by itself, which need not shrink every error and sends nothing.
std::unique_ptr<Approximation> make_single_pass(RankRows rows, const PassSettings& settings);

}  // namespace gabp::petsc
