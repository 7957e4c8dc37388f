// Judges of a solution that share no code with the solver.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "gabp/matrix.hpp"

namespace gabp::test {

/// Every stored entry.
inline std::vector<Entry> entries_of(const Matrix& a) {
  std::vector<Entry> entries(a.known_value_entries().begin(), a.known_value_entries().end());
  for (Index i = 0; i < a.size(); ++i) {
    entries.push_back({i, i, a.diagonal()[i]});
    for (Index k = a.row_start()[i]; k < a.row_start()[i + 1]; ++k)
      entries.push_back({i, a.columns()[k], a.values()[k]});
  }
  return entries;
}

/// The larger of ‖b − Ax‖ / ‖b‖ and the same with each row divided by its largest entry, in long double.
inline double true_residual(const Matrix& a, std::span<const double> b, std::span<const double> x) {
  std::vector<long double> r(b.begin(), b.end());
  std::vector<long double> largest(b.size(), 0);
  for (const Entry& entry : entries_of(a)) {
    r[entry.row] -= static_cast<long double>(entry.value) * x[entry.column];
    largest[entry.row] = std::max<long double>(largest[entry.row], std::abs(entry.value));
  }
  const auto relative = [&](bool scaled) {
    long double residual = 0;
    long double size = 0;
    for (std::size_t i = 0; i < b.size(); ++i) {
      const long double unit = scaled && largest[i] > 0 ? largest[i] : 1;
      residual += (r[i] / unit) * (r[i] / unit);
      size += (b[i] / unit) * (b[i] / unit);
    }
    return residual == 0 ? 0 : static_cast<double>(std::sqrt(residual / size));
  };
  return std::max(relative(false), relative(true));
}

}  // namespace gabp::test
