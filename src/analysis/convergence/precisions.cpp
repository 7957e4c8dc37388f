#include "analysis/convergence/precisions.hpp"

#include <algorithm>
#include <cmath>

#include "graph/messages.hpp"
#include "methods/spectrum/lanczos.hpp"
#include "sparse/prefetch.hpp"

namespace gabp {

PrecisionFixedPoint::PrecisionFixedPoint(const Csr& a, double work)
    : a_(a),
      coupling_(a.entries()),
      in_(a.entries(), 0.0),
      out_(a.entries(), 0.0),
      total_(a.size),
      next_total_(a.size),
      sign_changed_(!has_one_sign(a)) {
  Vector<double>& root = next_total_;
  for (Index i = 0; i < a.size; ++i) root[i] = std::sqrt(std::abs(a.diagonal[i]));
  for (Index i = 0; i < a.size; ++i) {
    total_[i] = std::copysign(1.0, a.diagonal[i]);
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k)
      coupling_[k] = a.value[k] / (root[i] * root[a.column[k]]);
  }

  // Until a sign changes the precisions move one way, and may take long to pass a near miss of a fixed point.
  constexpr double sweeps_with_signs = 2000;
  double sweeps_left = std::clamp(work / static_cast<double>(a.nonzeros() + 1), 10.0, 1e5);
  double change = 1;
  while (change > 1e-13 && std::isfinite(change) && sweeps_left >= 1) {
    change = sweep();
    sweeps_left = (sign_changed_ ? std::min(sweeps_left, sweeps_with_signs) : sweeps_left) - 1;
  }
  const bool vanishes = std::ranges::any_of(total_, [](double total) { return std::abs(total) < 1e-11; });
  if (!std::isfinite(change) || vanishes) {
    outcome_ = PrecisionOutcome::singular;
  } else if (change <= 1e-13) {
    outcome_ = sign_changed_ ? PrecisionOutcome::settle_with_signs : PrecisionOutcome::settle;
  } else if (sign_changed_) {
    outcome_ = PrecisionOutcome::never_settle;
  }
}

double PrecisionFixedPoint::sweep() {
  double change = 0;
  const Index last = a_.entries() - 1;
  for (Index i = 0; i < a_.size; ++i) {
    const double sign = std::copysign(1.0, a_.diagonal[i]);
    double total = sign;
    double moved = 0;
    bool flipped = false;
    for (Index k = a_.start[i]; k < a_.start[i + 1]; ++k) {
      __builtin_prefetch(&total_[a_.column[entry_ahead(k, last)]]);
      const double square = coupling_[k] * coupling_[k];
      if (square == 0) continue;
      const double own = total_[i] - in_[k];
      const double in = -square / (total_[a_.column[k]] - out_[k]);
      flipped = flipped || sign * own <= 0;
      moved += std::abs(in - in_[k]);
      out_[k] = -square / own;
      total += in_[k] = in;
    }
    if (!is_pivot(total)) return HUGE_VAL;
    sign_changed_ = sign_changed_ || flipped;
    change = std::max(change, moved / (1 + std::abs(total)));
    next_total_[i] = total;
  }
  total_.swap(next_total_);
  return change;
}

/// Eliminating the messages from |G| h = λh leaves a symmetric matrix on the variables (Ihara and Bass),
///
///     M_ii = P_i (1 + Σ_j γ / (λ² − γ)),     M_ij = −|A_ij| (1 − γ) λ / (λ² − γ),
///
/// which is singular at the radius and is I − |R| at λ = 1. On a regular graph λ² vᵀM(λ)v is nearly a
/// multiple of λ² − μ (1 + c) λ + c, and the slope at 1 gives c.
double PrecisionFixedPoint::estimate_radius(const Vector<double>& v, double mu) const {
  double size = 0;
  double slope = 0;
  for (Index i = 0; i < a_.size; ++i) {
    size += v[i] * v[i];
    for (Index k = a_.start[i]; k < a_.start[i + 1]; ++k) {
      const double gamma = in_[k] / (in_[k] - total_[i]);
      const double across = (1 + gamma) * std::abs(coupling_[k]) * v[a_.column[k]];
      slope += v[i] * (across - 2 * std::abs(total_[i]) * v[i] * gamma / (1 - gamma)) / (1 - gamma);
    }
  }
  if (!(slope > 0)) return mu;
  const double c = std::max(0.0, 2 / (slope / size + 2 - mu) - 1);
  const double middle = mu * (1 + c) / 2;
  return std::min(mu, middle + std::sqrt(std::max(0.0, middle * middle - c)));
}

}  // namespace gabp
