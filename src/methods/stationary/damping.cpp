#include "methods/stationary/damping.hpp"

#include <algorithm>
#include <cmath>

#include "graph/traversal.hpp"
#include "methods/stationary/sweeps.hpp"
#include "sparse/noise.hpp"
#include "sparse/parallel.hpp"

namespace gabp {
namespace {

constexpr int probe_sweeps = 16;
/// Rows are summed into this many groups, which keeps every mode and makes the fit cost nothing.
constexpr Index probe_groups = 509;
/// For precisions that do not settle soon, where nothing is known of the spectrum.
constexpr double blind_damping = 0.5;

/// Σ_j |A_ij| / |A_ii|, by row.
std::vector<double> row_ratios(const Csr& a) {
  std::vector<double> ratios(a.size);
  for (Index i = 0; i < a.size; ++i) {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) ratios[i] += std::abs(a.value[k]);
    ratios[i] /= std::abs(a.diagonal[i]);
  }
  return ratios;
}

/// The sixteenth of a large matrix that lies around its least dominant rows, where the most negative modes
/// live. Nothing if that cuts many edges, as on an expander, and so would hide cycles.
std::optional<OwnedCsr> worst_region(const Csr& a, const std::vector<double>& ratios) {
  constexpr Index rows_per_seed = 8000;
  const Index size = std::max(rows_per_seed, a.size / 16);
  if (a.size < 4 * size) return std::nullopt;
  std::vector<Index> rows;
  std::vector<Index> place(a.size, -1);
  const auto take = [&](Index i) {
    place[i] = static_cast<Index>(rows.size());
    rows.push_back(i);
  };
  for (Index part = 0, seeds = size / rows_per_seed; part < seeds; ++part) {
    const auto worst = std::max_element(ratios.begin() + part_begin(a.size, part, seeds),
                                        ratios.begin() + part_begin(a.size, part + 1, seeds));
    take(static_cast<Index>(worst - ratios.begin()));
  }
  OwnedCsr region;
  std::int64_t cut = 0;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const Index i = rows[at];
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      if (place[a.column[k]] < 0 && std::ssize(rows) < size) take(a.column[k]);
      if (place[a.column[k]] < 0) {
        ++cut;
      } else {
        region.column.push_back(place[a.column[k]]);
        region.value.push_back(a.value[k]);
      }
    }
    region.start.push_back(static_cast<Index>(region.column.size()));
    region.diagonal.push_back(a.diagonal[i]);
  }
  if (std::ssize(rows) < size || 5 * cut > std::ssize(region.column)) return std::nullopt;
  return region;
}

/// The changes of the beliefs in the first undamped sweeps for a random b, which are sums of powers of the
/// eigenvalues.
std::vector<std::vector<double>> probe(const Csr& a, const kernels::Backend& backend, Iteration& iteration) {
  Vector<double> root(a.size);
  Vector<double> b = uniform_noise(a.size, 0);
  for (Index i = 0; i < a.size; ++i) b[i] *= root[i] = std::sqrt(std::abs(a.diagonal[i]));
  const double factor = inverse_power_of_two(*std::ranges::max_element(root));
  kernels::Array<double> x(backend, std::move(b));
  iteration.start(x.data(), factor, false);
  kernels::Array<double> zero(backend, a.size);
  zero.zero();
  Vector<double> means(a.size);
  std::vector<std::vector<double>> sums;
  for (int sweep = 0; sweep <= probe_sweeps; ++sweep) {
    iteration.step({0, 1});
    iteration.add_to(zero.data(), x.data());
    backend.copy(means.data(), x.data(), means.size() * sizeof(double));
    std::vector<double>& sum = sums.emplace_back(std::min(a.size, probe_groups));
    for (Index i = 0; i < a.size; ++i) sum[i % probe_groups] += root[i] * means[i];
  }
  for (int sweep = 0; sweep < probe_sweeps; ++sweep) {
    std::ranges::transform(sums[sweep + 1], sums[sweep], sums[sweep].begin(), std::minus());
  }
  sums.pop_back();
  return sums;
}

double damping_by_probe(const Csr& a, const SweptMatrix& swept) {
  if (is_attractive(a)) return 0;  // The leading eigenvalue is positive, and damping only slows it.
  const auto iteration = synchronous_iteration(swept, 0, {.change = 1e-4, .kept = true});
  if (!iteration->frozen()) return blind_damping;
  Eigenvalues values = modes_of_sequence(probe(a, *swept.matrix.layout->backend, *iteration));
  // The fit lies inside the spectrum, and too little damping costs far more than too much.
  for (auto& value : values) {
    if (value.real() < 0) value *= 1.05;
    value.real(std::min(value.real(), 0.98));
  }
  return std::min(best_damping(values), 0.99);
}

}  // namespace

double damped_radius(const Eigenvalues& values, double damping) {
  double radius = 0;
  for (const auto value : values) radius = std::max(radius, std::abs(damping + (1 - damping) * value));
  return radius;
}

double best_damping(const Eigenvalues& values) {
  double low = 0;
  double high = 1;
  while (high - low > 1e-6) {  // The radius is convex in d.
    const double third = (high - low) / 3;
    if (damped_radius(values, low + third) <= damped_radius(values, high - third)) {
      high -= third;
    } else {
      low += third;
    }
  }
  return low;
}

double least_damping(const Eigenvalues& values) {
  double least = 0;
  for (const auto value : values) {
    if (value.real() >= 1) return 1;
    least = std::max(least, 1 - 2 * (1 - value.real()) / std::norm(1.0 - value));
  }
  return least;
}

double choose_damping(const Csr& a, const SweptMatrix& swept) {
  if (a.size == 0 || swept.has_zero_diagonal) return 0;
  const std::vector<double> ratios = row_ratios(a);
  if (*std::ranges::max_element(ratios) <= 0.8) return 0;  // So short a solve cannot repay a probe.
  const std::optional<OwnedCsr> region = worst_region(a, ratios);
  if (!region) return damping_by_probe(a, swept);
  return damping_by_probe(region->view(), SweptMatrix(region->view(), kernels::Ordering::none, {}));
}

}  // namespace gabp
