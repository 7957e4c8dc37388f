#include "methods/least_squares/weighted_rows.hpp"

#include <algorithm>
#include <cmath>

#include "sparse/assembly.hpp"
#include "sparse/build_by_rows.hpp"

namespace gabp {
namespace {

/// Rows [begin, end) of JᵀJ for J = diag(root)·H. Both triangles sum the same products in the same order.
OwnedCsr product_rows(const SparseRows& h, const SparseRows& by_column, const Vector<double>& root,
                      Index begin, Index end) {
  struct Slot {
    double sum;
    Index owner;
  };
  Vector<Slot> slots(h.width, {0, -1});
  OwnedCsr a;
  const std::size_t likely = 2 * static_cast<std::size_t>(by_column.start[end] - by_column.start[begin]);
  a.column.reserve(likely);
  a.value.reserve(likely);
  a.start.reserve(end - begin + 1);
  a.diagonal.reserve(end - begin);
  for (Index j = begin; j < end; ++j) {
    slots[j] = {0, j};
    for (Index p = by_column.start[j]; p < by_column.start[j + 1]; ++p) {
      const Index i = by_column.column[p];
      const double scale = root[i];
      if (scale == 0) continue;
      const double own = scale * by_column.value[p];
      for (Index k = h.start[i]; k < h.start[i + 1]; ++k) {
        Slot& slot = slots[h.column[k]];
        if (slot.owner != j) {
          slot = {0, j};
          a.column.push_back(h.column[k]);
        }
        slot.sum += own * (scale * h.value[k]);
      }
    }
    std::sort(a.column.begin() + a.start.back(), a.column.end());
    for (std::size_t k = a.start.back(); k < a.column.size(); ++k) a.value.push_back(slots[a.column[k]].sum);
    require_indexable(std::ssize(a.column), "entries in its normal equations");
    a.start.push_back(static_cast<Index>(a.column.size()));
    a.diagonal.push_back(slots[j].sum);
  }
  return a;
}

}  // namespace

void WeightedRows::apply(std::span<const double> x, std::span<double> y) const {
  const SparseRows& rows = h();
  std::ranges::fill(y, 0);
  for (Index i = 0; i < rows.height(); ++i) {
    if (weight[i] == 0) continue;
    const double force = weight[i] * rows.dot(i, x.data());
    for (Index k = rows.start[i]; k < rows.start[i + 1]; ++k) y[rows.column[k]] += rows.value[k] * force;
  }
}

Vector<double> WeightedRows::diagonal() const {
  Vector<double> sums(unknowns(), 0.0);
  for_each_whitened([&sums](Index /*i*/, Index j, double entry) { sums[j] += entry * entry; });
  return sums;
}

OwnedCsr normal_matrix(const WeightedRows& rows, int threads) {
  const SparseRows& h = rows.h();
  const SparseRows by_column = transposed(h);
  Vector<double> root(rows.weight.size());
  std::ranges::transform(rows.weight, root.begin(), [](double weight) { return std::sqrt(weight); });
  return build_by_rows(h.width, threads_for(h.entries() / 8, threads),
                       [&](Index begin, Index end) { return product_rows(h, by_column, root, begin, end); });
}

WeightedRows with_priors(const WeightedRows& rows, std::span<const double> value, double weight) {
  SparseRows h = rows.h();
  for (Index j = 0; j < h.width; ++j) {
    h.append(j, value[j]);
    h.end_row();
  }
  Vector<double> weights = rows.weight;
  weights.resize(h.height(), weight);
  return {RectangularMatrix(std::move(h)), std::move(weights)};
}

}  // namespace gabp
