// The linear map G on the information messages at settled precisions: (Gh)_ji = g_ji (Σ_k h_kj − h_ij).
#pragma once

#include <optional>

#include "analysis/convergence/precisions.hpp"
#include "methods/spectrum/eigenvalues.hpp"

namespace gabp {

/// What is left of a graph when leaves are removed until there are none.
struct TwoCore {
  explicit TwoCore(const Csr& a);

  std::vector<Index> degree;  ///< Within the core; 0 outside it.
  Index entries = 0;
  Index rounds = 0;  ///< Of removal: the height of the tallest tree.
};

/// G on the 2-core. The other edges add only zero eigenvalues, in Jordan blocks so long that rounding would
/// make them large.
class MessageOperator {
 public:
  MessageOperator(const Csr& a, const TwoCore& core, const PrecisionFixedPoint& precisions);

  /// dI + (1 − d) G.
  [[nodiscard]] LinearOperator synchronous(double damping);
  /// One serial sweep.
  [[nodiscard]] LinearOperator serial() const;

 private:
  OwnedCsr gains_;
  std::vector<Index> reverse_;
  std::vector<double> total_;
};

struct DampedSpectrum {
  Eigenvalues values;         ///< Of G.
  bool decides_best = false;  ///< They include those that set the radius at the best damping.
};

/// Adds to G's largest eigenvalues those that lead at the best and at the least damping.
DampedSpectrum damped_spectrum(MessageOperator& g, const OuterEigenvalues& undamped, const Search& search);

}  // namespace gabp
