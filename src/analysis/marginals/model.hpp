// The Gaussian that a matrix stands for. Under the sum-to-zero condition its covariance is the
// pseudo-inverse, which is P G P: G inverts the matrix with one variable of each floating component tied to
// ground, and P takes the mean off each such component.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sparse/floating.hpp"

namespace gabp {

class GaussianModel {
 public:
  /// Throws a Refusal if its diagonal or its row sums show that it is not definite.
  GaussianModel(const Matrix& a, const Facts& facts, bool sum_to_zero);

  /// The symmetric part of the caller's matrix.
  [[nodiscard]] Csr given() const { return given_; }
  /// The same, grounded. Its diagonal is positive.
  [[nodiscard]] Csr grounded() const;
  /// That as a Matrix: the caller's own if it is the same.
  [[nodiscard]] Matrix grounded_matrix() const;
  /// The variables that are reported are the multiples of this: the real parts, if the matrix is complex.
  [[nodiscard]] Index stride() const { return stride_; }

  /// Whether the diagonal alone holds nearly every variable, so that solves are short.
  [[nodiscard]] bool is_strongly_held() const { return is_strongly_held_; }
  /// The share of the variables that a mode of great variance may cover. A row's sum rules out only the modes
  /// of one sign, and repulsive couplings favour others.
  [[nodiscard]] double loose_share() const { return loose_share_; }
  /// Over ‖Â⁻¹‖, if the rows' sums alone show that to be small.
  [[nodiscard]] std::optional<double> inverse_norm_bound() const { return inverse_norm_bound_; }

  [[nodiscard]] const FloatingComponents& floating() const { return floating_; }
  /// 1 / m if both variables lie in one floating component of m variables, and otherwise 0: I − P.
  [[nodiscard]] double shared_weight(Index i, Index j) const {
    if (component_.empty() || component_[i] < 0 || component_[i] != component_[j]) return 0;
    return 1 / static_cast<double>(floating_.rows(component_[i]).size());
  }
  /// x ← P x.
  void centre(std::span<double> x) const;
  /// The log of the product of the nonzero eigenvalues, less the grounded matrix's log-determinant.
  [[nodiscard]] double log_determinant_shift() const { return log_determinant_shift_; }

 private:
  void ground();

  Matrix matrix_;
  Csr given_;
  Index stride_;
  bool is_strongly_held_;
  double loose_share_;
  std::optional<double> inverse_norm_bound_;
  FloatingComponents floating_;
  Vector<double> diagonal_;  ///< These two are empty if nothing floats.
  Vector<Index> component_;
  double log_determinant_shift_ = 0;
};

}  // namespace gabp
