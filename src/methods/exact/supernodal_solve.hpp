// Triangular solves with a supernodal Cholesky factor. For one right-hand side these plain loops beat calls
// into the BLAS, since most supernodes are tiny.
#pragma once

#include <algorithm>

#include "sparse/prefetch.hpp"

namespace gabp {

/// Supernode s has the columns first_column[s] ≤ j < first_column[s + 1], which share the rows from
/// row[first_row[s]], their own first. Its values are a dense block by columns, from value[first_value[s]].
template <class I>
struct SupernodalFactor {
  I count;
  const I* first_column;
  const I* first_row;
  const I* first_value;
  const I* row;
  const double* value;

  /// y ← (L Lᵀ)⁻¹ y. `dense` has room for the rows of any supernode.
  void solve(double* y, double* dense) const {
    for (I s = 0; s < count; ++s) forward(s, y, dense);
    for (I s = count - 1; s >= 0; --s) backward(s, y, dense);
  }

 private:
  void forward(I s, double* y, double* dense) const {
    const I* rows = row + first_row[s];
    const I height = first_row[s + 1] - first_row[s];
    const I width = first_column[s + 1] - first_column[s];
    for (I i = 0; i < height; ++i) dense[i] = y[rows[i]];
    const double* column = value + first_value[s];
    for (I j = 0; j < width; ++j, column += height) {
      for (I i = 0; i < height; i += 8) prefetch_beyond(column + i, 4096);
      const double solved = dense[j] /= column[j];
#pragma omp simd
      for (I i = j + 1; i < height; ++i) dense[i] -= column[i] * solved;
    }
    for (I i = 0; i < height; ++i) y[rows[i]] = dense[i];
  }

  void backward(I s, double* y, double* dense) const {
    const I* rows = row + first_row[s];
    const I height = first_row[s + 1] - first_row[s];
    const I width = first_column[s + 1] - first_column[s];
    for (I i = 0; i < height; ++i) dense[i] = y[rows[i]];
    for (I j = width - 1; j >= 0; --j) {
      const double* column = value + first_value[s] + j * height;
      for (I i = 0; i < height; i += 8) prefetch_beyond(column + i, -4096);
      double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(4)
      for (I i = j + 1; i < height; ++i) sum += column[i] * dense[i];
      dense[j] = (dense[j] - sum) / column[j];
    }
    std::copy_n(dense, width, y + first_column[s]);
  }
};

}  // namespace gabp
