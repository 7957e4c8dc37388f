// Slices a matrix whose entries lie on a few diagonals, as those of grids do, without reordering its rows.
#pragma once

#include "kernels/permutation.hpp"
#include "kernels/units.hpp"
#include "sparse/csr.hpp"

namespace gabp::kernels {

/// Whether chained slices would hold a sample of the rows with little padding.
bool looks_like_stencil(const Csr& a);

/// A matrix with its rows in a layout's order, which rises within each task.
struct PlacedRows {
  Csr a;
  Permutation::View order;
  Permutation::View position;

  /// Whether each of the 16 rows from position `first` is the one before it moved by one, as inside a grid.
  /// The first row then tells the whole slice's pattern.
  [[nodiscard]] bool repeat_from(Index first) const;
};

/// The positions of one task, and of all the tasks that run beside it.
struct TaskSpan {
  Index begin;
  Index end;
  Index stage_begin;
  Index stage_end;
};

/// Cuts a task into chained slices, and single rows where those would not do. A slice's diagonals are listed
/// with the earlier ones first, and each triangle's ends with the one beside the main diagonal.
Units chain_slices(const PlacedRows& rows, TaskSpan task);

}  // namespace gabp::kernels
