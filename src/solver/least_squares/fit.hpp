// One least-squares solve, which may pass from one route to the next.
#pragma once

#include <optional>

#include "methods/least_squares/objective.hpp"
#include "methods/refinement.hpp"

namespace gabp {

/// Holds z and x in the objective's units, and the result so far.
class Fit {
 public:
  /// Checks z and the guess, which may be empty, and measures the start.
  Fit(const Objective& objective, std::span<const double> z, std::span<const double> guess,
      const Options& options);

  [[nodiscard]] const Options& options() const { return *options_; }
  [[nodiscard]] double tolerance() const { return options_->aim(); }
  [[nodiscard]] double allowed_error() const { return 10 * tolerance(); }
  [[nodiscard]] double worst_residual() const { return std::max(result.residual, result.scaled_residual); }
  [[nodiscard]] bool passes() const {
    return worst_residual() <= tolerance() && result.error <= allowed_error();
  }
  /// The limit that has been reached, if any.
  [[nodiscard]] std::optional<Status> limit() const;
  /// The options for an inner solve to this tolerance, within the time and iterations that are left.
  [[nodiscard]] Options inner_options(double tolerance) const;

  /// Recomputes the gradient, the residuals and the misfit at x.
  void measure();
  /// The size of a correction, as a share of x.
  [[nodiscard]] double relative(std::span<const double> e) const { return objective_->relative(e, x.high); }

  /// Gives the verdict, and writes x in the caller's units.
  LeastSquaresResult finish(Status status, std::span<double> out);

  Stopwatch clock;
  WideVector x;
  Vector<double> gradient;
  LeastSquaresResult result;

 private:
  const Objective* objective_;
  const Options* options_;
  double scale_;
  Vector<double> z_;
  Objective::Sizes start_{};  ///< Of HᵀWz.
};

}  // namespace gabp
