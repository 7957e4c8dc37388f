// Kernels between the caller's system, in double and in the caller's order, and a method's own vectors.
#pragma once

#include <variant>

#include "kernels/kernel.hpp"
#include "sparse/csr.hpp"

namespace gabp::kernels {

/// Squared norms of r = b − Ax. "Scaled" divides each row by its largest entry.
struct ResidualSums {
  double plain;
  double scaled;
  double plain_terms;  ///< Of |A||x| + |b|, the size of the terms that cancel in r.
  double scaled_terms;
};

/// r = b − (A + K) x, where K holds the known-value entries. The units keep the squares in range.
struct TrueResidual : Kernel<double, Order::scalar, 4> {
  static constexpr Loops loops = Loops::sparse;
  Csr a;
  Csr known;  ///< Has no diagonal, and size 0 when there is none.
  const double* inverse_row_max;
  const double* b;
  const double* x;
  double* r;
  double plain_unit;
  double scaled_unit;
  bool compensated;  ///< Sum each row as if in twice the precision (Ogita, Rump and Oishi 2005).
  ResidualSums* out;
  GABP_ANYWHERE void finish(const double* sum) const { *out = {sum[0], sum[1], sum[2], sum[3]}; }
};

/// to[p] = factor·from[row_at[p]]. Here and in Export, a null list is the identity.
template <class T>
struct Import : Kernel<T, Order::scalar> {
  const Index* row_at;
  const double* from;
  double factor;
  T* to;
};

/// to[i] = base[i] + factor·from[position[i]].
template <class T>
struct Export : Kernel<T, Order::scalar> {
  const Index* position;
  const T* from;
  double factor;
  const double* base;
  double* to;
};

struct Sizes {
  double magnitudes;
  double squares;
};

/// to = base + sign·scaling∘from. A null base is zero, and a null scaling is one.
struct Rescale : Kernel<double, Order::scalar, 2> {
  const double* base;
  double sign;
  const double* scaling;
  const double* from;
  double* to;
  double unit;
  Sizes* out;  ///< The sums over unit·to.
  GABP_ANYWHERE void finish(const double* sum) const { *out = {sum[0], sum[1]}; }
};

/// Makes v sum to zero on each of some disjoint sets, which are the kernel's rows. Each member gives up a
/// share in proportion to |weight|, or an equal one if that is null or all zero.
struct RemoveMeans : Kernel<double, Order::scalar> {
  static constexpr Loops loops = Loops::sparse;
  const Index* start;  ///< In `member`, and the end.
  const Index* member;
  const double* weight;
  double* v;
};

template <class T>
struct Fill : Kernel<T, Order::elementwise> {
  T value;
  T* to;
};

using TransferKernel = std::variant<TrueResidual, Import<float>, Import<double>, Export<float>,
                                    Export<double>, Rescale, RemoveMeans, Fill<double>>;

}  // namespace gabp::kernels
