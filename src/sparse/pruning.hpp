#pragma once

#include <optional>

#include "sparse/csr.hpp"

namespace gabp {

/// The matrix without the entries that are zero to rounding beside both of their diagonal entries, if a
/// sample finds enough of them to repay a copy. Assembling finite elements on a regular mesh leaves many.
std::optional<OwnedCsr> pruned(const Csr& a, int threads);

}  // namespace gabp
