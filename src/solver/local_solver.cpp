// The choice between a local update and a full solve. Like the planner, it counts work and never seconds.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "gabp/local.hpp"
#include "gabp/solver.hpp"
#include "methods/local/spreader.hpp"
#include "methods/refinement.hpp"
#include "solver/costs.hpp"

namespace gabp {
namespace {

// The tolerance is shared out so that updates can go on for ever. A full solve leaves at most half of it, and
// an update leaves each row that it touches under local_share / √n of it. Those rows end evenly spread under
// that bound, so even when they are all the rows their norm is near local_share / √3.
constexpr double full_share = 0.5;
constexpr double local_share = 1.3;

/// The planner's units of work for an entry that a region visits, beside a full solve on one thread.
constexpr double region_entry_work = 5;
/// The most that a local attempt may cost beside a full solve. One that spreads stops far sooner.
constexpr double budget_share = 0.6;
/// A few microseconds, in entries visited.
constexpr double least_budget = 4500;
/// For each nonzero: measuring the ledger, and taking new values into a set-up.
constexpr double measuring_work = 4;
constexpr double new_values_work = 20;
/// A solve that started nearly at its answer says little about the next.
constexpr std::int64_t fewest_iterations = 5;
/// Further rounds start from the true residual, where rounding or the rim has left too much.
constexpr int rounds = 3;
/// While changes keep spreading, up to 2^this − 1 solves in a row go straight to the full solver.
constexpr int longest_rest = 4;

}  // namespace

class LocalSolver::State {
 public:
  State(Matrix a, std::span<const double> b, Options given, std::span<const double> guess)
      : system(a, b, guess),
        options(std::move(given)),
        solver_(std::move(a), options),
        ledger_(system),
        region_(system.a, ledger_),
        x_is_a_guess_(!guess.empty()) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() = default;

  Update solve() {
    const Stopwatch clock;
    validate(options);
    touched.clear();
    const bool tries = std::exchange(is_measured_, false) && options.stop == StopRule::residual;
    const std::optional<double> work = tries ? solve_locally() : std::nullopt;
    spreads_ = work ? 0 : spreads_ + int{tries};
    if (spreads_ == 1 && needs_levels_) spreads_ = 2;
    if (!work && tries) rest_ = (1 << std::min(spreads_ - 1, longest_rest)) - 1;
    Update update = work ? local_update(*work) : solve_fully();
    system.changed_rows.clear();
    update.solve_seconds = std::max(clock.seconds() - update.setup_seconds, 0.0);
    return update;
  }

  [[nodiscard]] std::string summary() const { return solver_.summary(); }

  ChangingSystem system;
  Options options;
  std::vector<Index> touched;

 private:
  [[nodiscard]] double nonzeros() const { return static_cast<double>(solver_.matrix().nonzeros()); }

  /// In entries visited.
  [[nodiscard]] double local_budget() const {
    const double passes = static_cast<double>(iterations_) * solver_.passes_per_iteration() + measuring_work +
                          (system.a.is_edited() ? new_values_work : 0);
    const double full_work = passes * nonzeros() + verification_work(csr_of(solver_.matrix()));
    const double budget = std::max(least_budget, budget_share * full_work / region_entry_work);
    return options.max_iterations
               ? std::min(budget, static_cast<double>(*options.max_iterations) * nonzeros())
               : budget;
  }

  /// Returns the work done if x is now verified.
  std::optional<double> solve_locally() {
    const double budget = local_budget();
    if (static_cast<double>(system.changed_rows.size()) > budget) return std::nullopt;
    system.settle_known_values();
    touched = system.changed_rows;
    ledger_.measure(touched);

    const double tolerance = options.aim();
    double share = local_share * tolerance / std::sqrt(system.a.size());
    double work = 0;
    for (int round = 0; round < rounds; ++round, share /= 4) {
      const Norms b = ledger_.b_norms();
      const Norms allowance{share * b.plain, share * b.scaled};
      const auto [settled, spent] = spreader_.spread(region_, touched, allowance, budget - work);
      work += spent;
      touched.assign(region_.variables().begin(), region_.variables().end());
      if (settled) {
        region_.add_to(system.x);
        ledger_.measure(touched);
      }
      if (ledger_.relative_residual().within(tolerance)) return work;
      if (!settled) break;
    }
    x_is_a_guess_ = ledger_.relative_residual().scaled < 1;  // Or else zero is the better start.
    return std::nullopt;
  }

