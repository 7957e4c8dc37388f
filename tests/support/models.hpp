// Small Gaussian models for the tests of the message schedules and their analysis.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "gabp/io.hpp"
#include "gabp/matrix.hpp"

namespace gabp::test {

inline Matrix paper_matrix(const std::string& name) { return read_matrix(GABP_MATRICES "/" + name + ".mtx"); }

/// Malioutov, Johnson and Willsky (2006).
inline Matrix chorded_cycle(double p) {
  const std::vector<Entry> lower{{0, 0, 1},  {1, 1, 1},  {2, 2, 1},  {3, 3, 1}, {1, 0, p},
                                 {2, 0, -p}, {3, 0, -p}, {2, 1, -p}, {3, 2, -p}};
  return Matrix::from_entries(4, lower, Triangle::lower);
}

/// The same numbers with every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : bits_(seed) {}
  double real(double low, double high) { return low + (high - low) * static_cast<double>(bits_()) * 0x1p-32; }
  Index below(Index end) { return static_cast<Index>(bits_() % static_cast<unsigned>(end)); }
  std::vector<double> vector(Index size) {
    std::vector<double> values(size);
    for (double& value : values) value = real(-1, 1);
    return values;
  }

 private:
  std::mt19937 bits_;
};

/// The lower triangle of a random tree plus about `extra` edges, with couplings in [−1, 1).
inline std::vector<Entry> random_edges(Dice& dice, Index size, Index extra) {
  std::vector<Entry> edges;
  for (Index i = 1; i < size; ++i) edges.push_back({i, dice.below(i), dice.real(-1, 1)});
  for (Index k = 0; k < extra; ++k) {
    const Index i = 1 + dice.below(size - 1);
    edges.push_back({i, dice.below(i), dice.real(-1, 1)});
  }
  return edges;
}

/// Adds a diagonal of `dominance` times each row's sum of magnitudes.
inline Matrix with_diagonal(Index size, std::vector<Entry> edges, double dominance) {
  std::vector<double> sums(size, 1e-3);
  for (const Entry& edge : edges) {
    sums[edge.row] += std::abs(edge.value);
    sums[edge.column] += std::abs(edge.value);
  }
  for (Index i = 0; i < size; ++i) edges.push_back({i, i, dominance * sums[i]});
  return Matrix::from_entries(size, edges, Triangle::lower);
}

/// The matrix with each entry replaced by change(i, j, A_ij), which must be symmetric.
template <class Change>
Matrix changed(const Matrix& a, const Change& change) {
  std::vector<Entry> entries;
  for (Index i = 0; i < a.size(); ++i) {
    entries.push_back({i, i, change(i, i, a.diagonal()[i])});
    for (Index k = a.row_start()[i]; k < a.row_start()[i + 1] && a.columns()[k] < i; ++k) {
      entries.push_back({i, a.columns()[k], change(i, a.columns()[k], a.values()[k])});
    }
  }
  return Matrix::from_entries(a.size(), entries, Triangle::lower);
}

inline std::vector<double> times(const Matrix& a, const std::vector<double>& x) {
  std::vector<double> y(x.size());
  a.multiply(x, y);
  return y;
}

/// ‖x − reference‖ / ‖reference‖.
inline double relative_error(std::span<const double> x, std::span<const double> reference) {
  long double error = 0;
  long double size = 0;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    const long double value = reference[i];
    error += (x[i] - value) * (x[i] - value);
    size += value * value;
  }
  return static_cast<double>(std::sqrt(error / size));
}

}  // namespace gabp::test
