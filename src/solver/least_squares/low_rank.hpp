// The exact marginals of S + UᵀU, for a few dense rows U, from those of the sparse part S and one
// Sherman-Morrison step a row. S may be singular, so it is tied to ground at as many anchors as there are
// rows, and further steps untie it.
#pragma once

#include <optional>

#include "gabp/marginals.hpp"
#include "methods/least_squares/weighted_rows.hpp"

namespace gabp {

/// `dense` holds at most most_separate_rows. Gives nothing if rounding would cost the result many digits.
std::optional<Marginals> low_rank_marginals(const WeightedRows& rows, std::span<const Index> dense,
                                            const MarginalOptions& options);

}  // namespace gabp
