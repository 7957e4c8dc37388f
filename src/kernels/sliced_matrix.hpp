#pragma once

#include <memory>

#include "kernels/array.hpp"
#include "kernels/layout.hpp"

namespace gabp::kernels {

/// The values of scale·A on a layout, which matrices of the same pattern share.
template <class T>
struct SlicedMatrix {
  SlicedMatrix(const Csr& a, double factor, Ordering ordering, Hardware hardware);
  /// New values on the layout of an earlier matrix.
  SlicedMatrix(const Csr& a, double factor, std::shared_ptr<const Layout> same_pattern);

  std::shared_ptr<const Layout> layout;
  double scale;
  Array<T> values;  ///< By slot.
  Array<T> diagonal;
  Array<T> rounded_off;  ///< What rounding to float took from each row's sum. Empty for double.

  /// Brings factor·r from the caller's order into the layout's.
  void import_vector(const double* r, double factor, T* to) const {
    layout->run(Import<T>{{}, layout->order.for_kernels(), r, factor, to});
  }

  /// out = x + A⁻¹r, where e solves this matrix's system for the r imported with `factor`.
  void add_solution(const T* e, double factor, const double* x, double* out) const {
    layout->run(Export<T>{{}, layout->position.for_kernels(), e, scale / factor, x, out});
  }
};

extern template struct SlicedMatrix<float>;
extern template struct SlicedMatrix<double>;

}  // namespace gabp::kernels
