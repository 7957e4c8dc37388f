#include "methods/least_squares/dense_rows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sparse/assembly.hpp"

namespace gabp {
namespace {

/// Appends the tree for row i of `from`: for each node a row Σ terms − node = 0, and last the root's terms.
void append_tree(const SparseRows& from, Index i, SparseRows& to) {
  constexpr std::size_t fan_in = 4;
  const std::span values(from.value.data() + from.start[i], from.length(i));
  const double unit = std::abs(std::ranges::max(values, {}, [](double value) { return std::abs(value); }));
  std::vector<std::pair<Index, double>> terms;  // A queue, so that the tree is built level by level.
  for (Index k = from.start[i]; k < from.start[i + 1]; ++k) terms.emplace_back(from.column[k], from.value[k]);
  for (std::size_t next = 0; next < terms.size(); to.end_row()) {
    const std::size_t end = std::min(next + fan_in, terms.size());
    for (; next < end; ++next) to.append(terms[next].first, terms[next].second);
    if (end == terms.size()) continue;
    require_indexable(std::int64_t{to.width} + 1, "columns once its dense rows are split");
    to.append(to.width, -unit);
    terms.emplace_back(to.width++, unit);
  }
}

}  // namespace

std::vector<Index> find_dense_rows(const WeightedRows& rows) {
  constexpr Index longest_sparse_row = 128;
  const SparseRows& h = rows.h();
  std::vector<Index> dense;
  double fill = 0;
  for (Index i = 0; i < h.height(); ++i) {
    if (h.length(i) <= longest_sparse_row || rows.weight[i] == 0) continue;
    dense.push_back(i);
    fill += std::pow(h.length(i), 2);
  }
  if (std::min(fill, std::pow(h.width, 2)) <= 10.0 * h.entries()) return {};
  std::ranges::stable_sort(dense, std::greater<>(), [&h](Index i) { return h.length(i); });
  return dense;
}

OwnedCsr sparse_part(const WeightedRows& rows, std::span<const Index> dense, int threads) {
  constexpr double shift = 1e-9;
  WeightedRows rest = rows;
  for (const Index i : dense) rest.weight[i] = 0;
  OwnedCsr a = normal_matrix(rest, threads);
  const SparseRows& h = rows.h();
  Vector<double> left_out(h.width, 0.0);
  for (std::size_t place = 0; place < dense.size(); ++place) {
    const Index i = dense[place];
    Vector<double>& target = place < most_separate_rows ? left_out : a.diagonal;
    for (Index k = h.start[i]; k < h.start[i + 1]; ++k)
      target[h.column[k]] += rows.weight[i] * h.value[k] * h.value[k];
  }
  for (Index j = 0; j < h.width; ++j)
    a.diagonal[j] += a.diagonal[j] > 0 ? shift * a.diagonal[j] : left_out[j];
  return a;
}

Stretched stretch_dense_rows(const WeightedRows& rows) {
  constexpr Index largest_dense_factor = 1000;
  const std::vector<Index> dense = find_dense_rows(rows);
  if (dense.empty() || rows.unknowns() <= largest_dense_factor || dense.size() > most_separate_rows)
    return {rows};
  const SparseRows& from = rows.h();
  SparseRows to{from.width};
  Stretched result;
  Vector<double>& weight = result.rows.weight;
  for (Index i = 0; i < from.height(); ++i) {
    if (rows.weight[i] == 0 || (from.length(i) >= from.length(dense.back()))) continue;
    for (Index k = from.start[i]; k < from.start[i + 1]; ++k) to.append(from.column[k], from.value[k]);
    to.end_row();
    weight.push_back(rows.weight[i]);
  }
  for (const Index i : dense) {
    const Index first = to.height();
    append_tree(from, i, to);
    // The variances of the s pieces sum to the row's. The s − 1 nodes have the determinant
    // s·(s·w·unit²)^(s−1).
    const double pieces = to.height() - first;
    const double unit = -to.value[to.start[first + 1] - 1];
    weight.resize(to.height(), pieces * rows.weight[i]);
    result.added_log_determinant += std::log(pieces) + (pieces - 1) * std::log(weight.back() * unit * unit);
  }
  result.rows.matrix = RectangularMatrix(std::move(to));
  return result;
}

}  // namespace gabp
