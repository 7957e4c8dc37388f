#include <algorithm>
#include <utility>

#include "methods/stationary/routes.hpp"

namespace gabp {
namespace {

class RenumberedIteration final : public Iteration {
 public:
  RenumberedIteration(std::span<const Index> order, std::unique_ptr<Iteration> inner)
      : order_(order), inner_(std::move(inner)), spare_(order.size()) {}

  void start(const double* r, double factor, bool resume) override {
    std::ranges::transform(order_, spare_.begin(), [r](Index i) { return r[i]; });
    inner_->start(spare_.data(), factor, resume);
  }

  Step step(const Goal& goal) override { return inner_->step(goal); }

  void add_to(const double* x, double* out) override {
    std::ranges::transform(order_, spare_.begin(), [x](Index i) { return x[i]; });
    inner_->add_to(spare_.data(), spare_.data());
    restore(spare_, out);
  }

  [[nodiscard]] std::vector<double> variances() const override {
    const std::vector<double> inner = inner_->variances();
    std::vector<double> values(inner.size());
    restore(inner, values.data());
    return values;
  }

 private:
  void restore(std::span<const double> from, double* to) const {
    for (std::size_t k = 0; k < from.size(); ++k) to[order_[k]] = from[k];
  }

  std::span<const Index> order_;
  std::unique_ptr<Iteration> inner_;
  Vector<double> spare_;
};

class RenumberedRoute final : public Route {
 public:
  RenumberedRoute(Renumbered matrix, const RouteMaker& make)
      : matrix_(std::move(matrix)), inner_(make(matrix_.a.view())) {}

  [[nodiscard]] Traits traits() const override { return inner_->traits(); }
  [[nodiscard]] std::unique_ptr<Iteration> iteration() const override {
    return std::make_unique<RenumberedIteration>(matrix_.order, inner_->iteration());
  }
  [[nodiscard]] std::unique_ptr<Route> with_values(const Csr& a) const override {
    return renumbered_route({a, matrix_.order},
                            [this](const Csr& same) { return inner_->with_values(same); });
  }
  [[nodiscard]] std::string describe() const override { return inner_->describe(); }

 private:
  Renumbered matrix_;
  std::unique_ptr<Route> inner_;
};

}  // namespace

std::unique_ptr<Route> renumbered_route(Renumbered matrix, const RouteMaker& make) {
  return std::make_unique<RenumberedRoute>(std::move(matrix), make);
}

}  // namespace gabp
