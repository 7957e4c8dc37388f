// The forecasts for Jacobi and Gauss-Seidel.
#include <algorithm>
#include <cmath>

#include "analysis/convergence/forecast.hpp"

namespace gabp {
namespace {

/// One sweep with b = 0, in units of |D|^(−1/2). In place it is Gauss-Seidel's, and otherwise Jacobi's.
OuterEigenvalues sweep_eigenvalues(const Csr& a, bool in_place, const Search& search) {
  if (!can_find_eigenvalues(a.size, search)) return {};
  Vector<double> unit(a.size);
  for (Index i = 0; i < a.size; ++i) unit[i] = 1 / std::sqrt(std::abs(a.diagonal[i]));
  Vector<double> gain(a.entries());
  for (Index i = 0; i < a.size; ++i) {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k)
      gain[k] = -std::copysign(unit[i], a.diagonal[i]) * a.value[k] * unit[a.column[k]];
  }
  const auto apply = [&](const double* in, double* out) {
    std::copy_n(in, a.size, out);
    const double* read = in_place ? out : in;
    for (Index i = 0; i < a.size; ++i) {
      double sum = 0;
      for (Index k = a.start[i]; k < a.start[i + 1]; ++k) sum += gain[k] * read[a.column[k]];
      out[i] = sum;
    }
  };
  return outer_eigenvalues({a.size, apply}, search);
}

/// With a diagonal of one sign, Jacobi's iteration is symmetric, and A is definite if its spectrum is
/// under 1.
void use_symmetry(const Subject& subject, Check& check) {
  const WalkRadius& walks = subject.walks.radius;
  const JacobiSpectrum spectrum =
      subject.attractive ? JacobiSpectrum{{0, walks.lower},
                                          walks.upper - walks.lower <=
                                              std::min(radius_margin, 0.05 * std::abs(1 - walks.lower))}
                         : bounded_jacobi_spectrum(csr_of(subject.matrix), subject.options.threads);
  const double high = spectrum.ritz.high;
  const double radius = std::max(high, -spectrum.ritz.low);
  if (high > 1 + 1e-10) {
    check.definite = false;
  } else if (check.walk_summable || (spectrum.settled && high < 1 - 1e-10)) {
    check.definite = true;
  }
  set_rough_radius(check.jacobi, radius, spectrum.settled ? Accuracy::computed : Accuracy::estimate);
  // Exact for consistently ordered matrices (Young).
  if (high < 1) set_rough_radius(check.gauss_seidel, high * high, Accuracy::estimate);

  if (radius > 1 + radius_margin)
    conclude(check.jacobi, Verdict::diverges, "the spectral radius of a sweep is over 1");
  if (high > 1 + radius_margin) conclude(check.gauss_seidel, Verdict::diverges, "the matrix is not definite");
  if (check.definite == true) conclude(check.gauss_seidel, Verdict::converges, "the matrix is definite");
}

}  // namespace

void forecast_baselines(const Subject& subject, Check& check) {
  const Csr a = csr_of(subject.matrix);
  const Search search{search_allowed(a.nonzeros(), false).products, !check.walk_summable};
  set_radius(check.gauss_seidel, sweep_eigenvalues(a, true, search));
  if (has_one_sign(a)) {
    use_symmetry(subject, check);
  } else {
    check.definite = false;
    set_radius(check.jacobi, sweep_eigenvalues(a, false, search));
  }
  for (Forecast* forecast : {&check.jacobi, &check.gauss_seidel}) {
    if (conclude_by_walks(*forecast, check)) {
      set_rough_radius(*forecast, subject.walks.radius.lower, Accuracy::bound);
    } else if (forecast->verdict == Verdict::undecided && !conclude_by_radius(*forecast)) {
      forecast->reason = "the spectral radius of a sweep would take too long to find";
    }
    if (forecast->verdict == Verdict::converges && forecast->radius.value_or(1) < 1) {
      forecast->sweeps = sweeps_for(*forecast->radius, subject.options.tolerance);
    }
  }
}

}  // namespace gabp
