// Judges of the marginals that share no code with the library.
#pragma once

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "support/oracle.hpp"

namespace gabp::test {

/// By Gauss-Jordan elimination, of a matrix whose pivots are positive.
class DenseInverse {
 public:
  DenseInverse(Index size, std::span<const Entry> entries) : size_(size), values_(size_ * size_, 0.0) {
    for (const Entry& entry : entries) values_[entry.row * size_ + entry.column] += entry.value;
    for (std::size_t k = 0; k < size_; ++k) {
      double* own = &values_[k * size_];
      const double pivot = std::exchange(own[k], 1);
      log_determinant += std::log(pivot);
      for (std::size_t j = 0; j < size_; ++j) own[j] /= pivot;
      for (std::size_t i = 0; i < size_; ++i) {
        double* row = &values_[i * size_];
        const double multiple = i == k ? 0 : std::exchange(row[k], 0);
        for (std::size_t j = 0; multiple != 0 && j < size_; ++j) row[j] -= multiple * own[j];
      }
    }
  }
  explicit DenseInverse(const Matrix& a) : DenseInverse(a.size(), entries_of(a)) {}

  double operator()(std::size_t i, std::size_t j) const { return values_[i * size_ + j]; }

  [[nodiscard]] std::vector<double> diagonal() const {
    std::vector<double> result(size_);
    for (std::size_t i = 0; i < size_; ++i) result[i] = (*this)(i, i);
    return result;
  }
  [[nodiscard]] std::vector<double> times(std::span<const double> b) const {
    std::vector<double> x(size_, 0.0);
    for (std::size_t i = 0; i < size_; ++i)
      for (std::size_t j = 0; j < size_; ++j) x[i] += (*this)(i, j) * b[j];
    return x;
  }

  /// The pseudo-inverse (A + Q)⁻¹ − Q, where Q projects on the constants of the ranges [first, second).
  static DenseInverse pseudo(const Matrix& a, const std::vector<std::pair<Index, Index>>& floating) {
    std::vector<Entry> projector;
    for (const auto& [begin, end] : floating)
      for (Index i = begin; i < end; ++i)
        for (Index j = begin; j < end; ++j) projector.push_back({i, j, 1.0 / (end - begin)});
    std::vector<Entry> entries = entries_of(a);
    entries.insert(entries.end(), projector.begin(), projector.end());
    DenseInverse result(a.size(), entries);
    for (const Entry& entry : projector)
      result.values_[entry.row * result.size_ + entry.column] -= entry.value;
    return result;
  }

  double log_determinant = 0;

 private:
  std::size_t size_;
  std::vector<double> values_;
};

/// x₀ ~ N(0, first_variance), x_t = decay·x_{t−1} + N(0, drift), z_t = x_t + N(0, noise).
struct StateSpace {
  double first_variance;
  double decay;
  double drift;
  double noise;

  /// The means and variances by Kalman's filter and the smoother of Rauch, Tung and Striebel.
  [[nodiscard]] std::array<std::vector<double>, 2> smooth(const std::vector<double>& z) const {
    std::vector<double> mean(z.size());
    std::vector<double> variance(z.size());
    for (std::size_t t = 0; t < z.size(); ++t) {
      const double expected = t == 0 ? 0 : decay * mean[t - 1];
      const double spread = t == 0 ? first_variance : decay * decay * variance[t - 1] + drift;
      const double gain = spread / (spread + noise);
      mean[t] = expected + gain * (z[t] - expected);
      variance[t] = (1 - gain) * spread;
    }
    for (std::size_t t = z.size() - 1; t-- > 0;) {
      const double spread = decay * decay * variance[t] + drift;
      const double gain = decay * variance[t] / spread;
      mean[t] += gain * (mean[t + 1] - decay * mean[t]);
      variance[t] += gain * gain * (variance[t + 1] - spread);
    }
    return {mean, variance};
  }
};

/// The mean of |found − truth| / truth. Where the truth is zero, of the difference.
inline double mean_error(std::span<const double> found, std::span<const double> truth) {
  double sum = found.size() == truth.size() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < std::min(found.size(), truth.size()); ++i)
    sum += std::abs(found[i] - truth[i]) / (truth[i] != 0 ? truth[i] : 1);
  return sum / static_cast<double>(truth.size());
}

}  // namespace gabp::test