  Update local_update(double work) {
    is_measured_ = true;
    const Norms residual = ledger_.relative_residual();
    return {{.success = true,
             .status = Status::converged,
             .method = region_.method(),
             .reason = "the changes stayed local",
             .iterations = static_cast<std::int64_t>(std::ceil(work / nonzeros())),
             .residual = residual.plain,
             .scaled_residual = residual.scaled},
            true,
            static_cast<Index>(touched.size())};
  }

  /// `earlier` is a failed try, whose work counts.
  Result solve_to(double share, const Result& earlier = {}) {
    Options& own = solver_.options() = options;
    own.default_tolerance *= share;
    if (own.tolerance) *own.tolerance *= share;
    if (own.max_iterations) *own.max_iterations -= std::min(*own.max_iterations, earlier.iterations);
    if (own.time_limit && earlier.solve_seconds < *own.time_limit) *own.time_limit -= earlier.solve_seconds;
    Result result =
        x_is_a_guess_ ? solver_.solve_from(system.b, system.x) : solver_.solve(system.b, system.x);
    result.iterations += earlier.iterations;
    result.setup_seconds += earlier.setup_seconds;
    return result;
  }

  /// Aims at `share` of the tolerance, and judges by the tolerance itself. The old x or the lower aim may be
  /// what stands in the way, so a failure is tried again without them.
  Result solve_surely(double share) {
    Result result = solve_to(share);
    if (result.status != Status::step_small &&
        Norms{result.residual, result.scaled_residual}.within(options.aim())) {
      result.success = true;
      result.status = Status::converged;
    }
    if (result.success || is_interruption(result.status) || (!x_is_a_guess_ && share == 1)) return result;
    x_is_a_guess_ = false;
    return solve_to(1, result);
  }

  Update solve_fully() {
    touched.clear();
    // Also behind if memory ran out in the last update.
    if (const Matrix& a = system.a.merge_edits(); &a.storage() != &solver_.matrix().storage())
      solver_.update(a);
    const bool prepares = rest_ == 0 && options.stop == StopRule::residual;
    rest_ = std::max(rest_ - 1, 0);
    const Result result = solve_surely(prepares ? full_share : 1);
    // What a failure leaves may be huge along a null vector, which no later solve would remove.
    x_is_a_guess_ = result.success || is_interruption(result.status);
    iterations_ = std::max(result.iterations, result.method == Method::junction_tree ? 1 : fewest_iterations);
    needs_levels_ = result.method == Method::gabp_multilevel;
    is_measured_ = prepares && result.status == Status::converged;
    if (is_measured_) ledger_.measure_all(result.threads);
    return {result, false, system.a.size()};
  }

  Solver<> solver_;
  ResidualLedger ledger_;
  Region region_;
  Spreader spreader_;
  bool x_is_a_guess_;
  bool is_measured_ = false;     ///< x was verified, and the ledger holds but for the changed rows.
  bool needs_levels_ = false;    ///< Errors are smooth, which counts as one attempt that has spread.
  std::int64_t iterations_ = 0;  ///< Expected of a full solve.
  int spreads_ = 0;              ///< Local attempts that have failed in a row.
  int rest_ = 0;                 ///< Full solves to come that prepare for no local attempt.
};

LocalSolver::LocalSolver(Matrix a, std::span<const double> b, Options options, std::span<const double> guess)
    : state_(std::make_unique<State>(std::move(a), b, std::move(options), guess)) {}
LocalSolver::LocalSolver(LocalSolver&& other) noexcept = default;
LocalSolver& LocalSolver::operator=(LocalSolver&& other) noexcept = default;
LocalSolver::~LocalSolver() = default;

void LocalSolver::apply(const Change& change) { state_->system.apply(change); }
Update LocalSolver::solve() { return state_->solve(); }
std::span<const double> LocalSolver::x() const { return state_->system.x; }
std::span<const double> LocalSolver::b() const { return state_->system.b; }
std::span<const Index> LocalSolver::touched() const { return state_->touched; }
Matrix LocalSolver::matrix() const { return state_->system.a.matrix(); }
Options& LocalSolver::options() { return state_->options; }
std::string LocalSolver::summary() const { return state_->summary(); }

}  // namespace gabp
