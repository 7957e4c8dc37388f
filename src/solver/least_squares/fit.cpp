#include "solver/least_squares/fit.hpp"

#include <algorithm>
#include <cmath>

namespace gabp {

Fit::Fit(const Objective& objective, std::span<const double> z, std::span<const double> guess,
         const Options& options)
    : x{Vector<double>(objective.unknowns(), 0.0)},
      objective_(&objective),
      options_(&options),
      scale_(objective.scale_for(z)),
      z_(z.size()) {
  std::ranges::transform(z, z_.begin(), [this](double value) { return value * scale_; });
  result.misfit = objective.gradient(z_, {}, {}, gradient);
  start_ = objective.sizes_of_gradient(gradient);
  if (start_.scaled == 0) return;  // The solution is zero.
  result.residual = result.scaled_residual = 1;
  if (guess.empty()) return;
  for (Index j = 0; j < objective.unknowns(); ++j) {
    x.high[j] = guess[j] * scale_ / objective.unit(j);
    if (!std::isfinite(x.high[j]))
      throw InputError("the starting guess holds a NaN, an infinity or a value near it; it must be finite");
  }
  measure();
}

std::optional<Status> Fit::limit() const {
  if (options_->max_iterations && result.iterations >= *options_->max_iterations)
    return Status::iteration_limit;
  if (options_->time_limit && clock.seconds() >= *options_->time_limit) return Status::time_limit;
  return std::nullopt;
}

Options Fit::inner_options(double tolerance) const {
  Options inner = *options_;
  inner.tolerance.reset();
  inner.default_tolerance = tolerance;
  inner.floor_limit = 0.1;  // A rough correction still serves, and the true gradient judges it.
  inner.record_history = false;
  if (inner.max_iterations)
    *inner.max_iterations = std::max<std::int64_t>(*inner.max_iterations - result.iterations, 0);
  if (inner.time_limit) inner.time_limit = std::max(*inner.time_limit - clock.seconds(), 1e-9);
  return inner;
}

void Fit::measure() {
  result.misfit = objective_->gradient(z_, x, {}, gradient);
  const Objective::Sizes now = objective_->sizes_of_gradient(gradient);
  result.residual = now.plain == 0 ? 0 : now.plain / start_.plain;
  result.scaled_residual = now.scaled == 0 ? 0 : now.scaled / start_.scaled;
}

LeastSquaresResult Fit::finish(Status status, std::span<double> out) {
  bool is_representable = true;
  for (Index j = 0; j < objective_->unknowns(); ++j) {
    out[j] = x.high[j] * objective_->unit(j) / scale_;
    is_representable = is_representable && std::isfinite(out[j]);
  }
  if (!is_representable) {
    std::ranges::fill(out, 0);
    return {{.status = Status::diverged, .method = result.method, .residual = 1, .scaled_residual = 1}};
  }
  const bool is_near = std::max(worst_residual(), result.error) <= options_->floor_limit;
  result.status = passes() ? Status::converged : status;
  result.success = passes() || (status == Status::rounding_floor && !options_->tolerance && is_near);
  result.misfit = result.misfit / scale_ / scale_;
  return result;
}

}  // namespace gabp
