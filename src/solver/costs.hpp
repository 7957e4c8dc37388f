// What the planner's alternatives cost, in matrix entries swept. Fitted to CHOLMOD beside the message pass.
#pragma once

#include <algorithm>

#include "methods/exact/factor.hpp"
#include "sparse/csr.hpp"
#include "sparse/shape.hpp"

namespace gabp {

inline double ordering_work(const Csr& a) { return 1000.0 * a.size + 50.0 * a.entries(); }
/// Nested dissection takes this many times as long.
inline constexpr double dissection_orderings = 6;
inline double factor_work(const FactorSize& size) {
  return 45 * size.entries + size.flops / factor_flops_per_entry();
}
inline double exact_solve_work(const Csr& a, const FactorSize& size) {
  return 6 * size.entries + 40.0 * a.size;
}
/// The true residuals of an iterative solve.
inline double verification_work(const Csr& a) { return 6.0 * static_cast<double>(a.nonzeros()); }

/// The host's work in the time that a GPU takes over `work`. Launches keep it from gaining on small matrices.
inline double on_gpu(double work) { return std::min(work, 1e5 + work / 40); }

/// A hierarchy's set-up and one solve, in iterations of gabp-cg.
inline constexpr double multilevel_iterations = 130;
/// Forming blocks and starting again repays itself when this many iterations lie ahead.
inline constexpr double block_iterations = 150;

}  // namespace gabp
