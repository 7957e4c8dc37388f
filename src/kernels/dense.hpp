// Kernels that invert a dense symmetric matrix by Gauss-Jordan sweeps on its lower triangle. A vanishing
// pivot is skipped, which fixes that variable at zero; a library's Cholesky factorisation does not offer
// that.
#pragma once

#include <variant>

#include "gabp/matrix.hpp"
#include "kernels/kernel.hpp"

namespace gabp::kernels {

struct DenseSweep {
  Index size;
  double* m;       ///< By rows.
  double* column;  ///< The pivot's, and then one more number: the pivot's inverse.
};

/// Moves the pivot's row and column out of m, and puts −1 in the pivot's place.
struct TakePivot : Kernel<double, Order::scalar> {
  DenseSweep s;
  Index pivot;
  double vanishing;  ///< The pivot is skipped unless it exceeds this.
};

/// m −= column·columnᵀ / pivot. After every pivot's turn, m is minus the inverse.
struct SweepPivot : Kernel<double, Order::scalar> {
  static constexpr Loops loops = Loops::dense;
  DenseSweep s;
};

/// inverse = −m, with both triangles.
template <class T>
struct KeepInverse : Kernel<T, Order::scalar> {
  static constexpr Loops loops = Loops::dense;
  DenseSweep s;
  T* inverse;
};

using DenseKernel = std::variant<TakePivot, SweepPivot, KeepInverse<float>, KeepInverse<double>>;

}  // namespace gabp::kernels
