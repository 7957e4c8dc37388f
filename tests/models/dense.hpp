// Textbook dense algebra in long double, which shares nothing with the library.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace gabp::test {

struct Dense {
  Dense(int height, int width)
      : rows(height), columns(width), values(static_cast<std::size_t>(height) * width) {}
  Dense(int height, int width, std::span<const double> by_rows) : Dense(height, width) {
    std::ranges::copy(by_rows, values.begin());
  }

  long double& operator()(int i, int j) { return values[i * columns + j]; }
  long double operator()(int i, int j) const { return values[i * columns + j]; }
  [[nodiscard]] std::vector<double> flat() const { return {values.begin(), values.end()}; }

  [[nodiscard]] Dense t() const {
    Dense result(columns, rows);
    for (int k = 0; k < rows * columns; ++k) result(k % columns, k / columns) = values[k];
    return result;
  }

  /// Of a positive definite matrix, by Gauss-Jordan elimination in place.
  [[nodiscard]] Dense inverse(double* log_determinant = nullptr) const {
    Dense a = *this;
    long double sum = 0;
    for (int p = 0; p < rows; ++p) {
      const long double pivot = a(p, p);
      sum += std::log(pivot);
      a(p, p) = 1;
      for (int j = 0; j < rows; ++j) a(p, j) /= pivot;
      for (int i = 0; i < rows; ++i) {
        const long double factor = a(i, p);
        if (i == p || factor == 0) continue;
        a(i, p) = 0;
        for (int j = 0; j < rows; ++j) a(i, j) -= factor * a(p, j);
      }
    }
    if (log_determinant != nullptr) *log_determinant = static_cast<double>(sum);
    return a;
  }

  int rows;
  int columns;
  std::vector<long double> values;
};

inline Dense operator*(const Dense& a, const Dense& b) {
  Dense c(a.rows, b.columns);
  for (int i = 0; i < a.rows; ++i) {
    for (int k = 0; k < a.columns; ++k) {
      for (int j = 0; a(i, k) != 0 && j < b.columns; ++j) c(i, j) += a(i, k) * b(k, j);
    }
  }
  return c;
}
inline Dense operator+(Dense a, const Dense& b) {
  std::ranges::transform(a.values, b.values, a.values.begin(), std::plus<>());
  return a;
}
inline Dense operator-(Dense a, const Dense& b) {
  std::ranges::transform(a.values, b.values, a.values.begin(), std::minus<>());
  return a;
}

/// The largest difference, relative to the largest expected value. Infinite if the sizes differ or for a NaN.
inline double distance(std::span<const double> found, std::span<const double> expected) {
  if (found.size() != expected.size()) return INFINITY;
  double difference = 0;
  double size = 0;
  for (std::size_t k = 0; k < found.size(); ++k) {
    if (std::isnan(found[k])) return INFINITY;
    difference = std::max(difference, std::abs(found[k] - expected[k]));
    size = std::max(size, std::abs(expected[k]));
  }
  return difference / size;
}

}  // namespace gabp::test
