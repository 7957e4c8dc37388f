// The rows that a kernel runs over, as a back end sees them.
#pragma once

#include <span>

#include "gabp/matrix.hpp"

namespace gabp::kernels {

inline constexpr Index slice_rows = 16;

/// Consecutive units of one kind. A unit is a slice of 16 independent rows, whose edges are stored column by
/// column and padded to the longest (sliced ELLPACK), or a single row, whose edges lie side by side.
struct Run {
  Index first_row;
  Index first_unit;
  Index units;
  bool sliced;
};

/// Borrowed. Elementwise and scalar kernels read only `size` and `threads`.
struct Rows {
  Index size = 0;
  int threads = 1;

  // In the back end's memory. Unit u owns the slots lower[u] ≤ k < lower[u + 1] of the arrays that hold a
  // value an edge, for its earlier neighbours, and upper[u] ≤ k < upper[u + 1] for its later ones.
  const Index* lower = nullptr;
  const Index* upper = nullptr;
  const Index* column = nullptr;

  // On the host. Stages follow each other, and each has `threads` tasks that do not depend on each other.
  std::span<const Run> runs;
  std::span<const Index> task_start;   ///< The first run of each task, stage after stage, and the end.
  std::span<const Index> share_start;  ///< `threads` equal shares of the runs, for kernels with no order.
};

}  // namespace gabp::kernels
