#include "methods/stationary/host.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sparse/facts.hpp"

namespace gabp {
namespace {

void add_squares(kernels::SweepSums& sums, double residual, double weight) {
  sums.plain += residual * residual;
  sums.scaled += (weight * residual) * (weight * residual);
}

}  // namespace

HostRoute::HostRoute(const Csr& matrix) : a(matrix) {
  Facts facts(a, 1);
  const double scale = facts.centring_scale();
  weight = std::move(facts.inverse_row_max);
  for (double& value : weight) value /= scale;
}

std::string HostRoute::describe() const {
  return fmt::format("{} variables, {} nonzeros\n", a.size, a.nonzeros());
}

HostIteration::HostIteration(const HostRoute& route)
    : a(route.a), b(a.size), mean(a.size), weight_(route.weight.data()) {}

void HostIteration::start(const double* r, double factor, bool /*resume*/) {
  factor_ = factor;
  kernels::SweepSums sums{};
  for (Index i = 0; i < a.size; ++i) {
    b[i] = factor * r[i];
    add_squares(sums, b[i], weight_[i]);
  }
  watch_ = PlateauWatch(sums);
  std::ranges::fill(mean, 0);
  begin();
}

void HostIteration::add_to(const double* x, double* out) {
  for (Index i = 0; i < a.size; ++i) out[i] = x[i] + mean[i] / factor_;
}

Step HostIteration::report(std::int64_t sweeps, double* residual) {
  kernels::SweepSums sums{};
  for (Index i = 0; i < a.size; ++i) {
    double rest = b[i] - a.diagonal[i] * mean[i];
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) rest -= a.value[k] * mean[a.column[k]];
    add_squares(sums, rest, weight_[i]);
    if (residual != nullptr) residual[i] = rest;
  }
  return watch_.step(sums, sweeps);
}

MessageIteration::MessageIteration(const HostRoute& route)
    : HostIteration(route), precision_(a.diagonal, a.diagonal + a.size) {}

std::vector<double> MessageIteration::variances() const {
  std::vector<double> values(a.size);
  std::ranges::transform(precision_, values.begin(), [](double precision) { return 1 / precision; });
  return values;
}

}  // namespace gabp
