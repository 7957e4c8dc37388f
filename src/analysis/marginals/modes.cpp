#include "analysis/marginals/modes.hpp"

#include <cmath>

#include "sparse/noise.hpp"
#include "sparse/vectors.hpp"

namespace gabp {
namespace {

/// The mean share of x_i² in a variance that is otherwise 1 / A_ii. A mode that is large in one small place
/// has little.
double mean_share(const Csr& a, std::span<const double> x) {
  double sum = 0;
  for (Index i = 0; i < a.size; ++i) sum += 1 - 1 / (1 + x[i] * a.diagonal[i] * x[i]);
  return sum / a.size;
}

void scale(std::span<double> x, double factor) {
  for (double& entry : x) entry *= factor;
}

}  // namespace

GlobalModes::GlobalModes(const GaussianModel& model, const SamplingSettings& settings, int most) {
  const double least_share = settings.accuracy / 2;
  if (model.loose_share() < least_share) return;
  const Csr a = model.given();
  const double tolerance = 0.1 / std::sqrt(a.size);  // One mode's share of the noise is ten times this.
  const auto iterate = [&](Mode& mode) {
    model.centre(mode.y);
    for (const Mode& known : modes_) add_multiple(-inner(known.x, mode.y), known.y, mode.y);
    settings.solve(mode.y, mode.x, tolerance);
    model.centre(mode.x);
    multiply(a, mode.x, mode.y);
    remove(mode.x, mode.y);
  };
  for (int k = 0; k < most && a.size > 4 * (k + 1); ++k) {
    Mode mode{Vector<double>(a.size), uniform_noise(a.size, random_word(~settings.seed, ~k), std::sqrt(3.0))};
    for (Index i = 0; i < a.size; ++i) mode.y[i] *= std::sqrt(a.diagonal[i]);
    iterate(mode);
    // The mode's mean share of 1 / A_ii, were the load to hold one unit of it and nothing else.
    double squares = 0;
    for (Index i = 0; i < a.size; ++i) squares += mode.x[i] * a.diagonal[i] * mode.x[i];
    const double guess = std::sqrt(squares) / a.size;
    if (k == 0) inverse_norm_ = squares / inner(mode.x, mode.y);
    if (!(guess > settings.accuracy / 20)) return;
    for (Index i = 0; i < a.size; ++i) mode.y[i] = a.diagonal[i] * mode.x[i] / guess;
    iterate(mode);
    remove(mode.x, mode.y);
    const double unit = 1 / std::sqrt(inner(mode.x, mode.y));
    if (!std::isfinite(unit)) return;
    scale(mode.x, unit);
    scale(mode.y, unit);
    if (mean_share(a, mode.x) < least_share) return;
    modes_.push_back(std::move(mode));
  }
}

void GlobalModes::remove(std::span<double> x, std::span<double> y) const {
  for (const Mode& mode : modes_) {
    const double share = inner(mode.y, x);
    add_multiple(-share, mode.x, x);
    add_multiple(-share, mode.y, y);
  }
}

}  // namespace gabp
