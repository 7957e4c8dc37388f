#include "harness/judge.hpp"

#include <cmath>
#include <limits>

namespace gabp::bench {

double relative_residual(const Matrix& a, std::span<const double> b, std::span<const double> x) {
  using Wide = long double;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (x.size() != b.size()) return infinity;
  const auto diagonal = a.diagonal();
  const auto start = a.row_start();
  const auto column = a.columns();
  const auto value = a.values();
  auto known = a.known_value_entries();
  Wide residual_squared = 0;
  Wide b_squared = 0;
  for (Index i = 0; i < a.size(); ++i) {
    Wide r = b[i] - Wide{diagonal[i]} * x[i];
    for (Index k = start[i]; k < start[i + 1]; ++k) r -= Wide{value[k]} * x[column[k]];
    for (; !known.empty() && known[0].row == i; known = known.subspan(1)) {
      r -= Wide{known[0].value} * x[known[0].column];
    }
    residual_squared += r * r;
    b_squared += Wide{b[i]} * b[i];
  }
  if (residual_squared == 0) return 0;
  const auto ratio = static_cast<double>(std::sqrt(residual_squared / b_squared));
  return std::isnan(ratio) ? infinity : ratio;
}

}  // namespace gabp::bench
