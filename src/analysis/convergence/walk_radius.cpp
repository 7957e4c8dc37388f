// Any Rayleigh quotient of |R| bounds its radius from below. Any positive v bounds it from above, by the
// largest
// (|R| v)_i / v_i (Collatz and Wielandt). If σ is over the radius, a rough solution of (σI − |R|) v = 1 is
// such a v, with a bound under σ. The bounds are evaluated afresh, so they do not depend on how well anything
// converged.
#include "analysis/convergence/walk_radius.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/convergence/trial.hpp"
#include "methods/krylov/krylov.hpp"
#include "methods/multilevel/multilevel.hpp"
#include "methods/pass/pass_cg.hpp"
#include "sparse/facts.hpp"
#include "sparse/shape.hpp"

namespace gabp {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();
/// In matrix entries swept.
constexpr double lanczos_work = 1e9;
constexpr double solve_work = 1.5e9;

double lanczos_accuracy(const Csr& a) { return a.nonzeros() < 100'000 ? 1e-10 : 1e-6; }

class Bounder {
 public:
  Bounder(const Csr& comparison, int threads) : a_(comparison), threads_(threads), root_(a_.size) {
    for (Index i = 0; i < a_.size; ++i) root_[i] = std::sqrt(a_.diagonal[i]);
    result.radius.upper = std::numeric_limits<double>::infinity();
    try_vector(Vector<double>(a_.size, 1.0));
    try_vector(root_);
  }

  /// Solves by plain CG on the unit diagonal, which does not care how A is scaled.
  void try_shift(double sigma) {
    const Matrix shifted = shifted_matrix(sigma, true);
    try_solution(shifted, *krylov_route(Method::cg_plain, csr_of(shifted), 1, {.threads = threads_}), true);
  }

  /// Solves with σ = 1 in A's own units, where the regions of the multilevel method fit the smooth vectors.
  void try_one() {
    const Matrix shifted = shifted_matrix(1, false);
    const Csr view = csr_of(shifted);
    const PassSettings settings{{.threads = threads_}, Facts(view, threads_).centring_scale()};
    const auto make = looks_like_expander(view) ? pass_cg_route : multilevel_route;
    try_solution(shifted, *make(view, settings), false);
  }

  WalkAnalysis result;

 private:
  [[nodiscard]] Matrix shifted_matrix(double sigma, bool unit_diagonal) const {
    OwnedCsr rows{{a_.start, a_.start + a_.size + 1},
                  {a_.column, a_.column + a_.entries()},
                  {a_.value, a_.value + a_.entries()},
                  Vector<double>(a_.size, sigma)};
    for (Index i = 0; i < a_.size; ++i) {
      if (unit_diagonal) {
        for (Index k = a_.start[i]; k < a_.start[i + 1]; ++k) rows.value[k] /= root_[i] * root_[a_.column[k]];
      } else {
        rows.diagonal[i] *= a_.diagonal[i];
      }
    }
    return matrix_of(std::move(rows));
  }

  /// The tolerance keeps every entry of the residual well under that of the right-hand side.
  void try_solution(const Matrix& shifted, const Route& route, bool unit_diagonal) {
    Vector<double> v(a_.size);
    run_trial(shifted, route, shifted.diagonal(), v, 0.1 / std::sqrt(a_.size), solve_work);
    if (!unit_diagonal) std::ranges::transform(v, root_, v.begin(), std::multiplies());
    try_vector(std::move(v));
  }

  void try_vector(Vector<double> v) {
    if (!std::ranges::all_of(v, [](double value) { return value > 0 && std::isfinite(value); })) return;
    const double unit = inverse_power_of_two(*std::ranges::max_element(v));
    Vector<double> u(a_.size);
    for (Index i = 0; i < a_.size; ++i) u[i] = (v[i] *= unit) / root_[i];
    double largest = 0;
    long double form = 0;
    long double size = 0;
    for (Index i = 0; i < a_.size; ++i) {
      double product = 0;
      for (Index k = a_.start[i]; k < a_.start[i + 1]; ++k) product -= a_.value[k] * u[a_.column[k]];
      const double rounding = (4 + a_.degree(i)) * epsilon;
      const double ratio = product / (a_.diagonal[i] * u[i]);
      if (!std::isfinite(ratio)) return;
      largest = std::max(largest, ratio * (1 + rounding));
      form += ratio * (1 - rounding) * v[i] * v[i];
      size += v[i] * v[i];
    }
    const auto quotient = static_cast<double>(form / size);
    result.radius = {std::max(result.radius.lower, quotient), std::min(result.radius.upper, largest)};
    if (quotient < best_quotient_) return;
    best_quotient_ = quotient;
    result.vector = std::move(v);
  }

  Csr a_;
  int threads_;
  Vector<double> root_;
  double best_quotient_ = 0;
};

}  // namespace

JacobiSpectrum bounded_jacobi_spectrum(const Csr& a, int threads) {
  const double steps = lanczos_work / (a.entries() + 10.0 * a.size + 1);
  return jacobi_spectrum(a, threads, static_cast<int>(std::clamp(steps, 20.0, 2000.0)),
                         [accuracy = lanczos_accuracy(a)](Interval before, Interval now) {
                           const double radius = std::max(now.high, -now.low);
                           return now.high - before.high <= accuracy * radius &&
                                  radius - std::max(before.high, -before.low) <= accuracy * radius;
                         });
}

WalkAnalysis analyse_walks(const Csr& a, Dominance dominance, int threads) {
  if (a.size == 0) return {};
  const ComparisonMatrix comparison(a);
  Bounder bounder(comparison.view(), threads);
  WalkRadius& radius = bounder.result.radius;
  if (dominance == Dominance::weak) {  // Some component's rows all sum to 1.
    radius = {1, 1};
    return std::move(bounder.result);
  }

  const double width = std::max(1e-7, 30 * lanczos_accuracy(a));
  const auto is_tight = [&] {
    // The distance from 1 sets the verdicts and the sweeps, so that too must be known.
    return radius.upper - radius.lower <= std::min(2 * width * radius.lower, std::abs(1 - radius.lower) / 2);
  };
  if (is_tight()) return std::move(bounder.result);
  const JacobiSpectrum spectrum = bounded_jacobi_spectrum(comparison.view(), threads);
  radius.lower = std::max(radius.lower, spectrum.ritz.high - 1e-13 * (1 + spectrum.ritz.high));
  if (!is_tight() && spectrum.settled && std::abs(radius.lower - 1) > width) {
    bounder.try_shift(radius.lower * (1 + width));
  }
  if (!is_tight() && radius.lower < 1) bounder.try_one();
  if (radius.upper > 1.02 * radius.lower) bounder.try_shift(1.01 * radius.lower);
  return std::move(bounder.result);
}

}  // namespace gabp
