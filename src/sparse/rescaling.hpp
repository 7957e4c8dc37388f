#pragma once

#include "sparse/csr.hpp"
#include "sparse/facts.hpp"

namespace gabp {

/// A diagonal S of signs and scales under which S A S is much nearer to a diagonally dominant M-matrix, whose
/// smooth errors are locally constant. Empty if there is none to be had. The diagonal must have one sign.
Vector<double> find_rescaling(const Csr& a, const Facts& facts);

}  // namespace gabp
