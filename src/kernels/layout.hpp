// The sliced layout of a pattern: where each row and each edge lives, and who sweeps it when.
#pragma once

#include <memory>
#include <vector>

#include "kernels/array.hpp"
#include "kernels/backend.hpp"
#include "kernels/ordering.hpp"
#include "kernels/permutation.hpp"
#include "kernels/rows.hpp"

namespace gabp::kernels {

/// Where and how a method's kernels run.
struct Hardware {
  const Backend* backend = &cpu_backend();
  int threads = 1;  ///< The most to use; small matrices get fewer.
};

/// A method's vectors are in the layout's order. Its per-edge arrays have `slots` entries, in which each row
/// keeps its own copy of each of its edges.
struct Layout {
  Layout(const Csr& a, Ordering ordering, Hardware hardware);

  const Backend* backend;
  Index size;
  int threads;
  Index slots = 0;
  Index gathered_slots = 0;  ///< Those outside slices of consecutive neighbours, which cost half as much.
  Permutation order;         ///< The matrix's row at each position.
  Permutation position;      ///< The inverse of `order`.
  Vector<Index> lower;       ///< These five are described in Rows and Edges.
  Vector<Index> upper;
  std::vector<Run> runs;
  std::vector<Index> task_start;
  std::vector<Index> share_start;
  Vector<Index> diagonals;  ///< By slot / slice_rows: the first row that a column of a chained slice names.
  bool all_edges_lower;

  // In the back end's memory. The columns are filled together with the first values.
  Array<Index> column;
  Array<Index> lower_columns;
  Array<Index> upper_columns;

  Mirror<Index> device_lower;
  Mirror<Index> device_upper;
  std::unique_ptr<const Schedule> schedule;

  [[nodiscard]] Rows rows() const {
    return {size,
            threads,
            {device_lower.data(), lower_columns.data()},
            {device_upper.data(), upper_columns.data()},
            column.data(),
            runs,
            task_start,
            share_start,
            schedule.get()};
  }

  template <class K>
  void run(const K& kernel) const {
    backend->run(rows(), kernel);
  }

  /// An uninitialised vector.
  template <class T>
  [[nodiscard]] Array<T> vector() const {
    return Array<T>(*backend, size);
  }
};

}  // namespace gabp::kernels
