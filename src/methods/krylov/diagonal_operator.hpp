#pragma once

#include <memory>

#include "kernels/sliced_matrix.hpp"
#include "methods/route.hpp"

namespace gabp {

/// A matrix and a positive diagonal preconditioner, both in the layout's order.
struct DiagonalOperator {
  kernels::SlicedMatrix<double> matrix;
  kernels::Array<double> w;
};

std::unique_ptr<Iteration> cg_iteration(const DiagonalOperator& a);
std::unique_ptr<Iteration> minres_iteration(const DiagonalOperator& a);

}  // namespace gabp
