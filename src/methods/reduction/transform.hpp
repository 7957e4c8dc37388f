// Negates, rescales and grounds a system, so that the methods for definite matrices suit it.
#pragma once

#include <memory>

#include "methods/route.hpp"
#include "sparse/floating.hpp"

namespace gabp {

/// A' = sign·S (A + G) S, where G doubles one diagonal entry of each floating component. For a consistent b
/// that changes no equation, and only picks one of the solutions.
struct Transform {
  double sign = 1;
  Vector<double> scaling;  ///< The diagonal of S; empty for the identity.
  FloatingComponents floating;

  [[nodiscard]] bool is_identity() const { return sign == 1 && scaling.empty() && floating.count() == 0; }
};

/// A transformed matrix, which borrows the original's pattern and, if they are unchanged, its edges' values.
class TransformedMatrix {
 public:
  TransformedMatrix(const Csr& a, const Transform& transform);
  [[nodiscard]] Csr view() const;

 private:
  Csr original_;
  Vector<double> value_;
  Vector<double> diagonal_;
};

/// Solves with `inner`, a route for the transformed matrix. Corrections have no mean on floating components.
/// Borrows `transform` and `a`, the matrix before it.
std::unique_ptr<Iteration> transformed_iteration(std::unique_ptr<Iteration> inner, const Transform& transform,
                                                 const kernels::Backend& backend, const Csr& a);

}  // namespace gabp
