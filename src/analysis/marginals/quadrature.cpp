// Both functions are integrals of the resolvent, on which the trapezoid rule in log s converges
// geometrically:
//
//     log λ = ∫ [1 / (1 + s) − 1 / (λ + s)] ds,     λ^(−1/2) = (1/π) ∫ s^(−1/2) / (λ + s) ds.
//
// So a column of f(T) takes tridiagonal solves only, where T's eigenvectors would take its size cubed.
#include "analysis/marginals/quadrature.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace gabp {
namespace {

/// ∫ integrand(s, δ_j1, x_j) d(log s) for each j, where x = (T + s)⁻¹e₁.
template <class Integrand>
std::vector<double> integrate(const Tridiagonal& t, const Integrand& integrand) {
  constexpr double step = 0.625;
  const std::size_t size = t.diagonal.size();
  std::vector<double> sum(size, 0.0);
  std::vector<double> pivot(size);
  for (int node = -112; node <= 72; ++node) {
    const double s = std::exp(step * node);
    pivot.back() = t.diagonal.back() + s;
    for (std::size_t j = size - 1; j > 0; --j)
      pivot[j - 1] = t.diagonal[j - 1] + s - t.beside[j - 1] * t.beside[j - 1] / pivot[j];
    double x = 1;
    for (std::size_t j = 0; j < size && std::abs(x) > 1e-100; ++j) {
      x /= pivot[j];
      sum[j] += step * integrand(s, j == 0 ? 1.0 : 0.0, x);
      x *= -t.beside[j];
    }
  }
  return sum;
}

std::vector<double> log_column(const Tridiagonal& t) {
  return integrate(t, [](double s, double unit, double x) { return s * (unit / (1 + s) - x); });
}

/// Gauss-Radau quadrature: one more row gives T the eigenvalue `floor`, and the log is then bounded from
/// below.
double log_from_below(Tridiagonal t, double floor) {
  double message = 0;
  for (std::size_t j = 0; j < t.diagonal.size(); ++j) {
    const double pivot = t.diagonal[j] - floor - message;
    if (pivot <= 0 && floor > 1e-15) return log_from_below(std::move(t), floor / 16);
    message = t.beside[j] * t.beside[j] / pivot;
  }
  t.diagonal.push_back(floor + message);
  t.beside.push_back(0);
  return log_column(t)[0];
}

/// The mean of the quadratic that best fits the log on T's spectrum, over a spectrum with the given moments.
/// The log's column holds the coefficients of T's orthogonal polynomials.
double mean_of_fit(const Tridiagonal& t, const std::vector<double>& column, double mean, double mean_square) {
  if (column.size() < 2) return column[0];
  const double first = (mean - t.diagonal[0]) / t.beside[0];
  if (column.size() < 3) return column[0] + column[1] * first;
  const double times_first = (mean_square - t.diagonal[0] * mean) / t.beside[0];
  return column[0] + column[1] * first +
         column[2] * (times_first - t.diagonal[1] * first - t.beside[0]) / t.beside[1];
}

}  // namespace

std::vector<double> inverse_root_column(const Tridiagonal& t) {
  return integrate(t,
                   [](double s, double /*unit*/, double x) { return std::sqrt(s) * x / std::numbers::pi; });
}

/// A quadratic's trace is known, so the probes estimate only what the log has beyond one. Each takes the
/// quadratic of another probe, which keeps it unbiased.
LogTrace log_trace(std::span<const Tridiagonal> probes, const SpectrumFacts& spectrum) {
  const auto count = static_cast<double>(probes.size());
  LogTrace result;
  std::vector<double> estimates;
  const Tridiagonal* other = &probes.back();
  std::vector<double> other_column = log_column(*other);
  for (const Tridiagonal& own : probes) {
    std::vector<double> column = log_column(own);
    const double half_gap = std::abs(column[0] - log_from_below(own, spectrum.floor)) / 2;
    const double mean_square = own.diagonal[0] * own.diagonal[0] + own.beside[0] * own.beside[0];
    estimates.push_back(own.weight * (column[0] - half_gap -
                                      mean_of_fit(*other, other_column, own.diagonal[0], mean_square)) +
                        spectrum.size * mean_of_fit(*other, other_column, 1, spectrum.mean_square));
    result.truncation += own.weight * half_gap / count;
    other = &own;
    other_column = std::move(column);
  }
  result.value = std::accumulate(estimates.begin(), estimates.end(), 0.0) / count;
  double scatter = 0;
  for (const double estimate : estimates) scatter += std::pow(estimate - result.value, 2);
  const double freedom = count - 1;
  const double student = 3.29 * (1 + 3 / freedom + 11 / (freedom * freedom));
  result.noise = student * std::sqrt(scatter / (freedom * count));
  return result;
}

}  // namespace gabp
