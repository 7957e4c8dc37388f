// The forecasts for the message schedules. A verdict comes from the first of these that applies:
// walk-summability; the conditions of Su and Wu (2015), where the precisions settle with no change of sign;
// and a trial run, because with negative precisions a schedule can converge where those conditions fail.
#include <algorithm>
#include <cmath>

#include "analysis/convergence/forecast.hpp"
#include "analysis/convergence/message_operator.hpp"
#include "analysis/convergence/trial.hpp"
#include "methods/stationary/damping.hpp"
#include "methods/stationary/stationary.hpp"
#include "sparse/noise.hpp"

namespace gabp {
namespace {

/// In matrix entries swept.
constexpr double precision_work = 1.5e8;
constexpr double trial_work = 1e9;
/// While the precisions wander, so does the residual, and a longer run may reach the tolerance by luck.
constexpr std::int64_t longest_restless_trial = 2000;

constexpr std::string_view no_fixed_point = "the precisions have no fixed point";
constexpr std::string_view lucky_trial =
    "a trial run converged, but perhaps by luck: the precisions never settle";

class ScheduleForecaster {
 public:
  ScheduleForecaster(const Subject& subject, Check& check)
      : subject_(subject), check_(check), a_(csr_of(subject.matrix)), core_(a_) {}

  void run() {
    find_radii();
    for (Forecast* forecast : {&check_.sync, &check_.serial}) {
      if (!conclude_by_walks(*forecast, check_) && !(is_monotone() && conclude_by_radius(*forecast))) {
        conclude_by_trial(*forecast);
      }
    }
    conclude_damped();
    conclude_asynchronous();
    for (Forecast* forecast : {&check_.sync, &check_.damped, &check_.serial}) predict_sweeps(*forecast);
  }

 private:
  /// The precisions then reach the same fixed point in every order.
  [[nodiscard]] bool is_monotone() const { return check_.precisions == PrecisionOutcome::settle; }

  void find_radii() {
    const PrecisionFixedPoint precisions(a_, precision_work);
    check_.precisions = precisions.outcome();
    const Search search = search_allowed(core_.entries, !check_.walk_summable);
    const bool settled = is_monotone() || check_.precisions == PrecisionOutcome::settle_with_signs;
    if ((settled || core_.entries == 0) && can_find_eigenvalues(core_.entries, search)) {
      compute_radii(precisions, search);
    }
    if (!check_.walk_summable) return;
    check_.precisions = has_one_sign(a_) ? PrecisionOutcome::settle : PrecisionOutcome::settle_with_signs;
    estimate_radii(precisions);
  }

  void compute_radii(const PrecisionFixedPoint& precisions, const Search& search) {
    MessageOperator g(a_, core_, precisions);
    const OuterEigenvalues undamped = outer_eigenvalues(g.synchronous(0), search);
    if (!undamped.has_largest) return;
    set_radius(check_.sync, undamped);
    set_radius(check_.serial, outer_eigenvalues(g.serial(), search));
    if (subject_.attractive && check_.walk_summable) return;  // The leading eigenvalue is positive.

    const DampedSpectrum spectrum = damped_spectrum(g, undamped, search.halved());
    defies_damping_ =
        std::ranges::any_of(spectrum.values, [](auto value) { return value.real() > 1 + radius_margin; });
    const double least = least_damping(spectrum.values);
    if (least >= 1) return;
    check_.damping = {least, best_damping(spectrum.values)};
    set_rough_radius(check_.damped, damped_radius(spectrum.values, check_.damping->best),
                     spectrum.decides_best ? Accuracy::computed : Accuracy::estimate);
  }

  /// For a walk-summable matrix, where ρ(G) ≤ ρ(|G|) ≤ ρ(|R|), with the first two equal if it is attractive.
  void estimate_radii(const PrecisionFixedPoint& precisions) {
    const WalkAnalysis& walks = subject_.walks;
    const Accuracy accuracy = subject_.attractive ? Accuracy::estimate : Accuracy::bound;
    if (!check_.sync.radius) {
      const bool can_refine = has_one_sign(a_) && !walks.vector.empty();
      const double mu = walks.radius.lower;
      set_rough_radius(check_.sync, can_refine ? precisions.estimate_radius(walks.vector, mu) : mu, accuracy);
    }
    set_rough_radius(check_.serial, std::pow(*check_.sync.radius, 2), accuracy);
    if (check_.damping) return;
    check_.damping = {0, 0};
    set_rough_radius(check_.damped, *check_.sync.radius, check_.sync.accuracy);
  }

