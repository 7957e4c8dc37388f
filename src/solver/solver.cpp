#include "gabp/solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "methods/refinement.hpp"
#include "solver/planner.hpp"
#include "solver/problem.hpp"

namespace gabp {
namespace {

const Options& validated(const Options& options) {
  validate(options);
  return options;
}

bool overlap(std::span<const double> a, std::span<const double> b) {
  return std::less<>()(a.data(), b.data() + b.size()) && std::less<>()(b.data(), a.data() + a.size());
}

}  // namespace

class Solver<>::State {
 public:
  State(Matrix a, Options options, const Stopwatch& clock)
      : options_(std::move(options)),
        setup_options_(validated(options_)),
        problem_(std::make_shared<Problem>(std::move(a), options_)),
        planner_(*problem_, options_) {
    take_course();
    setup_seconds_ = clock.seconds();
  }

  State(const State& other)
      : options_(other.options_),
        setup_options_(other.setup_options_),
        problem_(other.problem_),
        planner_(other.planner_) {
    planner_.recover();
    take_course();
  }
  State& operator=(const State&) = delete;
  ~State() = default;

  Result solve(std::span<const double> b, std::span<double> x, bool from_zero) {
    const Stopwatch clock;
    validate(options_);
    check_sizes(b, x);
    if (overlap(b, x)) {
      b_copy_.assign(b.begin(), b.end());
      b = b_copy_;
    }
    Task task{b,        x,     from_zero, RightHandSideNorms(b, problem_->facts(), problem_->threads()),
              options_, clock, {}};
    task.x_is_zero = from_zero || task.norms.size.plain == 0;
    if (!task.x_is_zero && !std::ranges::all_of(x, [](double value) { return std::isfinite(value); })) {
      throw InputError("the starting guess holds a NaN or an infinity; it must be finite");
    }
    set_known_values(problem_->matrix(), task);

    const double earlier_setup = setup_seconds_;
    run(task);
    setup_seconds_ += planner_.take_setup_seconds();
    Result& result = task.result;
    result.method = traits_.method;
    result.threads = traits_.threads;
    result.reason = reason_;
    result.solve_seconds = clock.seconds() - (setup_seconds_ - earlier_setup);
    result.setup_seconds = std::exchange(setup_seconds_, 0);
    return std::move(result);
  }

  void precondition(std::span<const double> r, std::span<double> z) {
    check_sizes(r, z);
    if (planner_.recover()) drop_course();
    if (!iteration_) take_course();
    const RightHandSideNorms norms(r, problem_->facts());
    if (!refinement_->precondition(r, inverse_power_of_two(norms.size.plain / norms.unit.plain), *iteration_,
                                   z)) {
      throw InputError(fmt::format("{} gives no preconditioner for this matrix; use the method auto",
                                   name(traits_.method)));
    }
    if (transform().sign < 0) std::ranges::transform(z, z.begin(), std::negate<>());
  }

  void update(Matrix a) {
    const Stopwatch clock;
    const auto problem = std::make_shared<const Problem>(std::move(a), setup_options_, problem_.get());
    const bool same_pattern = problem->keeps_pattern();
    Planner planner = same_pattern ? planner_ : Planner(*problem, setup_options_);
    const bool stays = same_pattern && planner.carry_over(*problem);
    const auto route = problem->route(planner.decision().course, stays ? route_.get() : nullptr);
    drop_course();
    refinement_.reset();
    problem_ = problem;
    planner_ = planner;
    take_course();
    setup_seconds_ += clock.seconds();
  }

  Options& options() { return options_; }
  [[nodiscard]] const Matrix& matrix() const { return problem_->matrix(); }
  [[nodiscard]] std::vector<double> variances() const {
    return iteration_ ? iteration_->variances() : std::vector<double>();
  }

  [[nodiscard]] double passes_per_iteration() const {
    return traits_.work / static_cast<double>(std::max<std::int64_t>(matrix().nonzeros(), 1));
  }

  [[nodiscard]] std::string summary() const {
    const Transform& transform = this->transform();
    std::string text = fmt::format("{}, because {}\n", name(traits_.method), reason_);
    if (transform.sign < 0) text += "negated\n";
    if (!transform.scaling.empty()) text += "rescaled\n";
    if (transform.floating.count() > 0)
      text += fmt::format("singular components grounded: {}\n", transform.floating.count());
    return route_ ? text + route_->describe() : text;
  }

