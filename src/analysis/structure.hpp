#pragma once

#include "gabp/check.hpp"

namespace gabp {

Structure structure_of(const Matrix& matrix);

}  // namespace gabp
