// Vector arithmetic on the host.
#pragma once

#include <numeric>
#include <span>

namespace gabp {

inline double inner(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

/// y += factor·x.
inline void add_multiple(double factor, std::span<const double> x, std::span<double> y) {
  for (std::size_t j = 0; j < y.size(); ++j) y[j] += factor * x[j];
}

}  // namespace gabp
