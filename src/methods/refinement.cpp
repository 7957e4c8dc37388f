#include "methods/refinement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "methods/watches.hpp"

namespace gabp {
namespace {

constexpr double largest_floor_error = 100 * std::numeric_limits<double>::epsilon();
/// A true residual this many times its estimate means that the two have parted.
constexpr double largest_drift = 4;
constexpr double any_rise = std::numeric_limits<double>::infinity();
constexpr double divergence = 1e12;
/// No estimate is trusted below this without a true residual.
constexpr double deepest_reduction = 1e-15;

/// ‖x − previous‖ / ‖x‖.
double relative_step(std::span<const double> x, std::span<const double> previous) {
  double largest = 0;
  for (const double value : x) largest = std::max(largest, std::abs(value));
  const double unit = inverse_power_of_two(largest);
  double step = 0;
  double size = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    step += std::pow((x[i] - previous[i]) * unit, 2);
    size += std::pow(x[i] * unit, 2);
  }
  return std::sqrt(step / size);
}

}  // namespace

void set_known_values(const Matrix& a, Task& task) {
  if (a.known_value_entries().empty()) return;
  if (std::exchange(task.x_is_zero, false)) std::ranges::fill(task.x, 0);
  for (const Entry& entry : a.known_value_entries()) {
    const Index j = entry.column;
    if (a.diagonal()[j] != 0) task.x[j] = task.b[j] / a.diagonal()[j];
  }
}

class Refinement::Attempt final : Progress {
 public:
  Attempt(Refinement& space, Task& task)
      : space_(space),
        task_(task),
        backend_(space.system_->backend()),
        bytes_(task.b.size_bytes()),
        tolerance_(task.tolerance()),
        b_(backend_.on_host() ? task.b.data() : space.device_b_.data()),
        x_(backend_.on_host() ? task.x.data() : space.device_x_.data()),
        trial_(space.trial_.data()),
        r_(b_) {
    if (!backend_.on_host()) backend_.upload(space.device_b_.data(), task.b.data(), bytes_, threads());
    if (task.x_is_zero) {
      backend_.zero(x_, bytes_);
      const double whole = task.norms.size.plain > 0 ? 1 : 0;
      current_ = {{whole, whole}, {whole, whole}};
    } else {
      backend_.upload(x_, task.x.data(), bytes_, threads());
      current_ = measure(x_);
    }
    least_ = current_.residual;
  }

  Status run(const Route::Traits& traits, Iteration& method, Supervisor* supervisor) {
    traits_ = traits;
    method_ = &method;
    const bool by_step = task_.options.stop == StopRule::step;
    record(current_);
    if (current_.residual.within(by_step ? 0 : tolerance_)) return Status::converged;
    restart(false);
    if (by_step) remember_iterate();
    Patience patience(space_.system_->size());
    Runaway runaway(current_.residual.scaled);
    const std::int64_t first = task_.result.iterations;
    while (true) {
      if (const auto limit = limit_reached()) return settle(*limit, traits_.descends ? 100 : 1);
      const Step step = method.step(goal());
      task_.result.iterations += step.iterations;
      const Norms estimate{step.residual * per_estimate_.plain, step.scaled * per_estimate_.scaled};
      if (runaway.seen(estimate.scaled, step.size * per_estimate_.scaled)) return Status::inconsistent;
      if (step.failure) return settle(*step.failure);
      if (!(std::min(step.residual, step.scaled) < divergence)) return settle(Status::diverged);
      if (!observe(estimate)) return settle(Status::stopped, any_rise);
      if (by_step && step_is_small()) return settle(Status::step_small, any_rise);

      const bool spent = step.exhausted || std::max(step.residual, step.scaled) <= deepest_reduction;
      if (spent || (!by_step && estimate.within(tolerance_))) {
        if (const auto status = verify(step, spent)) return *status;
      }
      const std::int64_t own = task_.result.iterations - first;
      if (const auto status = patience.verdict(own, estimate.worst());
          status && !task_.options.max_iterations) {
        return settle(*status);
      }
      if (supervisor != nullptr && supervisor->gives_up(own, estimate.worst(), tolerance_)) {
        return settle(Status::stalled);
      }
    }
  }

