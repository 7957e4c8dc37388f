#include "methods/stationary/damping.hpp"

#include <algorithm>
#include <cmath>

#include "graph/traversal.hpp"
#include "methods/lanczos.hpp"
#include "methods/stationary/sweeps.hpp"

namespace gabp {
namespace {

constexpr int probe_sweeps = 16;
/// Rows are summed into this many groups, which keeps every mode and makes the fit cost nothing.
constexpr Index probe_groups = 509;
/// For precisions that do not settle soon, where nothing is known of the spectrum.
constexpr double blind_damping = 0.5;

/// The largest Σ_j |A_ij| / |A_ii|.
double largest_row_ratio(const Csr& a) {
  double largest = 0;
  for (Index i = 0; i < a.size; ++i) {
    double sum = 0;
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) sum += std::abs(a.value[k]);
    largest = std::max(largest, sum / std::abs(a.diagonal[i]));
  }
  return largest;
}

/// The changes of the beliefs in the first undamped sweeps for a random b, which are sums of powers of the
/// eigenvalues.
std::vector<std::vector<double>> probe(const Csr& a, const kernels::Backend& backend, Iteration& iteration) {
  Vector<double> root(a.size);
  Vector<double> b = uniform_noise(a.size);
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
  // A short solve cannot repay a probe. With attractive couplings the leading eigenvalue is positive, and
  // damping only slows it.
  if (swept.has_zero_diagonal || largest_row_ratio(a) <= 0.8 || is_attractive(a)) return 0;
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

}  // namespace gabp
