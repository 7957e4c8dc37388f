#include "sparse/floating.hpp"

#include <numeric>

namespace gabp {
namespace {

/// Clears the flag of each row that a chain of earlier neighbours ties to an unbalanced row. On a mesh with a
/// boundary this settles nearly every row from its first entry. Returns whether any flag is left.
bool clear_anchored(const Csr& a, Vector<std::uint8_t>& floating) {
  bool any = false;
  for (Index i = 0; i < a.size; ++i) {
    if (floating[i] == 0) continue;
    Index k = a.start[i];
    while (k < a.start[i + 1] && (floating[a.column[k]] != 0 || a.value[k] == 0)) ++k;
    if (k < a.start[i + 1]) {
      floating[i] = 0;
    } else {
      any = true;
    }
  }
  return any;
}

/// For each row, the smallest row of its component, with every anchored row joined to an extra node 0.
/// Row i is node i + 1.
Vector<Index> component_roots(const Csr& a, const Vector<std::uint8_t>& floating) {
  Vector<Index> parent(a.size + 1, 0);
  for (Index i = 0; i < a.size; ++i) parent[i + 1] = floating[i] != 0 ? i + 1 : 0;
  const auto root = [&](Index node) {
    while (parent[node] != node) node = parent[node] = parent[parent[node]];
    return node;
  };
  for (Index i = 0; i < a.size; ++i) {
    if (floating[i] == 0) continue;
    Index mine = root(i + 1);
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      if (a.value[k] == 0) continue;
      const Index other = root(a.column[k] + 1);
      parent[std::max(mine, other)] = std::min(mine, other);
      mine = std::min(mine, other);
    }
  }
  for (Index node = 1; node <= a.size; ++node) parent[node] = parent[parent[node]];
  return parent;
}

}  // namespace

FloatingComponents::FloatingComponents(const Csr& a, const Facts& facts) {
  if (facts.balanced_rows == 0) return;
  Vector<std::uint8_t> floating = facts.balanced;
  if (!clear_anchored(a, floating)) return;
  Vector<Index> label = component_roots(a, floating);  // Becomes the component's number, from 1.
  for (Index node = 1; node <= a.size; ++node) {
    if (label[node] == node) {
      label[node] = static_cast<Index>(start_.size());
      start_.push_back(0);
    } else {
      label[node] = label[label[node]];
    }
    if (label[node] != 0) ++start_[label[node]];
  }
  std::partial_sum(start_.begin(), start_.end(), start_.begin());
  rows_.resize(start_.back());
  std::vector<Index> next = start_;
  for (Index i = 0; i < a.size; ++i) {
    if (label[i + 1] != 0) rows_[next[label[i + 1] - 1]++] = i;
  }
}

}  // namespace gabp
