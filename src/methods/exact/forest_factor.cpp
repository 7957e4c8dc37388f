#include "methods/exact/forest_factor.hpp"

#include <algorithm>
#include <utility>

#include "methods/exact/clique_factor.hpp"

namespace gabp {
namespace {

struct ForestSolver final : FactorSolver {
  explicit ForestSolver(const ForestFactor& borrowed) : factor(&borrowed) {}
  void solve(const double* b, double* x) override { factor->solve(b, x); }
  const ForestFactor* factor;
};

struct ForestCholesky final : SparseFactor {
  explicit ForestCholesky(const Csr& a) : factor(a, Traversal(a)) {}
  [[nodiscard]] std::unique_ptr<FactorSolver> solver() const override { return factor.solver(); }
  [[nodiscard]] std::string_view name() const override { return "Two passes on a forest, as in gabp-tree"; }
  ForestFactor factor;
};

class ForestTree final : public JunctionTree {
 public:
  ForestTree(double variables, double edges) : size_{variables + edges, variables + 3 * edges} {}

  [[nodiscard]] FactorSize size() const override { return size_; }
  [[nodiscard]] std::unique_ptr<SparseFactor> cholesky(const Csr& a, int /*threads*/) const override {
    auto found = std::make_unique<ForestCholesky>(a);
    return found->factor.is_definite() ? std::move(found) : nullptr;
  }
  [[nodiscard]] CliqueFactor cliques(const Csr& a, int threads) const override {
    return find_junction_tree(a)->cliques(a, threads);
  }

 private:
  FactorSize size_;
};

}  // namespace

std::unique_ptr<JunctionTree> forest_as_junction_tree(const Csr& a) {
  const Index edges = a.entries() / 2;
  if (edges >= a.size || edges + Traversal(a).components() != a.size) return nullptr;
  return std::make_unique<ForestTree>(a.size, edges);
}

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

std::unique_ptr<FactorSolver> ForestFactor::solver() const { return std::make_unique<ForestSolver>(*this); }

bool ForestFactor::is_definite() const {
  return std::ranges::all_of(precision, [](double value) { return value > 0; });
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
