// A = L D Lᵀ in the given order, with each row of L stored from its first nonzero on. It needs no ordering,
// no pattern and no A, which on a small or narrow model cost more than the arithmetic.
#pragma once

#include <cstdint>

#include "methods/least_squares/weighted_rows.hpp"

namespace gabp {

class EnvelopeFactor {
 public:
  /// Only finds the shape.
  explicit EnvelopeFactor(const WeightedRows& rows);

  /// Below the diagonal.
  [[nodiscard]] std::int64_t entries() const { return start_.back(); }
  /// About those of factorise(), without the forming of A.
  [[nodiscard]] double multiplications() const { return multiplications_; }

  /// Returns false if a pivot is not positive.
  bool factorise(const WeightedRows& rows);
  /// v = A⁻¹r.
  template <class V>
  void solve(std::span<const V> r, std::span<V> v) const;

 private:
  [[nodiscard]] Index first(Index i) const { return i - static_cast<Index>(start_[i + 1] - start_[i]); }
  /// L_ij is lower_[origin(i) + j].
  [[nodiscard]] std::int64_t origin(Index i) const { return start_[i + 1] - i; }
  /// Adds row i's part of A.
  void add_row(const SparseRows& h, Index i, double weight);
  bool eliminate(Index i);

  Vector<std::int64_t> start_;
  Vector<double> lower_;
  Vector<double> diagonal_;  ///< Of A, and then of D⁻¹.
  double multiplications_ = 0;
};

}  // namespace gabp
