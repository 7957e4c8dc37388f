// Products of dense blocks: by the BLAS that SuiteSparse brings, or else by Eigen.
#pragma once

#include <functional>

namespace gabp {

/// A borrowed block by columns.
struct DenseBlock {
  double* data;
  int rows;
  int columns;
  int stride;  ///< From one column to the next.

  [[nodiscard]] double* column(int j) const { return data + static_cast<long>(j) * stride; }
  [[nodiscard]] DenseBlock part(int row, int first, int height, int width) const {
    return {column(first) + row, height, width, stride};
  }
};

enum class Reading {
  plain,
  transposed,
  symmetric,  ///< From the lower triangle.
};

/// c = a b, with a read as `reading` says. No block is empty, and c overlaps neither of the others.
void multiply(const DenseBlock& a, Reading reading, const DenseBlock& b, const DenseBlock& c);

/// Runs `work`, in which each product uses at most this many threads.
void with_product_threads(int threads, const std::function<void()>& work);

}  // namespace gabp