  /// Hands x back, with the verdict.
  void finish(Status status) {
    backend_.download(task_.x.data(), x_, bytes_, threads());
    task_.x_is_zero = false;
    Result& result = task_.result;
    const bool passes = current_.residual.within(tolerance_);
    result.status = passes && status != Status::step_small ? Status::converged : status;
    result.success = passes || (status == Status::rounding_floor && !task_.options.tolerance &&
                                current_.residual.within(task_.options.floor_limit));
    result.residual = current_.residual.plain;
    result.scaled_residual = current_.residual.scaled;
  }

  [[nodiscard]] std::span<const double> x() const override {
    method_->add_to(x_, trial_);
    if (backend_.on_host()) return {trial_, task_.x.size()};
    space_.observed_.resize(task_.x.size());
    backend_.copy(space_.observed_.data(), trial_, bytes_);
    return space_.observed_;
  }

 private:
  [[nodiscard]] int threads() const { return space_.system_->threads(); }

  Measure measure(const double* x) {
    r_ = space_.residual_.data();
    return space_.system_->measure(b_, task_.norms, x, tolerance_, space_.residual_.data(), space_.sums_);
  }

  Measure measure_trial() {
    method_->add_to(x_, trial_);
    return measure(trial_);
  }

  void accept(const Measure& trial) {
    std::swap(x_, trial_);
    current_ = trial;
  }

  void restart(bool resume) {
    const double size = current_.residual.plain * task_.norms.size.plain / task_.norms.unit.plain;
    resume = resume && factor_ * size > 1e-9;  // Beyond this, squares would leave a float's range.
    if (!resume) factor_ = inverse_power_of_two(size);
    method_->start(r_, factor_, resume);
    per_estimate_ = current_.residual;
  }

  [[nodiscard]] Goal goal() const {
    const std::int64_t limit =
        task_.options.max_iterations.value_or(std::numeric_limits<std::int64_t>::max());
    const bool watched = task_.options.stop == StopRule::step || task_.options.record_history;
    return {tolerance_ / per_estimate_.worst(), watched ? 1 : limit - task_.result.iterations};
  }

  [[nodiscard]] std::optional<Status> limit_reached() const {
    const Options& options = task_.options;
    if (options.max_iterations && task_.result.iterations >= *options.max_iterations)
      return Status::iteration_limit;
    if (task_.out_of_time()) return Status::time_limit;
    return std::nullopt;
  }

  void record(const Measure& measured) {
    std::vector<HistoryPoint>& history = task_.result.history;
    if (task_.options.record_history &&
        (history.empty() || history.back().iteration < task_.result.iterations)) {
      history.push_back({task_.result.iterations, measured.residual.plain, task_.clock.seconds()});
    }
  }

  /// Serves the history and the callback, and returns whether to go on.
  bool observe(const Norms& estimate) {
    if (task_.options.record_history) record(measure_trial());
    if (!task_.options.callback) return true;
    iteration = task_.result.iterations;
    residual = estimate.plain;
    seconds = task_.clock.seconds();
    return task_.options.callback(*this);
  }

  void remember_iterate() {
    space_.previous_.resize(task_.x.size());
    backend_.copy(space_.previous_.data(), x_, bytes_);
  }

  bool step_is_small() {
    const std::span<const double> now = x();
    const bool small = relative_step(now, space_.previous_) < tolerance_;
    std::ranges::copy(now, space_.previous_.begin());
    return small;
  }

  /// Ends with the last iterate, unless its residual is over `allowed_rise` times the accepted one's.
  Status settle(Status status, double allowed_rise = 1) {
    const Measure trial = measure_trial();
    if (trial.residual.worst() < allowed_rise * current_.residual.worst()) accept(trial);
    return status;
  }

