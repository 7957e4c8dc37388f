// Weighted least squares: the x that minimises Σ w_i (z_i − H_i x)² + λ‖x‖², and its uncertainty.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "gabp/marginals.hpp"
#include "gabp/options.hpp"
#include "gabp/rectangular.hpp"
#include "gabp/result.hpp"

namespace gabp {

struct Weighting {
  std::span<const double> weights{};  ///< Inverse noise variances; 0 leaves a row out. Empty: all 1.
  double ridge = 0;                   ///< λ ≥ 0: the precision of a prior on each unknown, with mean 0.
};

/// `residual` is ‖HᵀW(z − Hx) − λx‖ / ‖HᵀWz‖, and `scaled_residual` the same with each row divided by its
/// diagonal entry of HᵀWH + λI. Success needs both within the tolerance, and `error` within ten times it.
struct [[nodiscard]] LeastSquaresResult : Result {
  double error = std::numeric_limits<double>::infinity();  ///< Estimated ‖x − solution‖ / ‖x‖.
  double misfit = 0;                                       ///< Σ w_i (z_i − H_i x)², the χ² of the fit.
  std::optional<Index> undetermined;  ///< With `unobservable` or `ill_conditioned`: an unknown at fault.
};

/// The variances and log-determinant are those of HᵀWH + λI, and `residual` is as above.
struct [[nodiscard]] LeastSquaresMarginals : Marginals {
  std::optional<Index> undetermined;
};

/// Sets up once, and fits any number of measurement vectors z. One thread uses it at a time.
class LeastSquares {
 public:
  /// Copies the weights. The options steer the solver of the normal equations, but `max_iterations` counts
  /// only the work on x, a callback sees corrections and not x, no history is kept, and the step rule is
  /// refused.
  explicit LeastSquares(const RectangularMatrix& h, const Weighting& weighting = {}, Options options = {});
  LeastSquares(LeastSquares&& other) noexcept;
  LeastSquares& operator=(LeastSquares&& other) noexcept;
  ~LeastSquares();

  /// Solves from x = 0. The first solve also finds out whether the measurements determine x.
  LeastSquaresResult solve(std::span<const double> z, std::span<double> x);
  /// Solves from the guess in x.
  LeastSquaresResult solve_from(std::span<const double> z, std::span<double> x);

  /// z holds any number of measurement vectors, one after another. `sum_to_zero` is refused.
  LeastSquaresMarginals marginals(std::span<const double> z = {}, const MarginalOptions& options = {});

  /// The options that each solve reads may be changed between solves.
  [[nodiscard]] Options& options();

  /// The route in use and its set-up, as lines of text.
  [[nodiscard]] std::string summary() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Sets up and solves once.
LeastSquaresResult least_squares(const RectangularMatrix& h, std::span<const double> z, std::span<double> x,
                                 const Weighting& weighting = {}, const Options& options = {});

}  // namespace gabp
