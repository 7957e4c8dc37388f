// The rows that a kernel runs over, as a back end sees them.
#pragma once

#include <cstdint>
#include <span>

#include "gabp/matrix.hpp"

namespace gabp::kernels {

inline constexpr Index slice_rows = 16;

enum class UnitKind : std::uint8_t {
  row,    ///< A single row, whose edges lie side by side.
  slice,  ///< 16 independent rows, whose edges are stored column by column and padded (sliced ELLPACK).
  /// A slice of a stencil, in which each row may touch the next. Each column is part of one diagonal of the
  /// matrix, and each triangle's last is the one beside the main diagonal. Only the pass on a CPU uses them.
  chained,
};

/// Consecutive units of one kind.
struct Run {
  Index first_row;
  Index first_unit;
  Index units;
  UnitKind kind;

  [[nodiscard]] bool sliced() const { return kind != UnitKind::row; }
};

/// The edges of each unit to its earlier neighbours, or to its later ones. In the back end's memory.
struct Edges {
  /// Unit u owns the slots slot[u] ≤ k < slot[u + 1] of every array that holds a value an edge.
  const Index* slot = nullptr;
  /// Where its neighbours begin in Rows::column, one a slot. On grids, each column of a slice often names 16
  /// consecutive rows. Then only the first of each is stored, and this holds the complement ~place.
  const Index* columns = nullptr;
};

/// How a back end shares some rows among its own threads.
class Schedule {
 public:
  virtual ~Schedule() = default;
};

/// Borrowed. Elementwise and scalar kernels read only `size` and `threads`.
struct Rows {
  Index size = 0;
  int threads = 1;

  Edges lower;
  Edges upper;
  const Index* column = nullptr;  ///< In the back end's memory.

  // On the host. Stages follow each other, and each has `threads` tasks that do not depend on each other.
  std::span<const Run> runs;
  std::span<const Index> task_start;   ///< The first run of each task, stage after stage, and the end.
  std::span<const Index> share_start;  ///< `threads` equal shares of the runs, for kernels with no order.
  const Schedule* schedule = nullptr;
};

}  // namespace gabp::kernels
