#pragma once

#include <span>
#include <vector>

#include "gabp/change.hpp"
#include "graph/editable_graph.hpp"

namespace gabp {

/// Ax = b under a caller's changes, which it checks and puts into the real form.
struct ChangingSystem {
  ChangingSystem(Matrix matrix, std::span<const double> rhs, std::span<const double> guess);

  /// Throws InputError, and changes nothing, if the change is not possible.
  void apply(const Change& change);
  /// Gives each changed known value its place in x, and counts the rows that use it as changed.
  void settle_known_values();

  EditableGraph a;
  Vector<double> b;
  Vector<double> x;
  std::vector<Index> changed_rows;  ///< With repeats. Whoever brings x up to date clears it.
};

}  // namespace gabp
