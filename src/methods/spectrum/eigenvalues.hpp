// Eigenvalues of small matrices and of linear operators. Eigen and Spectra stay behind this header.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "gabp/matrix.hpp"

namespace gabp {

using Eigenvalues = std::vector<std::complex<double>>;

struct Interval {
  double low = 0;
  double high = 0;
};

/// The extreme eigenvalues of a symmetric tridiagonal matrix.
Interval tridiagonal_range(std::span<const double> diagonal, std::span<const double> beside);

/// The λ for which vectors y_t ≈ Σ_λ λ^t v_λ, by linear prediction (Prony's method).
Eigenvalues modes_of_sequence(const std::vector<std::vector<double>>& sequence);

struct LinearOperator {
  Index size;
  std::function<void(const double* in, double* out)> apply;
};

struct OuterEigenvalues {
  Eigenvalues values;        ///< Each is checked against its residual.
  bool has_largest = false;  ///< They include the largest in modulus.
  bool has_all = false;
};

/// How hard to look for the outer eigenvalues.
struct Search {
  std::int64_t products = 0;  ///< About this many applications of the operator at most.
  bool is_thorough = true;    ///< Keep a wide basis, and wait for the values behind the largest too.

  [[nodiscard]] Search halved() const { return {products / 2, is_thorough}; }
};

/// Whether outer_eigenvalues would try at all.
bool can_find_eigenvalues(Index size, const Search& search);
/// All eigenvalues of a small operator; otherwise the few largest that the search finds.
OuterEigenvalues outer_eigenvalues(const LinearOperator& map, const Search& search);

}  // namespace gabp
