#include "methods/dense_inverse.hpp"

#include <algorithm>
#include <cstddef>

namespace gabp {

// Gauss-Jordan sweeps on the lower triangle. Skipping a vanishing pivot fixes that variable at zero, which a
// library's Cholesky factorisation does not offer.
Vector<double> dense_inverse(const Csr& a, double scale, const Vector<Index>& position) {
  constexpr double vanishing = 1e-11;
  const std::size_t n = a.size;
  Vector<double> m(n * n, 0.0);
  Vector<double> diagonal(n);
  for (Index i = 0; i < a.size; ++i) {
    const std::size_t row = position[i];
    m[row * n + row] = diagonal[row] = scale * a.diagonal[i];
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k)
      m[row * n + position[a.column[k]]] = scale * a.value[k];
  }
  const auto at = [&](std::size_t i, std::size_t j) -> double& {
    return m[std::max(i, j) * n + std::min(i, j)];
  };
  Vector<double> column(n);
  for (std::size_t p = 0; p < n; ++p) {
    const double inverse = at(p, p) > std::max(0.0, vanishing * diagonal[p]) ? 1 / at(p, p) : 0;
    for (std::size_t i = 0; i < n; ++i) column[i] = at(i, p);
    for (std::size_t i = 0; i < n; ++i) {
      const double gain = column[i] * inverse;
      if (gain == 0) continue;
      double* row = &m[i * n];
      const double* pivot_row = column.data();
#pragma omp simd
      for (std::size_t j = 0; j <= i; ++j) row[j] -= gain * pivot_row[j];
    }
    for (std::size_t i = 0; i < n; ++i) at(i, p) = column[i] * inverse;
    at(p, p) = -inverse;
  }
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j <= i; ++j) m[j * n + i] = m[i * n + j] = -m[i * n + j];
  }
  return m;
}

}  // namespace gabp
