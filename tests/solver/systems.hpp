#pragma once

#include <vector>

#include "gabp/generate.hpp"
#include "gabp/solver.hpp"
#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/oracle.hpp"

namespace gabp::test {

struct Solved {
  Result result;
  std::vector<double> x;
};

inline Solved solved(const Matrix& a, const std::vector<double>& b, const Options& options = {}) {
  Solved out{{}, std::vector<double>(b.size(), std::nan(""))};
  out.result = solve(a, b, out.x, options);
  return out;
}

/// Solves, and requires a success that the oracle confirms.
inline Solved verified(const Matrix& a, const std::vector<double>& b, const Options& options = {}) {
  Solved out = solved(a, b, options);
  CAPTURE(name(out.result.status), name(out.result.method), out.result.iterations, out.result.residual);
  REQUIRE(out.result.success);
  REQUIRE(true_residual(a, b, out.x) <= 1.01 * options.tolerance.value_or(1e-8));
  return out;
}

inline std::vector<double> random_b(const Matrix& a, unsigned seed = 1) {
  return normal_vector(a.size(), seed);
}

inline Matrix shifted(const Matrix& a, double shift) {
  return changed(a, [=](Index i, Index j, double value) { return i == j ? value + shift : value; });
}

/// S A S.
inline Matrix rescaled(const Matrix& a, const std::vector<double>& s) {
  return changed(a, [&](Index i, Index j, double value) { return s[i] * value * s[j]; });
}

/// A clamped beam, whose condition number grows as size⁴.
inline Matrix beam(Index size) {
  std::vector<Entry> lower;
  for (Index i = 0; i < size; ++i) {
    lower.push_back({i, i, 6});
    if (i >= 1) lower.push_back({i, i - 1, -4});
    if (i >= 2) lower.push_back({i, i - 2, 1});
  }
  return Matrix::from_entries(size, lower, Triangle::lower);
}

}  // namespace gabp::test
