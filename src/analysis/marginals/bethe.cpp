#include "analysis/marginals/bethe.hpp"

#include <cmath>

#include "analysis/convergence/precisions.hpp"

namespace gabp {

/// log det A ≈ Σ_i log P_i + Σ_edges log[(q_ij q_ji − A_ij²) / (P_i P_j)], and at the fixed point an edge's
/// quotient is q_ij / P_i from either end.
Findings bethe_findings(const Csr& a) {
  constexpr double most_sweeps = 1e5;
  const PrecisionFixedPoint precisions(a, most_sweeps * static_cast<double>(a.nonzeros()));
  if (precisions.outcome() != PrecisionOutcome::settle) {
    throw Refusal{
        precisions.outcome() == PrecisionOutcome::unknown ? Status::stalled : Status::diverged,
        "plain GaBP's precisions do not settle at positive values on this matrix; use the method auto"};
  }
  Findings found{.variances = std::vector<double>(a.size),
                 .variance_error = HUGE_VAL,
                 .log_determinant_error = HUGE_VAL};
  for (Index i = 0; i < a.size; ++i) {
    const double belief = precisions.belief(i);
    found.variances[i] = 1 / (belief * a.diagonal[i]);
    found.log_determinant -= std::log(found.variances[i]);
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k)
      found.log_determinant += std::log1p(-precisions.incoming(k) / belief) / 2;
  }
  return found;
}

}  // namespace gabp
