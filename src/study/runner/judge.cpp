#include "study/runner/judge.hpp"

#include <algorithm>
#include <cmath>

namespace gabp::study {

using Wide = long double;

Judgement judge(const Matrix& a, std::span<const double> b, std::span<const double> x) {
  if (x.size() != b.size() || !std::ranges::all_of(x, [](double v) { return std::isfinite(v); })) return {};
  const auto diagonal = a.diagonal();
  const auto start = a.row_start();
  const auto column = a.columns();
  const auto value = a.values();
  auto known = a.known_value_entries();
  Wide residual_squared = 0;
  Wide b_squared = 0;
  struct {
    Wide r = 0, a = 0, x = 0, b = 0;
  } largest;
  for (Index i = 0; i < a.size(); ++i) {
    Wide r = b[i];
    Wide row_sum = 0;
    const auto subtract = [&](double entry, Index j) {
      r -= Wide{entry} * x[j];
      row_sum += std::abs(entry);
    };
    subtract(diagonal[i], i);
    for (Index k = start[i]; k < start[i + 1]; ++k) subtract(value[k], column[k]);
    for (; !known.empty() && known[0].row == i; known = known.subspan(1))
      subtract(known[0].value, known[0].column);
    residual_squared += r * r;
    b_squared += Wide{b[i]} * b[i];
    largest = {std::max(largest.r, std::abs(r)), std::max(largest.a, row_sum),
               std::max<Wide>(largest.x, std::abs(x[i])), std::max<Wide>(largest.b, std::abs(b[i]))};
  }
  if (residual_squared == 0) return {0, 0};
  return {static_cast<double>(std::sqrt(residual_squared / b_squared)),
          static_cast<double>(largest.r / (largest.a * largest.x + largest.b))};
}

double relative_distance(std::span<const double> x, std::span<const double> truth) {
  Wide distance = 0;
  Wide size = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Wide difference = Wide{x[i]} - truth[i];
    distance += difference * difference;
    size += Wide{truth[i]} * truth[i];
  }
  return distance == 0 ? 0 : static_cast<double>(std::sqrt(distance / size));
}

}  // namespace gabp::study
