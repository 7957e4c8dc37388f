#include "methods/exact/forest_factor.hpp"

#include <algorithm>
#include <utility>

namespace gabp {

ForestFactor::ForestFactor(const Csr& a, Traversal traversal)
    : forest(std::move(traversal)), precision(a.diagonal, a.diagonal + a.size), gain(a.size) {
  for (Index at = a.size - 1; at >= 0; --at) {
    const Index i = forest.order[at];
    if (forest.parent[i] == Traversal::root) continue;
    gain[i] = -forest.coupling[i] / precision[i];
    precision[forest.parent[i]] += gain[i] * forest.coupling[i];
  }
}

void ForestFactor::solve(const double* b, double* x) const {
  if (b != x) std::copy_n(b, precision.size(), x);
  for (auto at = std::ssize(precision) - 1; at >= 0; --at) {
    const Index i = forest.order[at];
    if (forest.parent[i] != Traversal::root) x[forest.parent[i]] += gain[i] * x[i];
  }
  for (const Index i : forest.order) {
    const Index parent = forest.parent[i];
    x[i] = x[i] / precision[i] + (parent != Traversal::root ? gain[i] * x[parent] : 0);
  }
}

std::vector<double> ForestFactor::variances() const {
  std::vector<double> values(precision.size());
  for (const Index i : forest.order) {
    const Index parent = forest.parent[i];
    values[i] = 1 / precision[i] + (parent != Traversal::root ? gain[i] * values[parent] * gain[i] : 0);
  }
  return values;
}

}  // namespace gabp
