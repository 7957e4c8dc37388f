// Exact messages on a forest: they go from the leaves to the roots, and the beliefs come back.
// With q_i the precision that i has without its parent p, and g_i = −A_ip / q_i,
//
//     x_i = h_i / q_i + g_i x_p,     variance_i = 1 / q_i + g_i² variance_p,
//
// which is the downward message with nothing subtracted.
#pragma once

#include <vector>

#include "graph/traversal.hpp"
#include "methods/exact/factor.hpp"

namespace gabp {

struct ForestFactor {
  /// The results mean something only if the graph is a forest, and no precision is zero.
  ForestFactor(const Csr& a, Traversal traversal);

  /// b and x may be the same array.
  void solve(const double* b, double* x) const;
  /// Borrows this factor.
  [[nodiscard]] std::unique_ptr<FactorSolver> solver() const;
  [[nodiscard]] bool is_definite() const;
  [[nodiscard]] std::vector<double> variances() const;

  Traversal forest;
  Vector<double> precision;  ///< q.
  Vector<double> gain;       ///< g, which is not set for a root.
};

/// A forest is its own junction tree, with an edge for each clique. Null unless `a` is a forest with no
/// stored zero, so that any values on its pattern are one too.
std::unique_ptr<JunctionTree> forest_as_junction_tree(const Csr& a);

}  // namespace gabp
