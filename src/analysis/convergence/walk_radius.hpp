#pragma once

#include "gabp/check.hpp"
#include "methods/spectrum/lanczos.hpp"

namespace gabp {

/// The ends of the spectrum of I − D⁻¹A, as closely as a bounded amount of work finds them.
JacobiSpectrum bounded_jacobi_spectrum(const Csr& a, int threads);

struct WalkAnalysis {
  WalkRadius radius;
  Vector<double> vector;  ///< Positive: the best approximation found to the leading eigenvector of |R|.
};

/// For a matrix with no zero on its diagonal.
WalkAnalysis analyse_walks(const Csr& a, Dominance dominance, int threads);

}  // namespace gabp
