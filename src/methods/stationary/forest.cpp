// The exact schedule on a forest.
#include <algorithm>

#include "methods/exact/forest_factor.hpp"
#include "methods/stationary/host.hpp"
#include "methods/stationary/routes.hpp"

namespace gabp {
namespace {

class ForestRoute final : public HostRoute {
 public:
  explicit ForestRoute(const Csr& matrix) : HostRoute(matrix), factor(a, Traversal(a)) {
    if (!std::ranges::all_of(factor.precision, is_pivot)) failure = Status::zero_pivot;
    if (!factor.forest.is_forest()) failure = Status::not_a_forest;
  }

  [[nodiscard]] Traits traits() const override {
    return {.method = Method::gabp_tree, .work = 5.0 * static_cast<double>(a.nonzeros())};
  }
  [[nodiscard]] std::unique_ptr<Iteration> iteration() const override;
  /// An explicit zero is not an edge, so the forest depends on the values.
  [[nodiscard]] std::unique_ptr<Route> with_values(const Csr& matrix) const override {
    return std::make_unique<ForestRoute>(matrix);
  }

  ForestFactor factor;
  std::optional<Status> failure;
};

class ForestIteration final : public HostIteration {
 public:
  explicit ForestIteration(const ForestRoute& route) : HostIteration(route), route_(route) {}

  Step step(const Goal& /*goal*/) override {
    if (route_.failure) return {.iterations = 0, .failure = route_.failure};
    route_.factor.solve(b.data(), mean.data());
    Step result = report(1);
    result.exhausted = true;
    return result;
  }

  [[nodiscard]] std::vector<double> variances() const override {
    return route_.failure ? std::vector<double>() : route_.factor.variances();
  }

 private:
  void begin() override {}

  const ForestRoute& route_;
};

std::unique_ptr<Iteration> ForestRoute::iteration() const { return std::make_unique<ForestIteration>(*this); }

}  // namespace

std::unique_ptr<Route> forest_route(const Csr& a) { return std::make_unique<ForestRoute>(a); }

}  // namespace gabp
