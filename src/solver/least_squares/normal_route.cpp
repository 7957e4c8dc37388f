#include "solver/least_squares/normal_route.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "methods/least_squares/dense_rows.hpp"
#include "solver/least_squares/levelling_watch.hpp"
#include "sparse/noise.hpp"
#include "sparse/vectors.hpp"

namespace gabp {
namespace {

/// No inner solve aims lower; a further round is cheaper than its fight with rounding.
constexpr double deepest_correction = 1e-11;

/// The norm of the residual to which the first probe is solved.
constexpr double resolved = 1e-4;

/// The first probe has the weakest directions, so on a large model the second may be rough.
double aim_of_second_probe(Index size) { return std::clamp(1e-7 * size, 1e-6, 1e-2); }

/// Random, with variance 1. Each probe has its own stream: a reordering would leave the part along a constant
/// the same.
Vector<double> probe_load(Index size, int probe) {
  return uniform_noise(size, random_word(1, probe), std::sqrt(3.0));
}

bool is_usable(const Result& step) {
  return step.status == Status::converged || step.status == Status::rounding_floor;
}

Options without_iteration_limit(Options options) {
  options.max_iterations.reset();
  return options;
}

/// Whether the priors alone hold x firmly enough for ‖g‖ / λ_min to be a useful bound on the error.
bool is_held_by_priors(const Objective& objective) {
  constexpr double largest_ratio = 1e3;
  return std::ranges::all_of(objective.diagonal(),
                             [&](double entry) { return entry <= largest_ratio * objective.least_prior(); });
}

/// Going on a little longer costs less than starting again for the error, or for the scaled residual, which
/// lags if a few heavy unknowns make up the gradient.
double aim_of_head_start(const Objective& objective, const Fit& fit) {
  const double scaled = objective.sizes_of_gradient(fit.gradient).scaled;
  if (scaled == 0) return 1;
  double inverses = 0;
  for (const double entry : objective.diagonal()) inverses += 1 / entry;
  const double lag = safe_norm(fit.gradient) * inverses / objective.unknowns() / scaled;
  return std::max(fit.tolerance() / fit.worst_residual() / std::max(12.0, 2 * lag), deepest_correction);
}

}  // namespace

NormalRoute::NormalRoute(const Objective& objective, const Options& options)
    : objective_(&objective),
      options_(&options),
      dense_(find_dense_rows(objective.rows())),
      latest_{.method = options.method == Method::automatic ? Method::gabp_cg : options.method} {
  constexpr std::int64_t many_solves = 5;
  if (options.method == Method::automatic && options.device == Device::cpu &&
      options.expected_solves < many_solves) {
    shortcut_.emplace(objective, dense_);
  }
  if (!shortcut_ || !shortcut_->is_promising()) form();
}

void NormalRoute::form() {
  Options options = *options_;
  // The two probes and x.
  if (!is_certified_ && !is_held_by_priors(*objective_))
    options.expected_solves = std::max<std::int64_t>(options.expected_solves, 3);
  formed_.emplace(objective_->rows(), dense_, options);
  shortcut_.reset();
}

std::optional<Result> NormalRoute::by_shortcut(std::span<const Correction> corrections,
                                               const Options& options) {
  if (!shortcut_) return std::nullopt;
  if (auto step = shortcut_->correct(corrections, options)) return latest_ = std::move(*step);
  form();
  return std::nullopt;
}

Result NormalRoute::correct(std::span<const double> g, std::span<double> e, const Options& options) {
  const Correction correction{g, e, options.default_tolerance};
  if (!by_shortcut({&correction, 1}, options)) latest_ = formed_->correct(g, e, options);
  return latest_;
}

Observability NormalRoute::certify(const Fit& fit) {
  if (is_certified_ || is_held_by_priors(*objective_)) return {};
  probes_.clear();
  HeadStart start;
  if (const auto interruption = find_head_start(fit, start)) return {*interruption};
  const std::int64_t iterations = latest_.iterations;
  constexpr Index least_watched_size = 5000;
  std::optional<Status> status =
      solve_probe(fit, objective_->unknowns() >= least_watched_size, std::move(start.first_probe));
  if (status != Status::converged && !(status && is_interruption(*status))) {
    const Observability found = diagnose(fit);
    if (found.status == Status::unobservable || is_interruption(found.status)) return found;
    if (!status) status = solve_probe(fit, false);
  }
  if (status == Status::converged) status = solve_second_probe(fit, std::move(start.second_probe));
  is_certified_ = status == Status::converged;
  if (is_certified_ && iterations <= fit.options().max_iterations.value_or(iterations))
    first_correction_ = {std::move(start.correction), iterations};
  return {*status};
}

std::optional<Status> NormalRoute::find_head_start(const Fit& fit, HeadStart& found) {
  if (!shortcut_) return std::nullopt;
  const Index n = objective_->unknowns();
  const std::array loads{probe_load(n, 0), probe_load(n, 1)};
  HeadStart start{Vector<double>(n), Vector<double>(n), Vector<double>(n)};
  const double aim = aim_of_head_start(*objective_, fit);
  const std::array corrections{Correction{loads[0], start.first_probe, resolved / safe_norm(loads[0]) / 2},
                               Correction{loads[1], start.second_probe, aim_of_second_probe(n)},
                               Correction{fit.gradient, start.correction, aim}};
  const auto step = by_shortcut(corrections, without_iteration_limit(fit.inner_options(aim)));
  if (step && is_interruption(step->status)) return step->status;
  if (step) found = std::move(start);
  return std::nullopt;
}

/// No y removes from p − Ay the part of p along a null vector, and that part is under `resolved` only with
/// about that probability. A is applied through H, so what forming it has lost shows too.
std::optional<Status> NormalRoute::solve_probe(const Fit& fit, bool is_watched, Vector<double> e) {
  const Index n = objective_->unknowns();
  const Vector<double> load = probe_load(n, 0);
  WideVector y{Vector<double>(n, 0.0)};
  Vector<double> residual = load;
  bool has_begun = false;
  for (double size = safe_norm(load); size > resolved;) {
    if (has_begun || e.empty()) {
      e.resize(n);
      Options options = without_iteration_limit(fit.inner_options(resolved / size / 2));
      LevellingWatch watch(size, fit.options());
      if (is_watched && whole_matrix() != nullptr) options.callback = std::ref(watch);
      const Result step = correct(residual, e, options);
      if (watch.has_levelled() && !step.success) return std::nullopt;
      if (!is_usable(step)) return step.status;
    }
    if (std::exchange(has_begun, true)) y.low.resize(n, 0.0);
    y.add(e);
    objective_->gradient({}, y, load, residual);
    const double before = std::exchange(size, safe_norm(residual));
    if (!(size <= resolved || size < before / 10)) return Status::stalled;
  }
  keep_probe(std::move(y.high), load);
  return Status::converged;
}

/// One estimate is a hundred times too low once in a hundred, and two are once in ten thousand.
Status NormalRoute::solve_second_probe(const Fit& fit, Vector<double> y) {
  const Index n = objective_->unknowns();
  const Vector<double> load = probe_load(n, 1);
  if (y.empty()) {
    y.resize(n);
    const Result step = correct(load, y, without_iteration_limit(fit.inner_options(aim_of_second_probe(n))));
    if (!is_usable(step)) return step.status;
  }
  keep_probe(std::move(y), load);
  return Status::converged;
}

void NormalRoute::keep_probe(Vector<double> y, std::span<const double> load) {
  // Where one weak direction v makes up y, this factor is 1 / |pᵀv|, and undoes the luck of the draw.
  const double factor = std::max(1.0, safe_norm(y) / inner(y, load));
  for (double& entry : y) entry *= factor;
  probes_.push_back(std::move(y));
}

Observability NormalRoute::diagnose(const Fit& fit) {
  if (!formed_) form();
  std::optional<Status> interruption;
  const Observability found = find_observability(
      *objective_,
      [&](std::span<const double> g, std::span<double> e) {
        const Result step = formed_->correct_in_range(g, e, without_iteration_limit(fit.inner_options(1e-7)));
        if (is_interruption(step.status)) interruption = step.status;
        return is_usable(step);
      },
      5);
  return interruption ? Observability{*interruption} : found;
}

/// The error is e = A⁻¹g. So yᵀg = pᵀe, whose square has the mean ‖e‖²: Cao and Petzold's adjoint estimate.
double NormalRoute::error_of(const Fit& fit) const {
  if (fit.worst_residual() == 0) return 0;
  double size = probes_.empty() ? safe_norm(fit.gradient) / objective_->least_prior() : 0;
  for (const Vector<double>& y : probes_) size = std::max(size, std::abs(inner(y, fit.gradient)));
  return std::min(1.0, objective_->relative(size, fit.x.high));
}

Status NormalRoute::refine(Fit& fit) {
  constexpr int most_rounds = 30;
  Vector<double> e(objective_->unknowns());
  const auto take = [&](std::span<const double> correction, std::int64_t iterations) {
    fit.result.iterations += iterations;
    fit.x.add(correction);
    fit.measure();
    fit.result.error = error_of(fit);
  };
  fit.result.error = error_of(fit);
  if (const Found first = std::exchange(first_correction_, {}); !first.e.empty() && !fit.passes())
    take(first.e, first.iterations);
  double margin = 0.5;
  // With a factorisation one more round costs little, and covers an estimate that was low by chance.
  bool may_polish = true;
  const auto polishes = [&] {
    return latest_.method == Method::junction_tree && fit.result.error > fit.allowed_error() / 1e4 &&
           std::exchange(may_polish, false);
  };
  for (int round = 1; !fit.passes() || polishes(); ++round) {
    if (const auto limit = fit.limit()) return *limit;
    const double residual = fit.worst_residual();
    const double error = fit.result.error;
    const double needed = fit.tolerance() / std::max(residual, error / 10);
    const double aim = std::clamp(margin * needed, deepest_correction, 0.1);
    const Result step = correct(fit.gradient, e, fit.inner_options(aim));
    take(e, step.iterations);
    if (!is_usable(step)) return step.status;

    // The error lags behind the residual, so after the first round the aim is lower than it seems to need.
    const bool gained = (residual > fit.tolerance() && fit.worst_residual() < residual / 2) ||
                        (error > fit.allowed_error() && fit.result.error < error / 2);
    margin = gained ? std::min(margin, 0.2) : margin / 1000;
    // A rough correction may be small only because it has not reached the weak directions.
    if (round < most_rounds && (gained || aim > deepest_correction)) continue;
    const bool is_floor = fit.relative(e) < 1e-14 && fit.result.error <= fit.options().floor_limit;
    return is_floor ? Status::rounding_floor : Status::stalled;
  }
  return Status::converged;
}

void NormalRoute::credit(Result& result) const {
  result.method = latest_.method;
  result.threads = latest_.threads;
  result.reason = latest_.reason;
}

std::string NormalRoute::summary() const { return formed_ ? formed_->summary() : shortcut_->summary(); }

}  // namespace gabp
