#include "gabp/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "gabp/least_squares.hpp"
#include "graph/measured_rows.hpp"

namespace gabp {
namespace {

std::span<const double> part_of(const std::vector<double>& all, const std::vector<std::size_t>& start,
                                Index variable, std::string_view absence) {
  if (all.empty() && start.size() != 1) throw InputError(std::string(absence));
  if (variable < 0 || variable >= std::ssize(start) - 1) {
    throw InputError(fmt::format("there is no variable {}; the model had {}, numbered from 0", variable,
                                 start.size() - 1));
  }
  return std::span(all).subspan(start[variable], start[variable + 1] - start[variable]);
}

/// The entries above the diagonal of each variable's block.
std::vector<VariablePair> pairs_within(std::span<const Index> start) {
  std::vector<VariablePair> pairs;
  for (std::size_t variable = 0; variable + 1 < start.size(); ++variable) {
    for (Index i = start[variable]; i < start[variable + 1]; ++i) {
      for (Index j = i + 1; j < start[variable + 1]; ++j) pairs.push_back({i, j});
    }
  }
  return pairs;
}

void fill_blocks(std::span<const Index> start, const Marginals& found, Beliefs& beliefs) {
  beliefs.covariances.resize(found.variances.size() + 2 * found.covariances.size());
  beliefs.covariance_start.assign(start.size(), 0);
  auto covariance = found.covariances.begin();
  for (std::size_t variable = 0; variable + 1 < start.size(); ++variable) {
    const std::size_t size = start[variable + 1] - start[variable];
    double* const block = &beliefs.covariances[beliefs.covariance_start[variable]];
    for (std::size_t i = 0; i < size; ++i) {
      block[i * size + i] = found.variances[start[variable] + i];
      for (std::size_t j = i + 1; j < size; ++j) block[i * size + j] = block[j * size + i] = *covariance++;
    }
    beliefs.covariance_start[variable + 1] = beliefs.covariance_start[variable] + size * size;
  }
}

/// The verdict, in terms of variables.
template <class Found>
Beliefs beliefs_from(const Found& found, std::string_view cause, std::span<const Index> start) {
  Beliefs beliefs{.success = found.success, .status = found.status, .residual = found.residual};
  if (found.success) {
    beliefs.mean_start.assign(start.begin(), start.end());
    return beliefs;
  }
  beliefs.cause = cause;
  if (!found.undetermined) return beliefs;
  const auto variable =
      static_cast<Index>(std::ranges::upper_bound(start, *found.undetermined) - start.begin() - 1);
  const std::string component = start[variable + 1] - start[variable] > 1
                                    ? fmt::format("component {} of ", *found.undetermined - start[variable])
                                    : "";
  beliefs.undetermined = variable;
  beliefs.cause += fmt::format(" (one such is {}variable {})", component, variable);
  return beliefs;
}

}  // namespace

std::span<const double> Beliefs::mean(Index variable) const {
  return part_of(means, mean_start, variable, "there are no means, because the solve failed: see its cause");
}

std::span<const double> Beliefs::covariance(Index variable) const {
  return part_of(covariances, covariance_start, variable,
                 "there are no covariances; they come from a call of marginals() that succeeds");
}

struct Model::State {
  Options options;
  MeasuredRows rows;
  std::optional<LeastSquares> fitted;  ///< Until the graph grows.

  LeastSquares& problem() {
    if (!fitted) fitted.emplace(rows.matrix(), Weighting{rows.weights()}, options);
    fitted->options() = options;
    return *fitted;
  }
};

Model::Model(Options options) : state_(std::make_unique<State>(State{std::move(options)})) {
  validate(state_->options);
}
Model::Model(Model&& other) noexcept = default;
Model& Model::operator=(Model&& other) noexcept = default;
Model::~Model() = default;

Index Model::add_variables(Index count, Index dimension) {
  const Index first = state_->rows.add_variables(count, dimension);
  state_->fitted.reset();
  return first;
}

Index Model::add(const Measurements& measurements) {
  const Index first = state_->rows.add(measurements);
  state_->fitted.reset();
  return first;
}

Index Model::add_prior(Index variable, std::vector<double> mean, std::vector<double> covariance) {
  return add({.variables = {variable}, .value = std::move(mean), .covariance = std::move(covariance)});
}

void Model::set_values(Index first, std::span<const double> values) {
  state_->rows.set_values(first, values);
}
Index Model::variables() const { return state_->rows.variables(); }
Index Model::measurements() const { return state_->rows.measurements(); }
Index Model::dimension(Index variable) const { return state_->rows.dimension(variable); }
Options& Model::options() { return state_->options; }

Beliefs Model::solve() {
  const std::span<const Index> start = state_->rows.variable_start();
  std::vector<double> x(start.back());
  const LeastSquaresResult result = state_->problem().solve(state_->rows.values(), x);
  Beliefs beliefs = beliefs_from(result, describe(result.status), start);
  if (beliefs.success) beliefs.means = std::move(x);
  return beliefs;
}

Beliefs Model::marginals(MarginalOptions options) {
  if (!options.pairs.empty())
    throw InputError("a model gives each variable's block, and no other pairs; join the two in one variable");
  const std::span<const Index> start = state_->rows.variable_start();
  options.pairs = pairs_within(start);
  LeastSquaresMarginals found = state_->problem().marginals(state_->rows.values(), options);
  Beliefs beliefs = beliefs_from(found, found.cause, start);
  if (!beliefs.success) return beliefs;
  beliefs.means = std::move(found.means);
  fill_blocks(start, found, beliefs);
  beliefs.log_determinant = found.log_determinant;
  beliefs.exact = found.exact;
  beliefs.variance_error = found.variance_error;
  beliefs.log_determinant_error = found.log_determinant_error;
  return beliefs;
}

}  // namespace gabp
