// Orders rows into groups that hold no two neighbours, so that a sweep can treat a group as vectors.
#pragma once

#include <vector>

#include "sparse/csr.hpp"

namespace gabp::kernels {

enum class Ordering {
  none,          ///< For kernels with no order: groups are just runs of rows, and every edge counts as lower.
  natural,       ///< Sweeps do the arithmetic of the order 1..n.
  threaded,      ///< As natural, except that with threads the rows between their blocks may come last.
  levelled,      ///< As natural, with no two neighbours in one stage.
  leaves_first,  ///< Dangling trees from their leaves, on which a pass is then exact, and hubs last.
  coloured,      ///< As few dependent stages as a greedy colouring gives.
};

struct RowGroups {
  Vector<Index> order;                ///< The rows, group after group.
  Vector<Index> earlier;              ///< By row: how many of its neighbours come before it.
  std::vector<Index> group_start{0};  ///< In `order`, and the end.
  std::vector<Index> task_start{0};   ///< The first group of each task, `threads` a stage, and the end.
};

RowGroups group_rows(const Csr& a, Ordering ordering, int threads);

/// The tasks of Ordering::threaded with their rows left in order, so that a group may hold neighbours.
/// `earlier` is empty, and so is `order` where it would be the identity.
RowGroups group_in_order(const Csr& a, int threads);

}  // namespace gabp::kernels
