#pragma once

#include "sparse/csr.hpp"

namespace gabp {

/// A positive semidefinite generalised inverse of scale·A, with row i moved to position[i]. Directions in
/// which A is singular or negative are left out.
Vector<double> dense_inverse(const Csr& a, double scale, const Vector<Index>& position);

}  // namespace gabp
