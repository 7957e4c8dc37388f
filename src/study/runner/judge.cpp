#include "study/runner/judge.hpp"

#include <algorithm>
#include <cmath>

namespace gabp::study {

namespace {

using Wide = long double;

/// Calls visit(i, Σ_j term(A_ij, j)) for each row.
template <class Term, class Visit>
void sum_rows(const Matrix& a, const Term& term, const Visit& visit) {
  const auto diagonal = a.diagonal();
  const auto start = a.row_start();
  const auto column = a.columns();
  const auto value = a.values();
  auto known = a.known_value_entries();
  for (Index i = 0, size = a.size(); i < size; ++i) {
    Wide sum = term(diagonal[i], i);
    for (Index k = start[i]; k < start[i + 1]; ++k) sum += term(value[k], column[k]);
    for (; !known.empty() && known[0].row == i; known = known.subspan(1))
      sum += term(known[0].value, known[0].column);
    visit(i, sum);
  }
}

struct Residual {
  double relative = Judgement{}.residual;
  Wide largest = relative;
};

Residual residual_of(const Matrix& a, std::span<const double> b, std::span<const double> x) {
  if (x.size() != b.size() || !std::ranges::all_of(x, [](double v) { return std::isfinite(v); })) return {};
  Wide squares = 0;
  Wide b_squares = 0;
  Wide largest = 0;
  sum_rows(
      a, [x](double entry, Index j) { return Wide{entry} * x[j]; },
      [&](Index i, Wide product) {
        const Wide r = b[i] - product;
        squares += r * r;
        b_squares += Wide{b[i]} * b[i];
        largest = std::max(largest, std::abs(r));
      });
  return {squares == 0 ? 0 : static_cast<double>(std::sqrt(squares / b_squares)), largest};
}

Wide largest_of(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

}  // namespace

Judgement judge(const Matrix& a, std::span<const double> b, std::span<const double> x) {
  const Residual r = residual_of(a, b, x);
  if (r.largest == 0 || std::isinf(r.largest)) return {r.relative};
  Wide norm = 0;
  sum_rows(
      a, [](double entry, Index /*j*/) { return Wide{std::abs(entry)}; },
      [&norm](Index /*i*/, Wide sum) { norm = std::max(norm, sum); });
  return {r.relative, static_cast<double>(r.largest / (norm * largest_of(x) + largest_of(b)))};
}

double relative_residual(const Matrix& a, std::span<const double> b, std::span<const double> x) {
  return residual_of(a, b, x).relative;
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
