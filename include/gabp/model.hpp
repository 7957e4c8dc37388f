// A builder for general Gaussian factor graphs: scalar or vector variables, and linear measurements of them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gabp/marginals.hpp"
#include "gabp/options.hpp"
#include "gabp/result.hpp"

namespace gabp {

/// value = jacobian · (the variables, stacked) + noise, for one measurement or for `count` of one shape.
/// Matrices are by rows. The jacobian and the noise are given once for all, or for each measurement in turn.
/// The noise is given by exactly one of `variance` and `covariance`.
struct Measurements {
  Index count = 1;
  std::vector<Index> variables{};  ///< Equally many for each measurement.
  std::vector<double> jacobian{};  ///< A row for each value, and a column for each unknown. Empty: identity.
  std::vector<double> value{};     ///< Equally many for each measurement.
  std::vector<double> variance{};  ///< Of independent noise: one for each value, or a single one.
  std::vector<double> covariance{};  ///< Symmetric and positive definite, with a row for each value.
};

/// After a failure the vectors are empty, and `cause` says why.
struct [[nodiscard]] Beliefs {
  bool success = false;
  Status status = Status::stalled;
  std::string cause;
  std::optional<Index> undetermined;  ///< With `unobservable` or `ill_conditioned`: a variable at fault.
  double residual = 0;                ///< Of the means, as LeastSquaresResult::residual.

  std::vector<double> means;        ///< Of each variable in turn.
  std::vector<double> covariances;  ///< Each variable's block in turn. This and the next need marginals().
  double log_determinant = 0;       ///< Of the joint precision matrix.
  bool exact = false;               ///< Only rounding separates the covariances from the truth.
  double variance_error = 0;        ///< As in Marginals.
  double log_determinant_error = 0;

  /// These throw InputError if there is no such variable, or nothing was found for it.
  [[nodiscard]] std::span<const double> mean(Index variable) const;
  [[nodiscard]] std::span<const double> covariance(Index variable) const;

  std::vector<std::size_t> mean_start;        ///< Where each variable begins in `means`, with the end.
  std::vector<std::size_t> covariance_start;  ///< The same for `covariances`.
};

/// Variables and measurements are each numbered from 0, in the order of adding. A call that throws InputError
/// leaves the model as it was. One thread uses a model at a time.
class Model {
 public:
  /// The options are those of LeastSquares, which finds the means.
  explicit Model(Options options = {});
  Model(Model&& other) noexcept;
  Model& operator=(Model&& other) noexcept;
  ~Model();

  /// These return the number of the first thing that they add.
  Index add_variable(Index dimension = 1) { return add_variables(1, dimension); }
  Index add_variables(Index count, Index dimension = 1);
  Index add(const Measurements& measurements);
  /// A measurement of the variable itself.
  Index add_prior(Index variable, std::vector<double> mean, std::vector<double> covariance);

  /// Replaces the values of as many measurements, from `first` on, as `values` fills. The set-up is kept.
  void set_values(Index first, std::span<const double> values);

  [[nodiscard]] Index variables() const;
  [[nodiscard]] Index measurements() const;
  [[nodiscard]] Index dimension(Index variable) const;

  /// The means alone.
  Beliefs solve();
  /// The means, covariance blocks and log-determinant. Vector variables need an exact method, or `automatic`.
  /// `pairs` and `sum_to_zero` are refused.
  Beliefs marginals(MarginalOptions options = {.method = MarginalMethod::exact});

  /// The options that each solve reads may be changed between solves.
  [[nodiscard]] Options& options();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gabp
