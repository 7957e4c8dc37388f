// gabp solve
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "cli/advice.hpp"
#include "cli/commands.hpp"
#include "cli/least_squares.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/solve_changes.hpp"
#include "cli/solve_extras.hpp"
#include "cli/solve_report.hpp"
#include "gabp/solver.hpp"
#include "io/input_stream.hpp"
#include "io/output_file.hpp"
#include "sparse/stopwatch.hpp"
#include "study/runner/judge.hpp"

namespace gabp::cli {
namespace {

void note_unused_parameters(const Options& options) {
  const auto check = [&](const std::optional<double>& value, std::string_view flag, Method user) {
    if (value && options.method != user) note(fmt::format("{} acts only with --method {}", flag, name(user)));
  };
  check(options.damping, "--damping", Method::gabp_damped);
  check(options.relaxation, "--omega", Method::sor);
  check(options.reweighting, "--reweighting", Method::gabp_reweighted);
  check(options.loading, "--loading", Method::gabp_loaded);
}

/// Everything that can be refused before a file is read.
void check(const SolveArguments& arguments) {
  validate(arguments.options);
  const Method method = arguments.options.method;
  if (!arguments.variances.empty() && (method < Method::gabp_sync || method > Method::gabp_tree)) {
    throw InputError(
        "--variances needs a message schedule, such as --method gabp-serial, and cycles bias them; "
        "for accurate variances, run gabp marginals");
  }
  if (!arguments.changes.empty() && !(arguments.variances.empty() && arguments.plot.empty())) {
    throw InputError("--variances and --plot describe a single solve; leave them out with --changes");
  }
  std::vector<std::string> files = arguments.input.files();
  files.push_back(arguments.changes);
  if (std::ranges::count(files, "-") + int{arguments.guess == "-"} > 1) {
    throw InputError("only one input can come from standard input; give the others as files");
  }
  const std::array printed{arguments.json, io::is_standard_output(arguments.output),
                           io::is_standard_output(arguments.variances),
                           io::is_standard_output(arguments.plot)};
  if (std::ranges::count(printed, true) > 1) {
    throw InputError(
        "only one of --json, --output, --variances and --plot can use standard output; name a file");
  }
  check_output(arguments.output, files);  // It may replace the starting guess, which it improves on.
  files.insert(files.end(), {arguments.guess, arguments.output});
  check_output(arguments.variances, files);
  files.push_back(arguments.variances);
  check_output(arguments.plot, files);
  note_unused_parameters(arguments.options);
}

/// Zeros, or the given guess, of which one column serves every right-hand side.
Columns starting_guess(const SolveArguments& arguments, const Problem& problem) {
  const Columns& b = problem.b;
  const Index rows = unknowns(problem) * (b.is_complex ? 2 : 1);
  Columns x{rows, b.count, std::vector<double>(static_cast<std::size_t>(rows) * b.count), b.is_complex};
  if (arguments.guess.empty()) return x;
  Columns guess = read_columns(arguments.guess, unknowns(problem),
                               {.threads = arguments.options.threads, .allow_complex = b.is_complex});
  if (b.is_complex) guess = guess.as_complex();
  if (guess.count != 1 && guess.count != b.count) {
    throw InputError(fmt::format("{}: the guess has {} columns and b has {}; give as many, or one",
                                 io::display_name(arguments.guess), guess.count, b.count));
  }
  for (Index k = 0; k < x.count; ++k) std::ranges::copy(guess.column(k % guess.count), x.column(k).begin());
  return x;
}

/// Solves for every column with one set-up. Returns the variances if they were asked for.
std::vector<double> solve_columns(const SolveArguments& arguments, const Problem& problem, Columns& x,
                                  SolveReport& report) {
  ProgressLine progress;
  Options options = arguments.options;
  options.expected_solves = arguments.expected_solves.value_or(x.count);
  options.callback = progress.callback();
  options.record_history = !arguments.plot.empty();
  const Stopwatch clock;
  Solver solver(problem.a, options);
  for (Index k = 0; k < x.count; ++k) {
    report.columns.push_back(arguments.guess.empty() ? solver.solve(problem.b.column(k), x.column(k))
                                                     : solver.solve_from(problem.b.column(k), x.column(k)));
  }
  report.seconds = clock.seconds();
  if (arguments.verbose) report.details = solver.summary();
  return arguments.variances.empty() ? std::vector<double>() : solver.variances();
}

/// Puts a failed run's best iterate beside `output`, which stays as it is. Returns the file's name.
std::string save_unconverged(const std::string& output, const Columns& x, const Result& result, int threads) {
  if (io::is_stream(output)) return {};
  std::string path = output + ".unconverged";
  const std::string warning = fmt::format("NOT A SOLUTION: {} ended with {} at a residual of {:.1e}",
                                          name(result.method), name(result.status), result.residual);
  try {
    save(path, x, {.comment = warning, .threads = threads});
  } catch (const InputError& error) {
    note(error.what());  // The failed solve is the greater news, and sets the exit status.
    return {};
  }
  note(fmt::format("not solved, so {} was not written; the best iterate is in {}", output, path));
  return path;
}

void save_variances(const std::string& path, Index size, std::vector<double> variances, int threads) {
  if (std::ssize(variances) != size) {
    return note(fmt::format("{} was not written: the solve ended before any message was passed", path));
  }
  save(path, {size, 1, std::move(variances)}, {.threads = threads});
}

}  // namespace

ExitStatus run(const SolveArguments& arguments) {
  check(arguments);
  const int threads = arguments.options.threads;
  SolveReport report;
  const Stopwatch clock;
  Problem problem = read_problem(arguments.input, threads);
  if (problem.a.is_complex() && !arguments.variances.empty()) {
    throw InputError("--variances needs a real system, and this one is complex; leave the option out");
  }
  Columns x = starting_guess(arguments, problem);
  report.read_seconds = clock.seconds();

  std::vector<double> variances;
  if (problem.measured) {
    fit_columns(arguments, problem, x, report);
  } else if (arguments.changes.empty()) {
    variances = solve_columns(arguments, problem, x, report);
  } else {
    solve_with_changes(arguments, problem, x, report);
  }
  const Result result = report.overall();
  if (!problem.true_x.empty()) report.forward_error = study::relative_distance(x.values, problem.true_x);

  const bool has_iterate = !report.fit || !report.fit->undetermined;
  if (!arguments.output.empty() && has_iterate) {
    if (result.success) save(arguments.output, x, {.threads = threads});
    report.written =
        result.success ? arguments.output : save_unconverged(arguments.output, x, result, threads);
  }
  if (result.success && !arguments.variances.empty()) {
    save_variances(arguments.variances, x.rows, std::move(variances), threads);
  }
  if (!arguments.plot.empty()) {
    save_plot(arguments.plot, std::filesystem::path(io::display_name(arguments.input.matrix)).filename(),
              report.columns.front());
  }
  if (arguments.verify) report.baselines = verify(problem, x.column(0), arguments.options);
  const bool is_taken = io::is_standard_output(arguments.output) ||
                        io::is_standard_output(arguments.variances) || io::is_standard_output(arguments.plot);
  const std::string summary = arguments.json ? as_json(problem, report) : as_text(arguments, problem, report);
  std::fputs(summary.c_str(), is_taken ? stderr : stdout);
  if (result.success) return report.failed_steps() == 0 ? exit_done : exit_not_solved;
  std::fflush(stdout);  // Finding the cause may take seconds.
  if (report.fit) {
    if (!has_iterate) note(naming_unknown("some unknowns are unobservable", report.fit->undetermined));
    return exit_not_solved;
  }
  if (const std::string advice = advice_after(result, problem.a, arguments.options); !advice.empty())
    note(advice);
  return exit_not_solved;
}

}  // namespace gabp::cli
