#include "analysis/marginals/triangular.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/marginals/selected_inverse.hpp"
#include "sparse/assembly.hpp"

namespace gabp {
namespace {

/// The pattern of L = Rᵀ with the pairs and all fill: row i holds each column that the elimination tree
/// passes on the way from one of the row's entries up to i.
class FilledRows {
 public:
  FilledRows(const UpperTriangle& r, std::span<const VariablePair> pairs)
      : r_(r), parent_(r.size, -1), reached_by_(r.size, -1) {
    pairs_ = gather_rows<Mirror::no>(r.size, 0, [&](const auto& visit) {
      for (const auto [i, j] : pairs) visit(std::max(i, j), std::min(i, j), 0.0);
    });
  }

  /// Takes the rows in order, as often as wanted.
  template <class Visit>
  void for_each_column(Index i, const Visit& visit) {
    const auto climb = [&](Index j) {
      for (; reached_by_[j] != i; j = parent_[j]) {
        if (parent_[j] < 0) parent_[j] = i;
        reached_by_[j] = i;
        visit(j);
      }
    };
    reached_by_[i] = i;
    visit(i);
    for (std::int64_t k = r_.start[i]; k < r_.start[i + 1]; ++k) climb(static_cast<Index>(r_.row[k]));
    for (Index k = pairs_.start[i]; k < pairs_.start[i + 1]; ++k) climb(pairs_.column[k]);
  }

 private:
  UpperTriangle r_;
  OwnedCsr pairs_;
  std::vector<Index> parent_;
  std::vector<Index> reached_by_;
};

CliqueFactor cliques_of(const UpperTriangle& r, std::span<const VariablePair> pairs) {
  FilledRows rows(r, pairs);
  std::vector<std::int64_t> start(r.size + 2, 0);  // Counted two places up, as in gather_rows.
  for (Index i = 0; i < r.size; ++i) rows.for_each_column(i, [&](Index j) { ++start[j + 2]; });
  std::partial_sum(start.begin(), start.end(), start.begin());
  Vector<std::int64_t> row(start.back());
  Vector<double> value(start.back(), 0.0);
  for (Index i = 0; i < r.size; ++i) {
    rows.for_each_column(i, [&](Index j) { row[start[j + 1]++] = i; });
    for (std::int64_t k = r.start[i]; k < r.start[i + 1]; ++k) value[start[r.row[k] + 1] - 1] = r.value[k];
  }
  return gather_cliques({r.size, start.data(), nullptr, row.data(), value.data(), nullptr});
}

}  // namespace

Findings invert_triangle(const UpperTriangle& r, std::span<const VariablePair> pairs, int threads) {
  return selected_inverse(cliques_of(r, pairs), pairs, threads);
}

}  // namespace gabp
