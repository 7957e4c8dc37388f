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
Tridiagonal with_floor(Tridiagonal t, double floor) {
  double message = 0;
  for (std::size_t j = 0; j < t.diagonal.size(); ++j) {
    const double pivot = t.diagonal[j] - floor - message;
    if (pivot <= 0 && floor > 1e-15) return with_floor(std::move(t), floor / 16);
    message = t.beside[j] * t.beside[j] / pivot;
  }
  t.diagonal.push_back(floor + message);
  t.beside.push_back(0);
  return t;
}

/// What a linear functional, such as a mean, gives for 1, λ and λ².
struct Moments {
  double one;
  double first;
  double second;
};

/// What it gives for the quadratic that best fits the log on T's spectrum. The log's column holds the
/// coefficients of T's orthogonal polynomials.
double of_fit(const Tridiagonal& t, const std::vector<double>& column, Moments of) {
  if (column.size() < 2) return column[0] * of.one;
  const double linear = (of.first - t.diagonal[0] * of.one) / t.beside[0];
  if (column.size() < 3) return column[0] * of.one + column[1] * linear;
  const double times_linear = (of.second - t.diagonal[0] * of.first) / t.beside[0];
  return column[0] * of.one + column[1] * linear +
         column[2] * (times_linear - t.diagonal[1] * linear - t.beside[0] * of.one) / t.beside[1];
}

/// Takes that quadratic of `own` off the column of its log.
void subtract_fit(const Tridiagonal& t, const std::vector<double>& column, const Tridiagonal& own,
                  std::vector<double>& own_column) {
  const double a = own.diagonal[0];
  const double b = own.beside[0];
  own_column[0] -= of_fit(t, column, {1, a, a * a + b * b});
  if (own_column.size() > 1) own_column[1] -= of_fit(t, column, {0, b, b * (a + own.diagonal[1])});
  if (own_column.size() > 2) own_column[2] -= of_fit(t, column, {0, 0, b * own.beside[1]});
}

/// 2 ‖Fz‖², from F's column.
double variance_of(const Tridiagonal& t, const std::vector<double>& column) {
  return 2 * t.weight * std::inner_product(column.begin(), column.end(), column.begin(), 0.0);
}

/// The variances differ where a few modes hold most of F. The estimate is then skewed, and they uncertain.
double noise_of(const std::vector<double>& variances) {
  const auto count = static_cast<double>(variances.size());
  const double mean = std::accumulate(variances.begin(), variances.end(), 0.0) / count;
  double scatter = 0;
  for (const double variance : variances) scatter += std::pow(variance - mean, 2) / (count - 1);
  return 3.29 * std::sqrt((mean + 4 * std::sqrt(scatter / count)) / count);
}

}  // namespace

std::vector<double> inverse_root_column(const Tridiagonal& t) {
  return integrate(t,
                   [](double s, double /*unit*/, double x) { return std::sqrt(s) * x / std::numbers::pi; });
}

/// A quadratic's trace is known, so the probes estimate only tr F, where F is what the log has beyond one.
/// Each takes the quadratic of another probe, which keeps it unbiased. zᵀFz has a variance of at most 2 tr
/// F², and each probe gives ‖Fz‖² too, which tells far more of that than the scatter of a few probes does.
LogTrace log_trace(std::span<const Tridiagonal> probes, const SpectrumFacts& spectrum) {
  const auto count = static_cast<double>(probes.size());
  LogTrace result;
  std::vector<double> variances;
  std::vector<double> variances_below;
  const Tridiagonal* other = &probes.back();
  std::vector<double> other_column = log_column(*other);
  for (const Tridiagonal& own : probes) {
    std::vector<double> column = log_column(own);
    const Tridiagonal below = with_floor(own, spectrum.floor);
    std::vector<double> column_below = log_column(below);
    const double half_gap = std::abs(column[0] - column_below[0]) / 2;
    std::vector<double> beyond = column;
    subtract_fit(*other, other_column, own, beyond);
    result.value += (own.weight * (beyond[0] - half_gap) +
                     spectrum.size * of_fit(*other, other_column, {1, 1, spectrum.mean_square})) /
                    count;
    result.truncation += own.weight * half_gap / count;
    variances.push_back(variance_of(own, beyond));
    subtract_fit(*other, other_column, below, column_below);
    variances_below.push_back(variance_of(below, column_below));
    other = &own;
    other_column = std::move(column);
  }
  // Short runs blur a lone small eigenvalue, and so understate the noise that it brings. The floor shows it.
  result.noise = noise_of(variances);
  result.truncation += std::max(0.0, noise_of(variances_below) - result.noise);
  return result;
}

}  // namespace gabp
