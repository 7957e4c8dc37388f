#pragma once

#include <vector>

#include "sparse/csr.hpp"

namespace gabp {

/// A breadth-first search of a matrix's graph, in which explicit zeros are not edges.
struct Traversal {
  explicit Traversal(const Csr& a);

  static constexpr Index root = -1;

  Vector<Index> order;                    ///< Component after component, parents before their children.
  Vector<Index> parent;                   ///< By variable, or `root`.
  Vector<double> coupling;                ///< By variable: A_ij with its parent j.
  std::vector<Index> component_start{0};  ///< In `order`, and the end.
  Index edges = 0;

  [[nodiscard]] Index components() const { return static_cast<Index>(component_start.size()) - 1; }
  [[nodiscard]] bool is_forest() const { return edges + components() == std::ssize(order); }
};

/// Whether the diagonal has one sign and, once some variables are negated, every coupling has the other.
/// R = I − D⁻¹A is then similar to |R|.
bool is_attractive(const Csr& a);

}  // namespace gabp