 private:
  [[nodiscard]] const Transform& transform() const {
    return problem_->transform_for(planner_.decision().course);
  }

  void check_sizes(std::span<const double> b, std::span<const double> x) const {
    const Index n = problem_->matrix().size();
    if (std::ssize(b) != n || std::ssize(x) != n) {
      throw InputError(
          fmt::format("the matrix has {} rows, but b has {} and x has {}", n, b.size(), x.size()));
    }
  }

  void drop_course() {
    iteration_.reset();
    route_.reset();
  }

  void take_course() {
    route_ = problem_->route(planner_.decision().course);
    traits_ = route_->traits();
    reason_ = traits_.method == planner_.decision().course.method
                  ? planner_.decision().reason
                  : "marginalising the variables of low degree left none";
    const TrueSystem& system = problem_->system(*traits_.backend);
    if (!refinement_ || &refinement_->system() != &system) refinement_.emplace(system);
    iteration_ =
        transformed_iteration(route_->iteration(), transform(), system.backend(), csr_of(problem_->matrix()));
  }

  void run(Task& task) {
    if (options_.max_iterations == 0) {
      if (!refinement_) take_course();
      return refinement_->conclude(task, Status::iteration_limit);
    }
    if (planner_.before_solve()) drop_course();
    const bool inconsistent = problem_->is_inconsistent(task.b, task.norms, task.tolerance());
    std::int64_t iterations_before = 0;
    while (true) {
      if (!iteration_) {
        const Stopwatch clock;
        take_course();
        setup_seconds_ += clock.seconds();
      }
      if (inconsistent) return refinement_->conclude(task, Status::inconsistent);
      iterations_before = task.result.iterations;
      planner_.before_attempt(traits_);
      refinement_->attempt(task, traits_, *iteration_, &planner_);
      if (task.result.success || !planner_.after_failure(task)) break;
      drop_course();
      if (task.out_of_time()) {
        task.result.status = Status::time_limit;
        break;
      }
      // x may be mostly a null vector.
      if (planner_.starts_afresh() || (traits_.exact && task.result.status == Status::inconsistent)) {
        task.x_is_zero = true;
        set_known_values(problem_->matrix(), task);
      }
    }
    planner_.after_solve(task.result.iterations - iterations_before);
  }

  Options options_;
  Options setup_options_;  ///< As they were at construction.
  std::shared_ptr<const Problem> problem_;
  Planner planner_;
  std::shared_ptr<const Route> route_;
  Route::Traits traits_;
  std::string_view reason_;
  std::unique_ptr<Iteration> iteration_;
  std::optional<Refinement> refinement_;
  Vector<double> b_copy_;
  double setup_seconds_ = 0;
};

Solver<>::Solver(Matrix a, Options options)
    : state_(std::make_unique<State>(std::move(a), std::move(options), Stopwatch())) {}
Solver<>::Solver(std::unique_ptr<State> state) : state_(std::move(state)) {}
Solver<>::Solver(Solver&& other) noexcept = default;
Solver<>& Solver<>::operator=(Solver&& other) noexcept = default;
Solver<>::~Solver() = default;

Result Solver<>::solve(std::span<const double> b, std::span<double> x) { return state_->solve(b, x, true); }
Result Solver<>::solve_from(std::span<const double> b, std::span<double> x) {
  return state_->solve(b, x, false);
}
void Solver<>::precondition(std::span<const double> r, std::span<double> z) { state_->precondition(r, z); }
void Solver<>::update(Matrix a) { state_->update(std::move(a)); }
Solver<> Solver<>::share() const { return Solver(std::make_unique<State>(*state_)); }
Options& Solver<>::options() { return state_->options(); }
const Matrix& Solver<>::matrix() const { return state_->matrix(); }
std::vector<double> Solver<>::variances() const { return state_->variances(); }
double Solver<>::passes_per_iteration() const { return state_->passes_per_iteration(); }
std::string Solver<>::summary() const { return state_->summary(); }

Result solve(const Matrix& a, std::span<const double> b, std::span<double> x, const Options& options) {
  return Solver(a, options).solve(b, x);
}

}  // namespace gabp
