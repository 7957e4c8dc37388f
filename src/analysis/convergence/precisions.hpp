// The fixed point of the precisions, which does not depend on b.
#pragma once

#include "gabp/check.hpp"
#include "sparse/csr.hpp"

namespace gabp {

/// All values are those of |D|^(−1/2) A |D|^(−1/2), which has the same radii and no extreme scales.
class PrecisionFixedPoint {
 public:
  /// Sweeps synchronously from zero, over about `work` entries at most. The diagonal has no zero.
  PrecisionFixedPoint(const Csr& a, double work);

  [[nodiscard]] PrecisionOutcome outcome() const { return outcome_; }
  /// P_i, and P_ji at entry k = (i, j).
  [[nodiscard]] double belief(Index i) const { return total_[i]; }
  [[nodiscard]] double incoming(Index k) const { return in_[k]; }
  /// g_ji at entry k = (i, j).
  [[nodiscard]] double gain(Index k) const { return coupling_[k] != 0 ? in_[k] / coupling_[k] : 0; }

  /// An estimate of ρ(|G|), from the radius μ < 1 of |R| and a vector v near its leading one.
  [[nodiscard]] double estimate_radius(const Vector<double>& v, double mu) const;

 private:
  /// Returns the largest relative change of the precisions that a variable receives.
  double sweep();

  Csr a_;
  Vector<double> coupling_;
  Vector<double> in_;   // P_ji at entry (i, j).
  Vector<double> out_;  // P_ij.
  Vector<double> total_;
  Vector<double> next_total_;
  bool sign_changed_;
  PrecisionOutcome outcome_ = PrecisionOutcome::unknown;
};

}  // namespace gabp