  [[nodiscard]] Trial try_schedule(const Options& options, double work) const {
    Vector<double> b = uniform_noise(a_.size, 0);
    for (Index i = 0; i < a_.size; ++i) b[i] *= std::sqrt(std::abs(a_.diagonal[i]));
    for (const Entry& entry : subject_.matrix.known_value_entries()) b[entry.column] = 0;
    Vector<double> x(a_.size);
    return run_trial(subject_.matrix, *stationary_route(a_, options, {.threads = subject_.options.threads}),
                     b, x, options.default_tolerance, work);
  }

  void conclude_by_trial(Forecast& forecast) const {
    Options options{.method = forecast.method};
    if (check_.damping) options.damping = check_.damping->best;
    const Trial trial = try_schedule(options, trial_work);
    const Status status = trial.result.status;
    const bool restless = check_.precisions == PrecisionOutcome::never_settle;
    // Su and Wu's theorem stands in for the rest of a run that has got nowhere.
    const bool hopeless = !trial.cut_short || (check_.definite != false && trial.last_residual > 0.1);
    if (trial.result.success && restless && trial.result.iterations > longest_restless_trial) {
      conclude(forecast, Verdict::undecided, lucky_trial);
    } else if (trial.result.success) {
      conclude(forecast, Verdict::converges, "a trial run converged");
      forecast.sweeps =
          std::llround(static_cast<double>(trial.result.iterations) * std::log(subject_.options.tolerance) /
                       std::log(Options{}.default_tolerance));
    } else if (status == Status::zero_pivot) {
      conclude(forecast, Verdict::diverges, "a precision becomes zero");
    } else if (restless && hopeless) {
      conclude(forecast, Verdict::diverges, no_fixed_point);
    } else if (status == Status::diverged) {
      conclude(forecast, Verdict::diverges, "a trial run grew without bound");
    } else {
      conclude(forecast, Verdict::undecided, "no condition settles it, and neither did a trial run");
    }
  }

  void conclude_damped() {
    Forecast& damped = check_.damped;
    if (conclude_by_walks(damped, check_)) return;
    if (check_.sync.verdict == Verdict::converges && !check_.damping) {
      check_.damping = {0, 0};
      damped = check_.sync;
      damped.method = Method::gabp_damped;
    } else if (defies_damping_) {
      conclude(damped, Verdict::diverges, "the message operator has an eigenvalue whose real part is over 1");
    } else if (check_.sync.verdict == Verdict::diverges &&
               check_.precisions == PrecisionOutcome::never_settle) {
      conclude_damped_without_fixed_point();
    } else if (!(is_monotone() && conclude_by_radius(damped))) {
      conclude_by_trial(damped);
      if (damped.verdict == Verdict::diverges && check_.precisions != PrecisionOutcome::singular) {
        conclude(damped, Verdict::undecided, "a trial run failed, but another damping might not");
      }
    }
  }

  /// Damping does not reach the precisions. Yet on a few small graphs it lets the means settle without them.
  void conclude_damped_without_fixed_point() {
    const auto solves = [this](double damping) {
      return try_schedule({.method = Method::gabp_damped, .damping = damping}, trial_work / 200)
          .result.success;
    };
    if (solves(0.25) || solves(0.5)) {
      conclude(check_.damped, Verdict::undecided, lucky_trial);
    } else {
      conclude(check_.damped, Verdict::diverges, no_fixed_point);
    }
  }

  void conclude_asynchronous() {
    Forecast& async = check_.async;
    if (conclude_by_walks(async, check_)) return;
    if (check_.structure.forest && is_monotone()) {
      conclude(async, Verdict::converges, "the graph is a forest, and no precision becomes zero");
    } else if (check_.sync.verdict == Verdict::diverges) {
      conclude(async, Verdict::undecided, "the synchronous order diverges, but the threads' order might not");
    } else {
      conclude(async, Verdict::undecided, "walk-summability, which would be sufficient, is not shown");
    }
  }

  /// The radius says nothing of the sweeps that messages need to cross the trees.
  void predict_sweeps(Forecast& forecast) const {
    if (forecast.verdict != Verdict::converges || forecast.sweeps || !(forecast.radius.value_or(1) < 1))
      return;
    const double tolerance = subject_.options.tolerance;
    const double walks = subject_.walks.radius.lower;
    const std::int64_t crossing = std::int64_t{core_.rounds} * 2;
    forecast.sweeps = std::max(sweeps_for(*forecast.radius, tolerance),
                               walks < 1 ? std::min(crossing, sweeps_for(walks, tolerance)) : crossing);
  }

  const Subject& subject_;
  Check& check_;
  Csr a_;
  TwoCore core_;
  bool defies_damping_ = false;
};

}  // namespace

void forecast_schedules(const Subject& subject, Check& check) { ScheduleForecaster(subject, check).run(); }

}  // namespace gabp
