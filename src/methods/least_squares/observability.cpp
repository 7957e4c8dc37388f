#include "methods/least_squares/observability.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sparse/noise.hpp"

namespace gabp {
namespace {

/// The largest entry of each column once each row's is 1. Weights have no bearing on what is observable.
Vector<double> column_sizes(const WeightedRows& rows) {
  const SparseRows& h = rows.h();
  Vector<double> size(h.width, 0.0);
  for (Index i = 0; i < h.height(); ++i) {
    if (rows.weight[i] == 0) continue;
    double largest = 0;
    for (Index k = h.start[i]; k < h.start[i + 1]; ++k) largest = std::max(largest, std::abs(h.value[k]));
    for (Index k = h.start[i]; k < h.start[i + 1]; ++k)
      size[h.column[k]] = std::max(size[h.column[k]], std::abs(h.value[k]) / largest);
  }
  return size;
}

/// Where |size_j·d_j| is largest.
Index peak_of(std::span<const double> d, std::span<const double> size) {
  Index peak = 0;
  for (Index j = 1; j < std::ssize(d); ++j) {
    if (std::abs(size[j] * d[j]) > std::abs(size[peak] * d[peak])) peak = j;
  }
  return peak;
}

/// Whether each measurement's response to d is no more than rounding in a vector of d's extent.
bool is_unseen(const WeightedRows& rows, std::span<const double> d, std::span<const double> size,
               double extent) {
  constexpr double rounding = 100 * std::numeric_limits<double>::epsilon();
  const SparseRows& h = rows.h();
  for (Index i = 0; i < h.height(); ++i) {
    if (rows.weight[i] == 0) continue;
    double reach = 0;
    for (Index k = h.start[i]; k < h.start[i + 1]; ++k) reach += std::abs(h.value[k]) / size[h.column[k]];
    if (!(std::abs(h.dot(i, d.data())) <= rounding * reach * extent)) return false;
  }
  return true;
}

}  // namespace

Observability find_observability(const Objective& objective, const Correct& correct, int most_rounds) {
  constexpr double vanished = 1e-7;  // The chance that noise has so little of a given direction.
  const Index n = objective.unknowns();
  const Vector<double> size = column_sizes(objective.rows());
  const auto root = [&](Index j) { return std::sqrt(objective.diagonal()[j]); };
  WideVector d{uniform_noise(n, 0)};
  for (Index j = 0; j < n; ++j) d.high[j] /= root(j);
  Vector<double> g;
  Vector<double> e(n);
  Index peak = 0;
  for (int round = 0; round < most_rounds; ++round) {
    objective.gradient({}, d, {}, g);
    if (!correct(g, e)) break;
    d.add(e);
    for (Index j = 0; j < n; ++j) e[j] = d.high[j] * root(j);
    const double left = safe_norm(e);
    if (left <= vanished) return {};
    if (!std::isfinite(left)) break;
    peak = peak_of(d.high, size);
    if (is_unseen(objective.rows(), d.high, size, std::abs(size[peak] * d.high[peak])))
      return {Status::unobservable, peak};
  }
  return {Status::ill_conditioned, peak};
}

}  // namespace gabp
