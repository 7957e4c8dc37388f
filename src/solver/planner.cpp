#include "solver/planner.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>

#include "methods/blocks.hpp"
#include "sparse/shape.hpp"
#include "sparse/tune.hpp"

namespace gabp {
namespace {

// Costs in matrix entries swept, fitted to CHOLMOD beside the message pass.

double ordering_work(const Csr& a) { return 600.0 * a.size + 20.0 * a.entries(); }
double factor_work(const FactorSize& size) {
  return 25 * size.entries + size.flops / factor_flops_per_entry();
}
double exact_solve_work(const Csr& a, const FactorSize& size) { return 4 * size.entries + 40.0 * a.size; }

/// The host's work in the time that a GPU takes over `work`. Launches keep it from gaining on small matrices.
double on_gpu(double work) { return std::min(work, 1e5 + work / 40); }

/// A hierarchy's set-up and one solve, in iterations of gabp-cg.
constexpr double multilevel_iterations = 130;
constexpr Index smallest_for_levels = 4000;
/// Forming blocks and starting again repays itself when this many iterations lie ahead.
constexpr double block_iterations = 150;
/// Repeats that the caller did not announce count from here.
constexpr std::int64_t fewest_observed_repeats = 8;

/// Whether smooth errors are locally constant, which the regions assume.
bool suits_regions(const Facts& facts) {
  return facts.repulsive_share < tune("REPULSIVE", 0.3) * facts.size &&
         facts.overdrawn_rows < 0.2 * facts.size;
}

}  // namespace

Planner::Planner(const Problem& problem, const Options& options)
    : problem_(&problem),
      asked_(options.method),
      on_host_(options.device == Device::cpu),
      expected_solves_(options.expected_solves),
      decision_(first_decision()) {}

Course Planner::iterative_course(Method method) const {
  const Facts& facts = problem_->prepared_facts();
  // Float halves the bytes, which matters beyond the caches; its range must hold the squares of the rows'
  // sizes.
  const bool large = problem_->prepared().nonzeros() >
                     (long)tune("SINGLE", facts.undominated_rows == 0 ? 300'000 : 1'500'000);
  return {.method = method,
          .single_precision = large && facts.largest_row < 1e20 * facts.smallest_row,
          .marginalise = asked_ != Method::automatic || !on_host_ ||
                                 facts.low_degree_rows <= tune("LOW", 0.25) * facts.size
                             ? 0
                         : method == Method::gabp_cg ? 2
                                                     : 3};
}

std::optional<Course> Planner::block_course() const {
  if (!on_host_ || problem_->prepared_facts().couplings() != Couplings::mixed || !has_strong_blocks(problem_->prepared()))
    return std::nullopt;
  return Course{.method = Method::gabp_cg,
                .single_precision = iterative_course(Method::gabp_cg).single_precision,
                .blocks = true};
}

Course Planner::exact_course() const {
  const bool definite = problem_->facts().diagonal_sign() != 0 && !known_indefinite_;
  return {.method = Method::junction_tree,
          .factorisation = definite ? Factorisation::cholesky : Factorisation::lu};
}

Decision Planner::first_decision() const {
  constexpr std::string_view named = "it was asked for";
  switch (asked_) {
    case Method::automatic:
      return first_automatic_decision();
    case Method::gabp_cg:
      return {block_course().value_or(iterative_course(asked_)), named};
    case Method::gabp_multilevel:
      return {iterative_course(asked_), named};
    case Method::junction_tree:
      if (!on_host_)
        throw InputError("junction-tree runs only on the cpu device; use that, or the method auto");
      return {exact_course(), named};
    default:
      return {{asked_}, named};
  }
}

Decision Planner::first_automatic_decision() const {
  const Facts& facts = problem_->prepared_facts();
  if (facts.diagonal_sign() == 0)
    return {{Method::minres}, "the diagonal has zeros or both signs, so the matrix is not definite"};
  const Course one_level = iterative_course(Method::gabp_cg);
  if (const auto band = full_band_size(problem_->prepared());
      band && on_host_ && facts.size >= smallest_for_levels && facts.weakly_held_rows > facts.size / 10) {
    if (band->entries > 3.0 * facts.size)
      return {exact_course(), "the matrix is a full band, which factorises with little fill"};
    return {{.method = Method::gabp_cg, .marginalise = 3},
            "the matrix is a narrow band, which marginalises from its ends"};
  }
  if (!suits_regions(facts)) return {one_level, "the couplings have mixed signs, so regions would not help"};
  if (facts.weakly_held_rows < 0.1 * facts.size)
    return {one_level, "the diagonal is strong, so one level is enough"};
  if (facts.size < smallest_for_levels) return {one_level, "the matrix is too small to repay more levels"};
  if (looks_like_expander(problem_->prepared()))
    return {one_level, "all variables are a few edges apart, so one level is enough"};
  return {iterative_course(Method::gabp_multilevel),
          "the diagonal is weak and the graph is wide, so errors are smooth"};
}

bool Planner::carry_over(const Problem& problem) {
  const bool stays = problem.resembles(*problem_) && solves_ >= solves_to_repay_;
  problem_ = &problem;
  solves_with_last_ = std::exchange(solves_, 0);
  if (stays) return true;
  known_indefinite_ = false;
  blocks_considered_ = false;
  solves_to_repay_ = 0;
  solve_work_ = 0;
  decision_ = first_decision();
  return false;
}

/// With these values, counting the one at hand. Without other word, a loop is taken to be half done.
double Planner::solves_ahead() const {
  const std::int64_t observed = solves_ >= fewest_observed_repeats ? solves_ : 1;
  return static_cast<double>(std::max({expected_solves_ - solves_, solves_with_last_ - solves_, observed}));
}

bool Planner::factorising_beats(double work, double spent) const {
  const Csr a = problem_->prepared();
  const double lu = exact_course().factorisation == Factorisation::cholesky ? 1 : 3;
  const auto cost = [&] {
    const FactorSize size = problem_->factor_size();
    return lu * (factor_work(size) + solves_ahead() * exact_solve_work(a, size));
  };
  if (!problem_->has_junction_tree()) {
    const double ordering = ordering_work(a);
    if (work < 1.5 * ordering) return false;
    if (tune("TRACE", 0) > 0)
      std::printf("  guess entries %g flops %g; ordering %g cost %g work %g spent %g\n",
                  problem_->factor_size().entries, problem_->factor_size().flops, ordering, cost(), work,
                  spent);
    // The guess can be many times too large, so a long run pays for the truth.
    const bool doubtful = 2 * spent > ordering && work > 2 * ordering && cost() < 30 * work;
    if (work < ordering + cost() && !doubtful && spent < 10 * ordering) return false;
    problem_->junction_tree();
    if (tune("TRACE", 0) > 0)
      std::printf("  exact entries %g flops %g cost %g\n", problem_->factor_size().entries,
                  problem_->factor_size().flops, cost());
  }
  return cost() < work && fits_in_memory(problem_->factor_size(), exact_course().factorisation);
}

bool Planner::before_solve() {
  if (asked_ != Method::automatic || decision_.course.method == Method::junction_tree || solves_ahead() < 2 ||
      !factorising_beats(solves_ahead() * solve_work_, static_cast<double>(solves_) * solve_work_)) {
    return false;
  }
  solves_to_repay_ = std::max<std::int64_t>(
      2, static_cast<std::int64_t>(factor_work(problem_->factor_size()) / solve_work_));
  decision_ = {exact_course(), "the repeated solves repay a factorisation"};
  return true;
}

void Planner::before_attempt(const Route::Traits& traits) {
  iteration_work_ = traits.exact ? 0 : traits.work;
  least_residual_ = std::numeric_limits<double>::infinity();
  checkpoints_ = {};
  proposal_.reset();
}

bool Planner::gives_up(std::int64_t iterations, double residual, double tolerance) {
  least_residual_ = std::min(least_residual_, residual);
  if (asked_ != Method::automatic || iteration_work_ == 0 ||
      iterations < 2 + checkpoints_[1].iterations * 13 / 10)
    return false;
  const Checkpoint past =
      std::exchange(checkpoints_[0], std::exchange(checkpoints_[1], {iterations, least_residual_}));
  if (past.iterations == 0) return false;

  // The recent rate predicts the rest. Krylov methods pause and then speed up, so a pause counts for only so
  // much.
  const auto done = static_cast<double>(iterations);
  const double rate =
      std::log(past.residual / least_residual_) / static_cast<double>(iterations - past.iterations);
  const double left =
      std::min(std::log(least_residual_ / std::max(tolerance, 1e-14)) / rate, tune("PAUSE", 12) * done);
  const double ahead = left + (solves_ahead() - 1) * (done + left);
  if (tune("TRACE", 0) > 0) std::printf("it %ld res %g left %g\n", iterations, least_residual_, left);
  const Facts& facts = problem_->prepared_facts();
  const double speed = on_host_ ? 1 : iteration_work_ / on_gpu(iteration_work_);
  const double price = multilevel_iterations * (1 + speed) / 2;  // Half of it is set-up, on the host.
  const bool one_level = decision_.course.method == Method::gabp_cg && !decision_.course.blocks;
  if (one_level && suits_regions(facts) && facts.size >= smallest_for_levels && left > price && done > 15) {
    proposal_ = {iterative_course(Method::gabp_multilevel), "one level converged too slowly"};
  } else if (factorising_beats(ahead * iteration_work_ / speed, done * iteration_work_ / speed)) {
    proposal_ = {exact_course(), "the iteration was on course to cost more than a factorisation"};
  } else if (one_level && ahead > block_iterations && !std::exchange(blocks_considered_, true)) {
    if (const auto blocks = block_course())
      proposal_ = {*blocks, "scalar messages converged too slowly, and the variables form blocks"};
  }
  return proposal_.has_value();
}

std::optional<Decision> Planner::fallback(Status status) const {
  Course course = decision_.course;
  if (course.single_precision) {
    course.single_precision = false;
    return Decision{course, decision_.reason};
  }
  if (course.method == Method::junction_tree) {
    if (status == Status::too_large || course.factorisation == Factorisation::shifted_lu) return std::nullopt;
    course.factorisation =
        course.factorisation == Factorisation::cholesky ? Factorisation::lu : Factorisation::shifted_lu;
    return Decision{course, decision_.reason};
  }
  if (asked_ != Method::automatic) return std::nullopt;
  const Decision minres{{Method::minres},
                        "conjugate gradients broke down, as on a matrix that is not definite"};
  if (course.method != Method::minres && status == Status::not_definite) return minres;
  constexpr double any = std::numeric_limits<double>::infinity();
  if (factorising_beats(any, any)) return Decision{exact_course(), "the iteration stopped converging"};
  return course.method != Method::minres ? std::optional(minres) : std::nullopt;
}

bool Planner::after_failure(const Result& result, double floor_limit) {
  switch (result.status) {
    case Status::step_small:
    case Status::iteration_limit:
    case Status::time_limit:
    case Status::stopped:
      return false;
    case Status::rounding_floor:
      // A high floor may be an inconsistent system, which only a factorisation can tell.
      if (std::max(result.residual, result.scaled_residual) <= floor_limit ||
          decision_.course.method == Method::junction_tree)
        return false;
      break;
    case Status::not_definite:
      known_indefinite_ = known_indefinite_ || !decision_.course.single_precision;
      break;
    default:
      break;
  }
  const std::optional<Decision> next = proposal_ ? proposal_ : fallback(result.status);
  if (next) decision_ = *next;
  return next.has_value();
}

void Planner::after_solve(std::int64_t iterations) {
  constexpr double verification_per_entry = 6;
  ++solves_;
  if (iteration_work_ > 0 && iterations > 0) {
    solve_work_ = static_cast<double>(iterations) * iteration_work_ +
                  verification_per_entry * static_cast<double>(problem_->prepared().nonzeros());
    if (!on_host_) solve_work_ *= on_gpu(iteration_work_) / iteration_work_;
  }
}

}  // namespace gabp
