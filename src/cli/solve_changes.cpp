#include "cli/solve_changes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/progress.hpp"
#include "io/changes.hpp"
#include "io/text.hpp"

namespace gabp::cli {
namespace {

StepReport solve_step(LocalSolver& solver, const io::ChangeStep& step, const std::string& file,
                      bool is_complex) {
  for (const auto& [change, line] : step.changes) {
    try {
      solver.apply(change);
    } catch (const InputError& error) {
      io::refuse_at(io::display_name(file), line, error.what());
    }
  }
  StepReport report{solver.solve(), step.line};
  const std::span<const double> x = solver.x();
  for (const Index i : step.shown) {
    report.shown.emplace_back(i + 1, is_complex ? std::complex(x[2 * i], x[2 * i + 1]) : x[i]);
  }
  return report;
}

}  // namespace

void solve_with_changes(const SolveArguments& arguments, Problem& problem, Columns& x, SolveReport& report) {
  if (problem.b.count != 1) {
    throw InputError(fmt::format("--changes follows one right-hand side, and b has {} columns; give one",
                                 problem.b.count));
  }
  const bool is_complex = problem.a.is_complex();
  std::vector<io::ChangeStep> steps = io::read_changes(arguments.changes, unknowns(problem.a), is_complex);
  steps.insert(steps.begin(), io::ChangeStep{});

  ProgressLine progress;
  Options options = arguments.options;
  options.expected_solves = arguments.expected_solves.value_or(1);
  options.callback = progress.callback();
  LocalSolver solver(problem.a, problem.b.values, options,
                     arguments.guess.empty() ? std::span<const double>() : x.values);
  double setup_seconds = 0;
  for (const io::ChangeStep& step : steps) {
    const Update& update =
        report.steps.emplace_back(solve_step(solver, step, arguments.changes, is_complex)).update;
    setup_seconds += update.setup_seconds;
    report.seconds += update.setup_seconds + update.solve_seconds;
  }
  report.columns.emplace_back(report.steps.back().update).setup_seconds = setup_seconds;
  if (arguments.verbose) report.details = solver.summary();

  problem.a = solver.matrix();
  problem.true_x.clear();
  std::ranges::copy(solver.b(), problem.b.values.begin());
  std::ranges::copy(solver.x(), x.values.begin());
}

}  // namespace gabp::cli
