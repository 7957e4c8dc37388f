// The rows of a matrix of any shape.
#pragma once

#include "gabp/rectangular.hpp"
#include "sparse/memory.hpp"

namespace gabp {

struct RectangularMatrix::Storage {
  Index width = 0;
  Vector<Index> start = Vector<Index>(1, 0);
  Vector<Index> column;
  Vector<double> value;

  [[nodiscard]] Index height() const { return static_cast<Index>(start.size() - 1); }
  [[nodiscard]] Index entries() const { return start.back(); }
  [[nodiscard]] Index length(Index i) const { return start[i + 1] - start[i]; }

  [[nodiscard]] double dot(Index i, const double* x) const {
    double sum = 0;
    for (Index k = start[i]; k < start[i + 1]; ++k) sum += value[k] * x[column[k]];
    return sum;
  }

  void append(Index j, double entry) {
    column.push_back(j);
    value.push_back(entry);
  }
  /// Makes a row of what was appended since the last one. Throws InputError if the matrix grows too large.
  void end_row();
};
using SparseRows = RectangularMatrix::Storage;

/// Its rows are in order, whether or not those of `h` are.
SparseRows transposed(const SparseRows& h);

/// Sorts each row, sums its duplicates and drops zeros. Throws InputError, numbering from `base`, unless
/// every entry is then finite.
RectangularMatrix tidied(SparseRows h, int base);

/// The rows of `entries`, which are in range.
SparseRows rows_of(Index height, Index width, std::span<const Entry> entries);

}  // namespace gabp
