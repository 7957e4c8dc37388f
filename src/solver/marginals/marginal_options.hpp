#pragma once

#include <span>

#include "gabp/marginals.hpp"

namespace gabp {

/// Throws InputError unless each pair is among so many unknowns.
void check_pairs(std::span<const VariablePair> pairs, Index unknowns);

}  // namespace gabp
