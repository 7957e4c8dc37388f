#pragma once

#include "kernels/layout.hpp"
#include "sparse/csr.hpp"

namespace gabp {

/// A positive semidefinite generalised inverse of scale·A, in the layout's order and back end. Directions in
/// which A is singular or negative are left out.
template <class T>
kernels::Array<T> dense_inverse(const Csr& a, double scale, const kernels::Layout& layout);

}  // namespace gabp
