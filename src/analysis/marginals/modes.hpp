// Modes that carry much of every variance, such as the constant of a weakly grounded network. Samples would
// err alike at all variables, so these are taken out of them and counted exactly. With VᵀAV = I,
//
//     A⁻¹ = V Vᵀ + the covariance of (x − V Vᵀ A x),
//
// whatever V is: a poor mode leaves more to the samples, and brings no bias.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/marginals/samplers.hpp"

namespace gabp {

class GlobalModes {
 public:
  struct Mode {
    Vector<double> x;
    Vector<double> y;  ///< A x.
  };

  /// Finds at most so many by inverse iteration. The model is known to be definite.
  GlobalModes(const GaussianModel& model, const SamplingSettings& settings, int most);

  [[nodiscard]] std::span<const Mode> modes() const { return modes_; }
  /// As estimate_inverse_norm gives it, if a mode was looked for.
  [[nodiscard]] std::optional<double> inverse_norm() const { return inverse_norm_; }
  /// Takes the modes out of x, and out of y = A x.
  void remove(std::span<double> x, std::span<double> y) const;

 private:
  std::vector<Mode> modes_;
  std::optional<double> inverse_norm_;
};

}  // namespace gabp
