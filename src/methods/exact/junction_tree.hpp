// junction-tree: exact belief propagation on cliques, which is sparse Gaussian elimination.
#pragma once

#include <memory>

#include "methods/exact/factor.hpp"
#include "methods/route.hpp"

namespace gabp {

enum class Factorisation {
  cholesky,
  lu,
  shifted_lu,  ///< Of a nearby nonsingular matrix: refinement then solves a singular consistent system.
};

/// Whether the predicted memory is free.
bool fits_in_memory(const FactorSize& size, Factorisation kind);

/// The threads worth starting for a factorisation, at most `threads`.
int factor_threads(const FactorSize& size, int threads);

/// Solves with a factor that is already at hand.
std::unique_ptr<Iteration> exact_iteration(std::unique_ptr<FactorSolver> solver, Index size);

/// A factorisation that fails, or that would not fit, gives a route whose first step says so.
std::unique_ptr<Route> junction_tree_route(const Csr& a, std::shared_ptr<const JunctionTree> tree,
                                           Factorisation kind, int threads);

}  // namespace gabp
