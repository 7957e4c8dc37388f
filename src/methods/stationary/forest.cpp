// The exact schedule on a forest: messages go from the leaves to the roots, and the beliefs come back.
// With q_i the precision that i has without its parent p, and g_i = −A_ip / q_i,
//
//     x_i = h_i / q_i + g_i x_p,     variance_i = 1 / q_i + g_i² variance_p,
//
// which is the downward message with nothing subtracted.
#include <algorithm>

#include "graph/traversal.hpp"
#include "methods/stationary/host.hpp"
#include "methods/stationary/routes.hpp"

namespace gabp {
namespace {

class ForestRoute final : public HostRoute {
 public:
  explicit ForestRoute(const Csr& matrix)
      : HostRoute(matrix), forest(a), precision(a.diagonal, a.diagonal + a.size), gain(a.size, 0.0) {
    for (Index at = a.size - 1; at >= 0; --at) {
      const Index i = forest.order[at];
      if (!is_pivot(precision[i])) failure = Status::zero_pivot;
      if (forest.parent[i] == Traversal::root) continue;
      gain[i] = -forest.coupling[i] / precision[i];
      precision[forest.parent[i]] += gain[i] * forest.coupling[i];
    }
    if (!forest.is_forest()) failure = Status::not_a_forest;
  }

  [[nodiscard]] Traits traits() const override {
    return {.method = Method::gabp_tree, .work = 5.0 * static_cast<double>(a.nonzeros())};
  }
  [[nodiscard]] std::unique_ptr<Iteration> iteration() const override;
  /// An explicit zero is not an edge, so the forest depends on the values.
  [[nodiscard]] std::unique_ptr<Route> with_values(const Csr& matrix) const override {
    return std::make_unique<ForestRoute>(matrix);
  }

  Traversal forest;
  Vector<double> precision;
  Vector<double> gain;
  std::optional<Status> failure;
};

class ForestIteration final : public HostIteration {
 public:
  explicit ForestIteration(const ForestRoute& route) : HostIteration(route), route_(route) {}

  Step step(const Goal& /*goal*/) override {
    if (route_.failure) return {.iterations = 0, .failure = route_.failure};
    const Traversal& forest = route_.forest;
    std::ranges::copy(b, mean.begin());
    for (Index at = a.size - 1; at >= 0; --at) {
      const Index i = forest.order[at];
      if (forest.parent[i] != Traversal::root) mean[forest.parent[i]] += route_.gain[i] * mean[i];
    }
    for (const Index i : forest.order) {
      mean[i] /= route_.precision[i];
      if (forest.parent[i] != Traversal::root) mean[i] += route_.gain[i] * mean[forest.parent[i]];
    }
    Step result = report(1);
    result.exhausted = true;
    return result;
  }

  [[nodiscard]] std::vector<double> variances() const override {
    if (route_.failure) return {};
    std::vector<double> values(a.size);
    for (const Index i : route_.forest.order) {
      const Index parent = route_.forest.parent[i];
      values[i] = 1 / route_.precision[i];
      if (parent != Traversal::root) values[i] += route_.gain[i] * values[parent] * route_.gain[i];
    }
    return values;
  }

 private:
  void begin() override {}

  const ForestRoute& route_;
};

std::unique_ptr<Iteration> ForestRoute::iteration() const { return std::make_unique<ForestIteration>(*this); }

}  // namespace

std::unique_ptr<Route> forest_route(const Csr& a) { return std::make_unique<ForestRoute>(a); }

}  // namespace gabp
