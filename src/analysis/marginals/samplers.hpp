// Draws from the model, and its log-determinant. Work is counted in matrix entries swept.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "analysis/marginals/model.hpp"
#include "analysis/marginals/probes.hpp"

namespace gabp {

/// Solves the grounded system to a relative residual, and returns the work. It may throw a Refusal.
using SolveFunction = std::function<double(std::span<const double> b, std::span<double> x, double tolerance)>;

struct SamplingSettings {
  double accuracy;
  std::uint64_t seed;
  int threads;
  SolveFunction solve;
  /// Told, often, the work that lies ahead. It may end the route by a Refusal.
  std::function<void(double)> announce;
};

/// ‖Â⁻¹‖ of the grounded matrix, from one solve.
double estimate_inverse_norm(const GaussianModel& model, const SamplingSettings& settings);

class Sampler {
 public:
  virtual ~Sampler() = default;

  /// An x with mean zero and the model's covariance, and y = Ax.
  virtual void draw(std::span<double> x, std::span<double> y) = 0;
  /// The mean of A_ii δ_i², where δ is what inexact arithmetic adds to x.
  [[nodiscard]] virtual double square_error() const = 0;
  /// tr log Â, for about `work` at most. `floor` is under the eigenvalues of Â.
  virtual LogTrace log_trace(double floor, double work) = 0;
};

/// Borrows the model and the settings. `watch` is told the work of a sample, as far as that is known.
/// The first draw throws a Refusal unless the grounded matrix is positive definite.
std::unique_ptr<Sampler> make_sampler(const GaussianModel& model, const SamplingSettings& settings,
                                      Probes::Watcher watch);

/// The same test alone.
void require_definite(const Csr& a, const SamplingSettings& settings);

}  // namespace gabp
