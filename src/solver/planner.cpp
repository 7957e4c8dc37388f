#include "solver/planner.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "solver/costs.hpp"

namespace gabp {
namespace {

/// Repeats that the caller did not announce count from here.
constexpr std::int64_t fewest_observed_repeats = 8;
/// A few milliseconds.
constexpr double trivial_work = 3e7;
/// Krylov methods pause and then speed up, so a pause predicts at most this many times the iterations so far.
constexpr double longest_prediction = 10;

}  // namespace

Planner::Planner(const Problem& problem, const Options& options)
    : courses_{&problem, options.method, options.device == Device::cpu},
      expected_solves_(options.expected_solves),
      decision_(courses_.first()),
      first_course_(decision_.course) {}

bool Planner::carry_over(const Problem& problem) {
  // Regions that were found for values long gone may no longer fit.
  const bool stale = latest_iterations_ > 5 + 2 * first_iterations_;
  const bool stays =
      !recover() && !stale && problem.resembles(*courses_.problem) && solves_ >= solves_to_repay_;
  courses_.problem = &problem;
  solves_with_last_ = std::exchange(solves_, 0);
  inherited_ = stays && decision_.course != first_course_ && courses_.asked == Method::automatic;
  if (!stays) forget();
  return stays;
}

void Planner::forget() {
  courses_.known_indefinite = false;
  blocks_considered_ = false;
  solves_to_repay_ = 0;
  solve_work_ = 0;
  first_iterations_ = latest_iterations_ = 0;
  decision_ = courses_.first();
  first_course_ = decision_.course;
}

/// With these values, counting the one at hand. Without other word, a loop is taken to be half done.
double Planner::solves_ahead() const {
  const std::int64_t observed = solves_ >= fewest_observed_repeats ? solves_ : 1;
  return static_cast<double>(std::max({expected_solves_ - solves_, solves_with_last_ - solves_, observed}));
}

bool Planner::factorising_beats(double work, double spent) const {
  if (this_solve_.factorising_is_futile) return false;
  const Problem& problem = *courses_.problem;
  const Csr a = problem.prepared();
  const Factorisation kind = courses_.exact().factorisation;
  const auto cost = [&] {
    const FactorSize size = problem.factor_size();
    return (kind == Factorisation::cholesky ? 1 : 3) *
           (factor_work(size) + solves_ahead() * exact_solve_work(a, size));
  };
  if (!problem.has_junction_tree()) {
    if (work < 1.5 * ordering_work(a)) return false;
    const FactorSize guess = problem.factor_size();
    const double ordering = ordering_work(a) * (needs_dissection(a, guess) ? dissection_orderings : 1);
    // The guess can be many times too large, so a run that has cost enough pays for the truth.
    const bool doubtful = 2 * spent > ordering && cost() > 4 * work && cost() < 30 * work &&
                          solves_ahead() * exact_solve_work(a, guess) < 2 * work;
    const bool affordable = spent >= 10 * dissection_orderings * ordering_work(a);
    if (work < ordering + cost() && !doubtful && !affordable) return false;
    const Stopwatch clock;
    problem.junction_tree();
    setup_seconds_ += clock.seconds();
  }
  return cost() < work && fits_in_memory(problem.factor_size(), kind);
}

bool Planner::recover() {
  if (!std::exchange(exhausted_, false)) return false;
  courses_.known_indefinite = false;
  return std::exchange(decision_, before_solve_).course != before_solve_.course;
}

bool Planner::before_solve() {
  this_solve_ = {};
  const bool recovered = recover();
  const bool repaid = repeats_repay();
  before_solve_ = decision_;
  return recovered || repaid;
}

bool Planner::repeats_repay() {
  if (courses_.asked != Method::automatic || decision_.course.method == Method::junction_tree ||
      solves_ahead() < 2 ||
      !factorising_beats(solves_ahead() * solve_work_, static_cast<double>(solves_) * solve_work_)) {
    return false;
  }
  solves_to_repay_ = std::max<std::int64_t>(
      2, static_cast<std::int64_t>(factor_work(courses_.problem->factor_size()) / solve_work_));
  decision_ = {courses_.exact(), "the repeated solves repay a factorisation"};
  return true;
}

void Planner::before_attempt(const Route::Traits& traits) {
  iteration_work_ = traits.exact ? 0 : traits.work;
  least_residual_ = least_unrefuted_ = std::numeric_limits<double>::infinity();
  checkpoints_ = {};
  proposal_.reset();
}

bool Planner::gives_up(std::int64_t iterations, double residual, double tolerance) {
  least_residual_ = std::min(least_residual_, residual);
  least_unrefuted_ = std::min(least_unrefuted_, residual);
  if (residual <= tolerance) {  // Yet the run goes on, so this low was false, and the rate is measured anew.
    least_unrefuted_ = std::numeric_limits<double>::infinity();
    checkpoints_ = {Checkpoint{}, {iterations, least_unrefuted_}};
  }
  spent_ = static_cast<double>(iterations) * iteration_work_;
  const bool due = iterations >= 2 + checkpoints_[1].iterations * 13 / 10;
  if (courses_.asked != Method::automatic || iteration_work_ == 0 || !due) return false;
  const Checkpoint past = checkpoints_[0];
  checkpoints_ = {checkpoints_[1], {iterations, least_unrefuted_}};
  if (past.iterations < 4) return false;

  const auto done = static_cast<double>(iterations);
  const double rate =
      std::log(past.residual / least_unrefuted_) / static_cast<double>(iterations - past.iterations);
  const double left = std::log(least_unrefuted_ / std::max(tolerance, 1e-14)) / rate;
  proposal_ = better_course(done, std::min(left, longest_prediction * done));
  return proposal_.has_value();
}

std::optional<Decision> Planner::better_course(double done, double left) {
  const double ahead = left + (solves_ahead() - 1) * (done + left);
  const double work = courses_.on_host ? iteration_work_ : on_gpu(iteration_work_);
  const double levels =
      multilevel_iterations * (1 + iteration_work_ / work) / 2;  // Half is set-up, on the host.
  const bool one_level = decision_.course.method == Method::gabp_cg && !decision_.course.blocks;
  if (one_level && courses_.levels_could_help() && left > levels) {
    return Decision{courses_.iterative(Method::gabp_multilevel), "one level converged too slowly"};
  }
  if (factorising_beats(ahead * work, done * work)) {
    return Decision{courses_.exact(), "the iteration was on course to cost more than a factorisation"};
  }
  if (one_level && ahead > block_iterations && !std::exchange(blocks_considered_, true)) {
    if (const auto blocks = courses_.blocks())
      return Decision{*blocks, "scalar messages converged too slowly, and the variables form blocks"};
  }
  return std::nullopt;
}

std::optional<Decision> Planner::next_factorisation(Status status) const {
  Course course = decision_.course;
  if (status == Status::too_large || course.factorisation == Factorisation::shifted_lu) return std::nullopt;
  const bool pivot = course.factorisation == Factorisation::cholesky && status != Status::inconsistent;
  course.factorisation = pivot ? Factorisation::lu : Factorisation::shifted_lu;
  return Decision{course, decision_.reason};
}

std::optional<Decision> Planner::fallback(const Task& task) {
  const Status status = task.result.status;
  Course course = decision_.course;
  if (std::exchange(course.single_precision, false)) return Decision{course, decision_.reason};
  const bool exact = course.method == Method::junction_tree;
  // A semidefinite matrix that fails so is singular to working precision, and no other method would mend
  // that.
  const bool seems_singular = status == Status::inconsistent || status == Status::not_definite ||
                              (exact && status != Status::too_large);
  if (seems_singular && courses_.problem->matrix().storage().is_semidefinite) return std::nullopt;
  if (const auto next = exact ? next_factorisation(status) : std::nullopt) return next;
  if (courses_.asked != Method::automatic) return std::nullopt;

  const auto minres = [&](std::string_view reason) {
    return this_solve_.minres_tried ? std::nullopt : std::optional(Decision{{Method::minres}, reason});
  };
  if (status == Status::too_large) return minres("a factorisation would not fit in memory");
  // The other methods stop a little above the least residual, which MINRES reaches.
  const bool nearly = std::min(least_residual_, task.result.residual) < 100 * task.tolerance();
  if (status == Status::inconsistent && nearly && !this_solve_.minres_tried) {
    this_solve_.factorising_is_futile = true;
    return minres("the matrix is singular, and b is at the edge of its range");
  }
  if (exact) return std::nullopt;
  if (status == Status::inconsistent) {
    if (!factorising_beats(std::max(10 * spent_, trivial_work), spent_)) return std::nullopt;
    return Decision{courses_.exact(), "the matrix seemed singular, which a factorisation can confirm"};
  }
  const auto after_breakdown = minres("conjugate gradients broke down, as on a matrix that is not definite");
  // CG steps through negative curvature there, and so stalls where it would have broken down.
  const bool may_be_indefinite = courses_.problem->prepared_facts().is_nearly_dominated();
  if ((status == Status::not_definite || may_be_indefinite) && after_breakdown) return after_breakdown;
  constexpr double any = std::numeric_limits<double>::infinity();
  if (factorising_beats(any, any)) return Decision{courses_.exact(), "the iteration stopped converging"};
  return after_breakdown;
}

bool Planner::after_failure(const Task& task) {
  const Result& result = task.result;
  this_solve_.minres_tried = this_solve_.minres_tried || decision_.course.method == Method::minres;
  this_solve_.factorising_is_futile =
      this_solve_.factorising_is_futile || decision_.course.method == Method::junction_tree;
  if (is_interruption(result.status)) return false;
  // A change of course that suited the old values may do worse on these than the first choice.
  if (std::exchange(inherited_, false)) {
    forget();
    this_solve_ = {.starts_afresh = true};
    return true;
  }
  this_solve_.starts_afresh = false;
  switch (result.status) {
    case Status::rounding_floor:
      // A high floor may be an inconsistent system, which only a factorisation can tell.
      if (std::max(result.residual, result.scaled_residual) <= task.options.floor_limit ||
          decision_.course.method == Method::junction_tree)
        return false;
      break;
    case Status::not_definite:
      courses_.known_indefinite = courses_.known_indefinite || !decision_.course.single_precision;
      break;
    default:
      break;
  }
  const std::optional<Decision> next = proposal_ ? proposal_ : fallback(task);
  if (next) decision_ = *next;
  exhausted_ = !next;
  return next.has_value();
}

void Planner::after_solve(std::int64_t iterations) {
  ++solves_;
  inherited_ = false;
  if (decision_.course.method == Method::gabp_multilevel) {
    latest_iterations_ = iterations;
    if (first_iterations_ == 0) first_iterations_ = iterations;
  }
  if (iteration_work_ > 0 && iterations > 0) {
    solve_work_ =
        static_cast<double>(iterations) * iteration_work_ + verification_work(courses_.problem->prepared());
    if (!courses_.on_host) solve_work_ *= on_gpu(iteration_work_) / iteration_work_;
  }
}

}  // namespace gabp
