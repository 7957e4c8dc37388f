#include "solver/least_squares/qr_route.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <new>
#include <utility>

#include "methods/least_squares/dense_rows.hpp"
#include "sparse/noise.hpp"

namespace gabp {
namespace {

constexpr int most_rounds = 40;

/// Whether H, with its columns scaled, is so far from singular that no prior is needed. One step of inverse
/// iteration misses a direction that is null but for rounding about once in a million draws.
bool is_firm(const QrTriangle& triangle, std::span<const double> column_norm) {
  constexpr double largest_growth = 1e24;
  if (!triangle.is_regular()) return false;
  Vector<double> v = uniform_noise(static_cast<Index>(column_norm.size()), 1);
  std::ranges::transform(v, column_norm, v.begin(), std::multiplies<>());
  triangle.solve(v, v);
  std::ranges::transform(v, column_norm, v.begin(), std::multiplies<>());
  return safe_norm(v) < largest_growth;
}

/// A prior just above rounding keeps R regular whatever H is, and the corrections take its bias out again.
/// Its rows double the work, so H is first tried without.
QrTriangle regular_triangle(const Objective& objective, int threads) {
  constexpr double damping = 5e-14;
  const auto factorise = [threads](const WeightedRows& rows) {
    return qr_triangle(stretch_dense_rows(rows).rows, threads);
  };
  Vector<double> column_norm(objective.unknowns());
  std::ranges::transform(objective.diagonal(), column_norm.begin(),
                         [](double sum) { return std::sqrt(sum); });
  const WeightedRows& rows = objective.rows();
  if (std::ranges::count_if(rows.weight, [](double weight) { return weight > 0; }) >= rows.unknowns()) {
    if (QrTriangle plain = factorise(rows); is_firm(plain, column_norm)) return plain;
  }
  return factorise(with_priors(rows, column_norm, damping * damping));
}

}  // namespace

QrRoute::QrRoute(const Objective& objective, int threads) {
  try {
    triangle_ = regular_triangle(objective, threads);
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
