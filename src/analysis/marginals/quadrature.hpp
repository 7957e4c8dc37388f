// Functions of a matrix Â with a unit diagonal, from the Lanczos process on a random vector z.
#pragma once

#include <span>
#include <vector>

namespace gabp {

/// The T of the Lanczos process, for which zᵀf(Â)z ≈ weight·f(T)₁₁ is Gauss quadrature.
struct Tridiagonal {
  double weight = 0;  ///< ‖z‖².
  std::vector<double> diagonal;
  std::vector<double> beside;  ///< As long as the diagonal: the last links to the vector that comes next.
};

/// T^(−1/2) e₁.
std::vector<double> inverse_root_column(const Tridiagonal& t);

/// What is known of Â's spectrum without any probe.
struct SpectrumFacts {
  double size;
  double mean_square;  ///< The mean is 1.
  double floor;        ///< Positive, and under every eigenvalue.
};

struct LogTrace {
  double value = 0;
  double noise = 0;  ///< Half the width of a 99.9% interval for the probes' scatter.
  /// Half the distance between the quadrature's bounds from above and below, and what the lower adds to the
  /// noise.
  double truncation = 0;
};

/// tr log Â, from at least two probes with independent entries of mean 0 and variance 1, whose tails
/// are no longer than a normal law's.
LogTrace log_trace(std::span<const Tridiagonal> probes, const SpectrumFacts& spectrum);

}  // namespace gabp
