#pragma once

#include "gabp/check.hpp"
#include "sparse/csr.hpp"

namespace gabp {

Structure structure_of(const Csr& a);
Structure structure_of(const Matrix& matrix);

}  // namespace gabp
