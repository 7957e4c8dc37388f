// A measurement of very many unknowns joins them all in HᵀWH. These keep such rows from filling it.
#pragma once

#include <vector>

#include "methods/least_squares/weighted_rows.hpp"

namespace gabp {

/// The rows to keep out of HᵀWH, longest first. There are none if it is small or little filled by them.
std::vector<Index> find_dense_rows(const WeightedRows& rows);

/// At most this many are treated one by one.
inline constexpr std::size_t most_separate_rows = 100;

/// HᵀWH of the other rows, made definite by a small shift, to precondition the whole. Dense rows beyond
/// most_separate_rows give it their diagonal.
OwnedCsr sparse_part(const WeightedRows& rows, std::span<const Index> dense, int threads);

/// A sparse model with further unknowns, after the given ones, whose marginal on those is the given model.
struct Stretched {
  WeightedRows rows;
  double added_log_determinant = 0;
};

/// Splits each dense row into a tree of partial sums, which share its noise. This is matrix stretching.
/// Leaves them whole if they are more than most_separate_rows, or if a dense factor is cheap, since the tree
/// costs a few digits.
Stretched stretch_dense_rows(const WeightedRows& rows);

}  // namespace gabp
