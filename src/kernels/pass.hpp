// Kernels of the one-way message pass, known elsewhere as diagonal incomplete Cholesky.
// With A = L + D + U and precisions P, the pass applies M⁻¹ for M = (P + L) P⁻¹ (P + U).
#pragma once

#include <variant>

#include "gabp/matrix.hpp"
#include "kernels/kernel.hpp"

namespace gabp::kernels {

template <class T>
struct PassMatrix {
  const T* a;       ///< L and U.
  const T* w;       ///< P⁻¹.
  const T* excess;  ///< P − D.
  /// In float only: the true row sums less those that the three arrays above imply. Smooth vectors see little
  /// else of a row, so without it each refresh of the residual would find their errors undone.
  const T* defect;
};

/// P_i = D_i − weight·Σ_{j<i} A_ij² / P_j. Weight 1 gives the messages' precisions, and 0 those of
/// symmetric Gauss-Seidel. A precision under floor·D_i is replaced by D_i and counted.
template <class T>
struct Precisions : Kernel<T, Order::forward, 1> {
  const T* a;
  const T* diagonal;
  T weight;
  T floor;
  T* w;
  T* excess;
  double* replaced;
  [[nodiscard]] T* awaited() const { return w; }
  GABP_ANYWHERE void finish(const double* sum) const { *replaced = sum[0]; }
};

/// defect += D − (P − excess), evaluated in double.
template <class T>
struct DiagonalDefect : Kernel<T, Order::scalar> {
  const T* diagonal;
  const T* w;
  const T* excess;
  T* defect;
};

/// y = (P + L)⁻¹ r. y may be r.
template <class T>
struct SendForward : Kernel<T, Order::forward> {
  static constexpr int awaited_store = 0;
  PassMatrix<T> m;
  const T* r;
  T* y;
};

/// x = (P + U)⁻¹ P y.
template <class T>
struct SubstituteBack : Kernel<T, Order::backward> {
  static constexpr int awaited_store = 0;
  PassMatrix<T> m;
  const T* y;
  T* x;
};

// The smoothing and transfers of one multilevel cycle. Identities of the pass replace every product
// with a triangle that a sweep has just applied.

/// SubstituteBack that also replaces y by y − x.
template <class T>
struct SubstituteAndKeep : Kernel<T, Order::backward> {
  static constexpr int awaited_store = 0;
  PassMatrix<T> m;
  T* y;
  T* x;
};

/// t = r − Ax = L (y − x) + (P − D) x, after SendForward and SubstituteAndKeep.
template <class T>
struct PassResidual : Kernel<T, Order::any> {
  PassMatrix<T> m;
  const T* y_minus_x;
  const T* x;
  T* t;
};

/// coarse_I = Σ_{k<width} fine[members[k·stride + I]].
template <class T>
struct Restrict : Kernel<T, Order::elementwise> {
  const Index* members;
  Index stride;
  int width;
  const T* fine;
  T* coarse;
};

/// fine_i += coarse[region[i]].
template <class T>
struct Prolong : Kernel<T, Order::elementwise> {
  const Index* region;
  const T* coarse;
  T* fine;
};

/// Gives the y from which SubstituteBack makes x + M⁻¹(r − Ax):
/// v = (P + L)⁻¹ (r + (P − D − U) x) and y = v + P⁻¹ U x.
template <class T>
struct SendFromGuess : Kernel<T, Order::forward> {
  static constexpr int awaited_store = 1;
  PassMatrix<T> m;
  const T* r;
  const T* x;
  T* v;
  T* y;
};

/// x = Σ_j r_j·(column j of a dense inverse, which is symmetric).
template <class T>
struct DenseProduct : Kernel<T, Order::elementwise> {
  static constexpr Loops loops = Loops::dense;
  const T* inverse;
  Index size;
  const T* r;
  T* x;
};

template <class T>
using PassKernel =
    std::variant<Precisions<T>, DiagonalDefect<T>, SendForward<T>, SubstituteBack<T>, SubstituteAndKeep<T>,
                 PassResidual<T>, Restrict<T>, Prolong<T>, SendFromGuess<T>, DenseProduct<T>>;

}  // namespace gabp::kernels
