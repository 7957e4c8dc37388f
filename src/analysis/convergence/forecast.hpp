// The stages of a check that give verdicts, and what they share.
#pragma once

#include "analysis/convergence/walk_radius.hpp"
#include "gabp/check.hpp"
#include "methods/spectrum/eigenvalues.hpp"

namespace gabp {

/// A computed radius nearer to 1 than this decides nothing.
inline constexpr double radius_margin = 1e-4;

/// What the stages read. They also read the structure and the walk-summability in the Check that they fill.
struct Subject {
  const Matrix& matrix;
  CheckOptions options;
  WalkAnalysis walks;
  bool attractive;
};

void forecast_baselines(const Subject& subject, Check& check);
/// Needs Check::definite, from the baselines.
void forecast_schedules(const Subject& subject, Check& check);

/// What an eigensolver may spend on an operator over `entries` numbers.
Search search_allowed(std::int64_t entries, bool decides_verdict);

void conclude(Forecast& forecast, Verdict verdict, std::string_view reason);
/// Concludes that the method converges if the matrix is walk-summable, and returns whether it is.
bool conclude_by_walks(Forecast& forecast, const Check& check);
/// Concludes from a computed radius, and returns whether there is one.
bool conclude_by_radius(Forecast& forecast);

/// Sets the forecast's radius, if `found` holds it.
void set_radius(Forecast& forecast, const OuterEigenvalues& found);
void set_rough_radius(Forecast& forecast, double radius, Accuracy accuracy);

/// The sweeps in which an error shrinks by `tolerance`, for a radius under 1.
std::int64_t sweeps_for(double radius, double tolerance);

}  // namespace gabp
