#include "analysis/marginals/conditioning.hpp"

#include <cmath>

#include "analysis/marginals/findings.hpp"
#include "sparse/noise.hpp"
#include "sparse/vectors.hpp"

namespace gabp {

/// Adding εI to Â changes zᵀÂ⁻¹z by ε zᵀÂ⁻²z.
double estimate_inverse_norm(
    const Csr& a, const std::function<void(std::span<const double> b, std::span<double> x)>& solve) {
  if (a.size == 0) return 0;
  Vector<double> b = uniform_noise(a.size, 0);
  for (Index i = 0; i < a.size; ++i) b[i] *= std::sqrt(a.diagonal[i]);
  Vector<double> x(a.size);
  solve(b, x);
  double change = 0;
  for (Index i = 0; i < a.size; ++i) change += x[i] * a.diagonal[i] * x[i];
  const double norm = change / inner(b, x);
  if (!(norm > 0 && entry_rounding * norm < 0.25)) throw not_definite("it is singular to working precision");
  return norm;
}

}  // namespace gabp
