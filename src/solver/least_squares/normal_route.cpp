#include "solver/least_squares/normal_route.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "methods/least_squares/dense_rows.hpp"
#include "sparse/noise.hpp"
#include "sparse/vectors.hpp"

namespace gabp {
namespace {

/// No inner solve aims lower; a further round is cheaper than its fight with rounding.
constexpr double deepest_correction = 1e-11;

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

/// Ends a solve whose residual levels off at the size of one direction's share of the probe, as it does if
/// that direction is null. Left alone, the solver would turn to ever costlier methods.
class LevellingWatch {
 public:
  LevellingWatch(double load_size, const Options& callers) : load_size_(load_size), callers_(&callers) {}

  bool operator()(const Progress& progress) {
    constexpr double largest_share = 10;
    const double size = progress.residual * load_size_;
    if (size < level_ / 2) {
      level_ = size;
      level_since_ = progress.iteration;
    }
    has_levelled_ = level_ < largest_share && progress.iteration > 4 + level_since_ * 5 / 4;
    return !has_levelled_ && (!callers_->callback || callers_->callback(progress));
  }

  [[nodiscard]] bool has_levelled() const { return has_levelled_; }

 private:
  double load_size_;
  const Options* callers_;
  double level_ = std::numeric_limits<double>::infinity();
  std::int64_t level_since_ = 0;
  bool has_levelled_ = false;
};

Options for_setup(const Objective& objective, Options options) {
  if (!is_held_by_priors(objective))
    options.expected_solves = std::max<std::int64_t>(options.expected_solves, 2);
  return options;
}

}  // namespace

NormalRoute::NormalRoute(const Objective& objective, const Options& options)
    : objective_(&objective),
      dense_(find_dense_rows(objective.rows())),
      solver_(matrix_of(dense_.empty() ? normal_matrix(objective.rows(), options.threads)
                                       : sparse_part(objective.rows(), dense_, options.threads)),
              for_setup(objective, options)),
      latest_{.method = options.method == Method::automatic ? Method::gabp_cg : options.method} {}

Result NormalRoute::correct(std::span<const double> g, std::span<double> e, const Options& options) {
  solver_.options() = options;
  if (dense_.empty()) return latest_ = solver_.solve(g, e);
  if (!deflated_) {
    // A solve lets the solver settle on a method that suits the sparse part, and so on a preconditioner.
    const Vector<double> noise = uniform_noise(objective_->unknowns(), 0);
    Vector<double> b(noise.size());
    solver_.matrix().multiply(noise, b);
    solver_.options() = without_iteration_limit(options);
    solver_.options().default_tolerance = 1e-6;
    latest_ = solver_.solve(b, e);
    if (!latest_.success) return latest_;
    deflated_.emplace(objective_->rows(), dense_, [this](auto r, auto z) { solver_.precondition(r, z); });
  }
  return deflated_->solve(g, e, options);
}

Observability NormalRoute::certify(const Fit& fit) {
  if (is_certified_ || is_held_by_priors(*objective_)) return {};
  probes_.clear();
  constexpr Index least_watched_size = 5000;
  std::optional<Status> status = solve_probe(fit, objective_->unknowns() >= least_watched_size);
  if (status != Status::converged && !(status && is_interruption(*status))) {
    const Observability found = diagnose(fit);
    if (found.status == Status::unobservable || is_interruption(found.status)) return found;
    if (!status) status = solve_probe(fit, false);
  }
  if (status == Status::converged) status = solve_second_probe(fit);
  is_certified_ = status == Status::converged;
  return {*status};
}

/// No y removes from p − Ay the part of p along a null vector, and that part is under `resolved` only with
/// about that probability. A is applied through H, so what forming it has lost shows too.
std::optional<Status> NormalRoute::solve_probe(const Fit& fit, bool is_watched) {
  constexpr double resolved = 1e-4;
  const Index n = objective_->unknowns();
  const Vector<double> load = probe_load(n, 0);
  WideVector y{Vector<double>(n, 0.0)};
  Vector<double> residual = load;
  Vector<double> e(n);
  bool has_begun = false;
  for (double size = safe_norm(load); size > resolved;) {
    Options options = without_iteration_limit(fit.inner_options(resolved / size / 2));
    LevellingWatch watch(size, fit.options());
    if (is_watched && dense_.empty()) options.callback = std::ref(watch);
    const Result step = correct(residual, e, options);
    if (watch.has_levelled() && !step.success) return std::nullopt;
    if (!is_usable(step)) return step.status;
    if (std::exchange(has_begun, true)) y.low.resize(n, 0.0);
    y.add(e);
    objective_->gradient({}, y, load, residual);
    const double before = std::exchange(size, safe_norm(residual));
    if (!(size <= resolved || size < before / 10)) return Status::stalled;
  }
  keep_probe(std::move(y.high), load);
  return Status::converged;
}

/// One estimate is a hundred times too low once in a hundred, and two are once in ten thousand. The first
/// probe has the weakest directions, so on a large model the second may be rough.
Status NormalRoute::solve_second_probe(const Fit& fit) {
  Vector<double> load = probe_load(objective_->unknowns(), 1);
  Vector<double> y(load.size());
  const double aim = std::clamp(1e-7 * objective_->unknowns(), 1e-6, 1e-2);
  const Result step = correct(load, y, without_iteration_limit(fit.inner_options(aim)));
  if (!is_usable(step)) return step.status;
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
  std::optional<Status> interruption;
  const Observability found = find_observability(
      *objective_,
      [&](std::span<const double> g, std::span<double> e) {
        const Result step = correct(g, e, without_iteration_limit(fit.inner_options(1e-7)));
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
  fit.result.error = error_of(fit);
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
    fit.result.iterations += step.iterations;
    fit.x.add(e);
    fit.measure();
    fit.result.error = error_of(fit);
    if (!is_usable(step)) return step.status;

    // The error lags behind the residual, so after the first round the aim is lower than it seems to need.
    const bool gained = (residual > fit.tolerance() && fit.worst_residual() < residual / 2) ||
                        (error > fit.allowed_error() && fit.result.error < error / 2);
    margin = gained ? std::min(margin, 0.2) : margin / 1000;
    if (gained && round < most_rounds) continue;
    if (fit.relative(e) < 1e-14 && fit.result.error <= fit.options().floor_limit)
      return Status::rounding_floor;
    if (aim == deepest_correction || round >= most_rounds) return Status::stalled;
  }
  return Status::converged;
}

void NormalRoute::credit(Result& result) const {
  result.method = latest_.method;
  result.threads = latest_.threads;
  result.reason = dense_.empty() ? latest_.reason : "dense rows are kept out of the normal equations";
}

std::string NormalRoute::summary() const {
  const std::string apart = dense_.empty() ? "" : fmt::format(", without {} dense rows", dense_.size());
  return fmt::format("normal equations with {} nonzeros{}\n{}", solver_.matrix().nonzeros(), apart,
                     solver_.summary());
}

}  // namespace gabp
