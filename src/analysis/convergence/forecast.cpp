#include "analysis/convergence/forecast.hpp"

#include <algorithm>
#include <cmath>

#include "methods/stationary/damping.hpp"

namespace gabp {

Search search_allowed(std::int64_t entries, bool decides_verdict) {
  return {std::min<std::int64_t>((decides_verdict ? 100'000'000 : 40'000'000) / (entries + 1), 10'000),
          decides_verdict};
}

void conclude(Forecast& forecast, Verdict verdict, std::string_view reason) {
  forecast.verdict = verdict;
  forecast.reason = reason;
}

bool conclude_by_walks(Forecast& forecast, const Check& check) {
  if (!check.walk_summable) return false;
  conclude(forecast, Verdict::converges,
           check.structure.dominance >= Dominance::irreducible ? "the matrix is diagonally dominant"
                                                               : "the matrix is walk-summable");
  return true;
}

bool conclude_by_radius(Forecast& forecast) {
  if (!forecast.radius || forecast.accuracy != Accuracy::computed) return false;
  if (*forecast.radius < 1 - radius_margin) {
    conclude(forecast, Verdict::converges, "the spectral radius of a sweep is under 1");
  } else if (*forecast.radius > 1 + radius_margin) {
    conclude(forecast, Verdict::diverges, "the spectral radius of a sweep is over 1");
  } else {
    conclude(forecast, Verdict::undecided, "the spectral radius of a sweep is too near 1 to tell");
  }
  return true;
}

void set_radius(Forecast& forecast, const OuterEigenvalues& found) {
  if (found.has_largest) forecast.radius = damped_radius(found.values, 0);
}

void set_rough_radius(Forecast& forecast, double radius, Accuracy accuracy) {
  if (forecast.radius) return;
  forecast.radius = radius;
  forecast.accuracy = accuracy;
}

std::int64_t sweeps_for(double radius, double tolerance) {
  return static_cast<std::int64_t>(std::clamp(std::ceil(std::log(tolerance) / std::log(radius)), 1.0, 1e18));
}

}  // namespace gabp
