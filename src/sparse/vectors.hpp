// Vector arithmetic on the host.
#pragma once

#include <numeric>
#include <span>

#include "sparse/csr.hpp"

namespace gabp {

inline double inner(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

/// y += factor·x.
inline void add_multiple(double factor, std::span<const double> x, std::span<double> y) {
  for (std::size_t j = 0; j < y.size(); ++j) y[j] += factor * x[j];
}

/// y = A x.
inline void multiply(const Csr& a, std::span<const double> x, std::span<double> y) {
  for (Index i = 0; i < a.size; ++i) {
    double sum = a.diagonal[i] * x[i];
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) sum += a.value[k] * x[a.column[k]];
    y[i] = sum;
  }
}

}  // namespace gabp
