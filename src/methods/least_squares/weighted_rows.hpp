#pragma once

#include <cmath>
#include <span>

#include "sparse/csr.hpp"
#include "sparse/rectangular.hpp"

namespace gabp {

/// H and W, which stand for the precision matrix A = HᵀWH.
struct WeightedRows {
  RectangularMatrix matrix;
  Vector<double> weight;

  [[nodiscard]] const SparseRows& h() const { return matrix.storage(); }
  [[nodiscard]] Index unknowns() const { return matrix.columns(); }

  /// y += A x for the part of A that these rows make, without forming it. Returns that part's xᵀAx.
  /// V is double or Lanes.
  template <class V>
  V add_product(Index begin, Index end, std::span<const V> x, std::span<V> y) const;
  /// Of A.
  [[nodiscard]] Vector<double> diagonal() const;

  /// Calls visit(row, column, √w·entry) for each entry.
  template <class Visit>
  void for_each_whitened(const Visit& visit) const {
    const SparseRows& rows = h();
    for (Index i = 0; i < rows.height(); ++i) {
      const double root = std::sqrt(weight[i]);
      for (Index k = rows.start[i]; k < rows.start[i + 1]; ++k)
        visit(i, rows.column[k], root * rows.value[k]);
    }
  }
};

/// The products that the entries of A off its diagonal are summed from.
double count_products(const WeightedRows& rows);

/// A itself, with sorted rows and exactly symmetric.
OwnedCsr normal_matrix(const WeightedRows& rows, int threads);

/// Whether some row so outweighs all others on two unknowns that A would keep next to nothing of those
/// others.
bool has_swamping_row(const WeightedRows& rows);

/// The rows, followed by one whose only entry is value[j] and whose weight is `weight` for each unknown j.
WeightedRows with_priors(const WeightedRows& rows, std::span<const double> value, double weight);

}  // namespace gabp
