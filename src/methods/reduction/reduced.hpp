// Routes that turn the system into an easier one, and give that to another route.
#pragma once

#include <functional>
#include <memory>

#include "methods/route.hpp"
#include "sparse/floating.hpp"

namespace gabp {

/// Sets up the route for the easier matrix, which outlives that route.
using RouteMaker = std::function<std::unique_ptr<Route>(const Csr&)>;

/// Marginalises the variables with at most `neighbours` neighbours exactly, and solves the core with `make`.
std::unique_ptr<Route> marginalising_route(const Csr& a, int neighbours, kernels::Hardware hardware,
                                           const RouteMaker& make);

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
