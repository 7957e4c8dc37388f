#include "solver/least_squares/qr_route.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>
#include <utility>

#include "methods/least_squares/dense_rows.hpp"

namespace gabp {
namespace {

constexpr int most_rounds = 40;

/// A prior just above rounding keeps R regular whatever H is. The corrections take its bias out again.
WeightedRows damped(const Objective& objective) {
  constexpr double damping = 5e-14;
  Vector<double> column_norm(objective.unknowns());
  std::ranges::transform(objective.diagonal(), column_norm.begin(),
                         [](double sum) { return std::sqrt(sum); });
  return with_priors(objective.rows(), column_norm, damping * damping);
}

}  // namespace

QrRoute::QrRoute(const Objective& objective, int threads) {
  try {
    triangle_ = qr_triangle(stretch_dense_rows(damped(objective)).rows, threads);
  } catch (const std::bad_alloc&) {
    observability_ = {Status::too_large};
    return;
  }
  const bool is_regular = triangle_.is_regular();
  const auto correct = [&](std::span<const double> g, std::span<double> e) {
    if (is_regular) triangle_.solve(g, e);
    return is_regular;
  };
  observability_ = find_observability(objective, correct, most_rounds);
}

Status QrRoute::refine(Fit& fit) const {
  constexpr double settled = std::numeric_limits<double>::epsilon();
  const std::size_t n = fit.x.high.size();
  fit.x.low.assign(n, 0.0);
  Vector<double> e(n);
  std::optional<Status> limit;
  // The first steps may overshoot, and one may be small by chance, so the last two give the error.
  double previous = std::numeric_limits<double>::infinity();
  fit.result.error = previous;
  for (int round = 0; round < most_rounds && fit.result.error > settled && !(limit = fit.limit()); ++round) {
    triangle_.solve(fit.gradient, e);
    fit.x.add(e);
    fit.measure();
    ++fit.result.iterations;
    const double step = fit.relative(e);
    fit.result.error = std::max(step, std::exchange(previous, step));
    if (fit.result.error <= fit.allowed_error() / 1000 && fit.passes()) break;
  }
  fit.x.low.clear();
  fit.measure();
  return limit.value_or(fit.result.error <= fit.options().floor_limit ? Status::rounding_floor
                                                                      : Status::ill_conditioned);
}

std::string QrRoute::summary() const {
  return fmt::format("QR factorisation: {} variables, {} entries in the triangle\n", triangle_.size(),
                     triangle_.entries());
}

}  // namespace gabp