  /// Checks the true residual. Returns a status if the attempt is over.
  std::optional<Status> verify(const Step& step, bool spent) {
    const Measure trial = measure_trial();
    const Norms& now = trial.residual;
    if (now.within(tolerance_)) {
      accept(trial);
      return Status::converged;
    }
    const Norms& before = current_.residual;
    const auto agrees_within = [&](double factor) {
      return now.plain <= std::max(tolerance_, factor * step.residual * before.plain) &&
             now.scaled <= std::max(tolerance_, factor * step.scaled * before.scaled);
    };
    const auto halved = [&](double value, double least) { return least > tolerance_ && value < least / 2; };
    const bool progressed =
        std::isfinite(now.worst()) && (halved(now.plain, least_.plain) || halved(now.scaled, least_.scaled));
    // Far above the rounding floor, a lack of progress may only mean that the estimate is hopeful, as it is
    // where a grounded variable collects the sum of all residuals. That sum is at most √n times their norm.
    const bool may_be_hopeful = !progressed && trial.backward_error() > largest_floor_error;
    const double spread = may_be_hopeful ? std::sqrt(space_.system_->size()) : 1;
    if (!spent && agrees_within(largest_drift * spread)) {
      per_estimate_ = {now.plain / step.residual, now.scaled / step.scaled};
      return std::nullopt;
    }
    if (!progressed) return end_without_progress(trial);
    least_ = {std::min(least_.plain, now.plain), std::min(least_.scaled, now.scaled)};
    accept(trial);
    restart(true);
    return std::nullopt;
  }

  Status end_without_progress(const Measure& trial) {
    // An exact solve that moves x far, and leaves the residual, moves along a null vector.
    const std::size_t n = task_.x.size();
    if (traits_.exact && backend_.on_host() && !(relative_step({trial_, n}, {x_, n}) < 0.003))
      return Status::inconsistent;
    if (trial.residual.worst() < current_.residual.worst()) accept(trial);
    return current_.backward_error() < largest_floor_error ? Status::rounding_floor : Status::stalled;
  }

  Refinement& space_;
  Task& task_;
  const kernels::Backend& backend_;
  std::size_t bytes_;
  double tolerance_;
  Route::Traits traits_;
  Iteration* method_ = nullptr;
  const double* b_;
  double* x_;  ///< The accepted iterate, to which the method's correction is added.
  double* trial_;
  const double* r_;     ///< The residual measured last.
  Measure current_;     ///< Of x_.
  Norms least_;         ///< The least residuals at any restart.
  Norms per_estimate_;  ///< The true residuals for an estimate of 1.
  double factor_ = 1;
};

Refinement::Refinement(const TrueSystem& system)
    : system_(&system),
      residual_(system.backend(), system.size()),
      trial_(system.backend(), system.size()),
      sums_(system.backend(), 1) {
  if (system.backend().on_host()) return;
  device_b_ = {system.backend(), residual_.size()};
  device_x_ = {system.backend(), residual_.size()};
}

void Refinement::attempt(Task& task, const Route::Traits& traits, Iteration& iteration,
                         Supervisor* supervisor) {
  Attempt attempt(*this, task);
  attempt.finish(attempt.run(traits, iteration, supervisor));
}

bool Refinement::precondition(std::span<const double> r, double factor, Iteration& iteration,
                              std::span<double> z) {
  const kernels::Backend& backend = system_->backend();
  if (!backend.on_host()) backend.upload(residual_.data(), r.data(), r.size_bytes(), system_->threads());
  iteration.start(backend.on_host() ? r.data() : residual_.data(), factor, false);
  if (!iteration.precondition()) return false;
  double* out = backend.on_host() ? z.data() : trial_.data();
  backend.zero(out, z.size_bytes());
  iteration.add_to(out, out);
  backend.download(z.data(), out, z.size_bytes(), system_->threads());
  return true;
}

void Refinement::conclude(Task& task, Status status) { Attempt(*this, task).finish(status); }

}  // namespace gabp
