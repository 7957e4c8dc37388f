#include "methods/multilevel/dense_inverse.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace gabp {

template <class T>
kernels::Array<T> dense_inverse(const Csr& a, double scale, const kernels::Layout& layout) {
  constexpr double vanishing = 1e-11;
  const std::size_t n = a.size;
  Vector<double> entries(n * n, 0.0);
  for (Index i = 0; i < a.size; ++i) {
    double* row = &entries[layout.position[i] * n];
    row[layout.position[i]] = scale * a.diagonal[i];
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k)
      row[layout.position[a.column[k]]] = scale * a.value[k];
  }
  const kernels::Backend& backend = *layout.backend;
  kernels::Array<double> m(backend, std::move(entries));
  kernels::Array<double> column(backend, n + 1);
  const kernels::DenseSweep sweep{a.size, m.data(), column.data()};
  const kernels::Rows rows{.size = a.size};
  for (Index pivot = 0; pivot < a.size; ++pivot) {
    const double diagonal = scale * a.diagonal[layout.order[pivot]];
    backend.run(rows, kernels::TakePivot{{}, sweep, pivot, std::max(0.0, vanishing * diagonal)});
    backend.run(rows, kernels::SweepPivot{{}, sweep});
  }
  kernels::Array<T> inverse(backend, n * n);
  backend.run(rows, kernels::KeepInverse<T>{{}, sweep, inverse.data()});
  return inverse;
}

template kernels::Array<float> dense_inverse(const Csr&, double, const kernels::Layout&);
template kernels::Array<double> dense_inverse(const Csr&, double, const kernels::Layout&);

}  // namespace gabp
