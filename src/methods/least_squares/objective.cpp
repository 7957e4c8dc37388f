#include "methods/least_squares/objective.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "methods/least_squares/lanes.hpp"
#include "sparse/facts.hpp"
#include "sparse/prefetch.hpp"

namespace gabp {
namespace {

/// A sum with its rounding errors: Ogita, Rump and Oishi's Dot2.
struct WideSum {
  double high;
  double low;

  void add(double term) {
    const double sum = high + term;
    const double taken = sum - high;
    low += (high - (sum - taken)) + (term - taken);
    high = sum;
  }
  void add_product(double a, double b_high, double b_low) {
    const double product = a * b_high;
    low += std::fma(a, b_low, std::fma(a, b_high, -product));
    add(product);
  }
  /// The same number, with as much as possible in `high`.
  [[nodiscard]] WideSum normalised() const {
    WideSum result{high, 0};
    result.add(low);
    return result;
  }
};

template <class Term>
double norm_of(std::size_t size, const Term& term) {
  const auto sum_of_squares = [&](double unit) {
    double sum = 0;
    for (std::size_t j = 0; j < size; ++j) sum += (term(j) * unit) * (term(j) * unit);
    return sum;
  };
  const double sum = sum_of_squares(1);
  if (sum > 1e-280 && sum < 1e280) return std::sqrt(sum);
  const double unit = sum < 1 ? 0x1p600 : 0x1p-600;
  return std::sqrt(sum_of_squares(unit)) / unit;
}

WeightedRows checked_rows(const RectangularMatrix& h, const Weighting& weighting) {
  const auto is_valid = [](double weight) { return weight >= 0 && std::isfinite(weight); };
  const auto [weights, ridge] = weighting;
  if (!is_valid(ridge))
    throw InputError(fmt::format("the ridge is {}; it must be finite and at least 0", ridge));
  if (!weights.empty() && std::ssize(weights) != h.rows()) {
    throw InputError(fmt::format("H has {} rows, but there are {} weights; give one for each measurement",
                                 h.rows(), weights.size()));
  }
  if (const auto bad = std::ranges::find_if_not(weights, is_valid); bad != weights.end()) {
    throw InputError(
        fmt::format("weight {} (counting from 0) is {}; a weight is an inverse variance, so it must be "
                    "finite and at least 0",
                    bad - weights.begin(), *bad));
  }
  WeightedRows rows{
      h, weights.empty() ? Vector<double>(h.rows(), 1.0) : Vector<double>(weights.begin(), weights.end())};
  if (ridge > 0) return with_priors(rows, Vector<double>(h.columns(), 1.0), ridge);
  return rows;
}

double least_prior_of(const WeightedRows& rows) {
  const SparseRows& h = rows.h();
  Vector<double> prior(h.width, 0.0);
  for (Index i = 0; i < h.height(); ++i) {
    const Index k = h.start[i];
    if (h.length(i) == 1) prior[h.column[k]] += rows.weight[i] * h.value[k] * h.value[k];
  }
  return prior.empty() ? 0 : std::ranges::min(prior);
}

/// Adds HᵀW(z − Hx) to the sums, and returns Σ w_i (z_i − H_i x)² over the first `measurements` rows.
/// An empty z or x is zero, and so is x_low unless HasLow.
template <bool HasLow>
double add_forces(const WeightedRows& rows, Index measurements, std::span<const double> z,
                  std::span<const double> x, std::span<const double> x_low, std::span<WideSum> sums) {
  constexpr Index cached_unknowns = 50'000;
  const SparseRows& h = rows.h();
  const bool prefetches = h.width > cached_unknowns;
  double misfit = 0;
  for (Index i = 0; i < h.height(); ++i) {
    if (rows.weight[i] == 0) continue;
    const Index first = h.start[i];
    const Index last = h.start[i + 1];
    for (Index k = first; prefetches && k < last; ++k) {
      const Index j = h.column[entry_ahead(k, h.entries() - 1)];
      __builtin_prefetch(&sums[j]);
      if (!x.empty()) __builtin_prefetch(&x[j]);
      if (HasLow) __builtin_prefetch(&x_low[j]);
    }
    WideSum residual{i < std::ssize(z) ? z[i] : 0, 0};
    for (Index k = first; !x.empty() && k < last; ++k)
      residual.add_product(-h.value[k], x[h.column[k]], HasLow ? x_low[h.column[k]] : 0);
    residual = residual.normalised();
    WideSum force{0, 0};
    force.add_product(rows.weight[i], residual.high, residual.low);
    if (i < measurements) misfit += force.high * residual.high;
    for (Index k = first; k < last; ++k) sums[h.column[k]].add_product(h.value[k], force.high, force.low);
  }
  return misfit;
}

}  // namespace

void WideVector::add(std::span<const double> step) {
  for (std::size_t j = 0; j < high.size(); ++j) {
    WideSum sum{high[j], low.empty() ? 0 : low[j]};
    sum.add(step[j]);
    if (!low.empty()) low[j] = (sum = sum.normalised()).low;
    high[j] = sum.high;
  }
}

double safe_norm(std::span<const double> v) {
  return norm_of(v.size(), [v](std::size_t j) { return v[j]; });
}

Objective::Objective(const RectangularMatrix& h, const Weighting& weighting)
    : rows_(checked_rows(h, weighting)), measurements_(h.rows()), diagonal_(rows_.diagonal()) {
  // The solver reads structure from the caller's units, so they are kept unless they are extreme.
  if (!std::ranges::all_of(diagonal_, [](double entry) { return entry > 1e-60 && entry < 1e60; })) {
    choose_units();
    diagonal_ = rows_.diagonal();
  }
  least_prior_ = least_prior_of(rows_);
}

void Objective::choose_units() {
  unit_.assign(unknowns(), 0.0);
  rows_.for_each_whitened([&](Index i, Index j, double entry) {
    if (!std::isfinite(entry)) {
      throw InputError(fmt::format(
          "row {} of H (counting from 0) overflows when it is weighted; scale H or the weights down", i));
    }
    unit_[j] = std::max(unit_[j], std::abs(entry));
  });
  for (double& unit : unit_) unit = inverse_power_of_two(unit);
  smallest_unit_ = std::ranges::min(unit_);
  largest_unit_ = std::ranges::max(unit_);
  SparseRows h = rows_.h();
  for (Index k = 0; k < h.entries(); ++k) h.value[k] *= unit_[h.column[k]];
  rows_.matrix = RectangularMatrix(std::move(h));
}

double Objective::scale_for(std::span<const double> z) const {
  if (std::ssize(z) != measurements_) {
    throw InputError(fmt::format("H has {} rows, but z has {} values; give one for each measurement",
                                 measurements_, z.size()));
  }
  double largest = 0;
  for (Index i = 0; i < measurements_; ++i) {
    const double size = std::sqrt(rows_.weight[i]) * std::abs(z[i]);
    if (!std::isfinite(size)) {
      throw InputError(fmt::format(
          "value {} of z (counting from 0) is {}; it must be finite, also when it is weighted", i, z[i]));
    }
    largest = std::max(largest, size);
  }
  return inverse_power_of_two(largest);
}

double Objective::gradient(std::span<const double> z, const WideVector& x, std::span<const double> load,
                           Vector<double>& g) const {
  const SparseRows& h = rows_.h();
  Vector<WideSum> sums(h.width);
  for (Index j = 0; j < h.width; ++j) sums[j] = {load.empty() ? 0 : load[j], 0};
  double misfit = 0;
  with_wide_instructions([&] {
    misfit = x.low.empty() ? add_forces<false>(rows_, measurements_, z, x.high, {}, sums)
                           : add_forces<true>(rows_, measurements_, z, x.high, x.low, sums);
  });
  g.resize(h.width);
  for (Index j = 0; j < h.width; ++j) g[j] = sums[j].high + sums[j].low;
  return misfit;
}

double Objective::callers_norm(std::span<const double> x) const {
  return unit_.empty() ? safe_norm(x)
                       : norm_of(x.size(), [&](std::size_t j) { return x[j] * (unit_[j] / largest_unit_); });
}

double Objective::relative(std::span<const double> e, std::span<const double> x) const {
  const double size = safe_norm(e);
  return size == 0 ? 0 : std::max(size / safe_norm(x), callers_norm(e) / callers_norm(x));
}

double Objective::relative(double size, std::span<const double> x) const {
  return size == 0 ? 0 : size / callers_norm(x);
}

Objective::Sizes Objective::sizes_of_gradient(std::span<const double> g) const {
  const auto plain = [&](std::size_t j) { return g[j] * (smallest_unit_ / unit_[j]); };
  return {unit_.empty() ? safe_norm(g) : norm_of(g.size(), plain),
          norm_of(g.size(), [&](std::size_t j) { return diagonal_[j] > 0 ? g[j] / diagonal_[j] : 0; })};
}

}  // namespace gabp
