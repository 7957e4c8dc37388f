// Nearly every family is a resistor network: a weighted graph Laplacian plus a diagonal.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "gabp/matrix.hpp"

namespace gabp::generators {

class Network {
 public:
  /// Every node starts grounded by `shift`.
  Network(Index size, std::size_t expected_edges, double shift) : size_(size) {
    lower_.reserve(size + expected_edges);
    for (Index i = 0; i < size; ++i) lower_.push_back({i, i, shift});
  }

  void ground(Index i, double weight) { lower_[i].value += weight; }

  /// Parallel edges add up, and a loop carries nothing.
  void connect(Index i, Index j, double weight) {
    if (i == j) return;
    ground(i, weight);
    ground(j, weight);
    lower_.push_back({std::max(i, j), std::min(i, j), -weight});
  }

  [[nodiscard]] Matrix matrix() const { return Matrix::from_entries(size_, lower_, Triangle::lower); }

 private:
  Index size_;
  std::vector<Entry> lower_;  ///< The diagonal comes first.
};

}  // namespace gabp::generators
