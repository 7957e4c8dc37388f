// gabp marginals
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "cli/commands.hpp"
#include "cli/least_squares.hpp"
#include "cli/marginals_report.hpp"
#include "cli/output.hpp"
#include "cli/solve_report.hpp"
#include "io/output_file.hpp"
#include "sparse/stopwatch.hpp"

namespace gabp::cli {
namespace {

/// Everything that can be refused before a file is read.
void check(const MarginalsArguments& arguments) {
  validate(arguments.options);
  std::vector<std::string> files = arguments.input.files();
  if (std::ranges::count(files, "-") > 1)
    throw InputError("only one input can come from standard input; give the other as a file");
  const std::array printed{arguments.json, io::is_standard_output(arguments.output),
                           io::is_standard_output(arguments.means)};
  if (std::ranges::count(printed, true) > 1)
    throw InputError("only one of --json, --output and --means can use standard output; name a file");
  check_output(arguments.output, files);
  files.push_back(arguments.output);
  check_output(arguments.means, files);
}

void save_results(const MarginalsArguments& arguments, const Columns& b, MarginalsReport& report) {
  Marginals& found = report.found;
  const int threads = arguments.options.threads;
  if (!arguments.means.empty())
    save(report.means_file = arguments.means,
         {report.unknowns * (b.is_complex ? 2 : 1), b.count, std::move(found.means), b.is_complex},
         {.threads = threads});
  if (!arguments.output.empty())
    save(report.variances_file = arguments.output, {report.unknowns, 1, found.variances},
         {.threads = threads});
}

Marginals marginals_of(const Problem& problem, std::span<const double> b, const MarginalOptions& options) {
  if (!problem.measured) return marginals(problem.a, b, options);
  LeastSquaresMarginals found =
      LeastSquares(problem.measured->h, problem.measured->weighting(), {.threads = options.threads})
          .marginals(b, options);
  found.cause = naming_unknown(found.cause, found.undetermined);
  return {std::move(found)};
}

void add_notes(const MarginalOptions& options, const Marginals& found) {
  if (!found.success) return note(found.cause);
  if (options.sum_to_zero && found.constrained_components == 0)
    note("--sum-to-zero changed nothing: no component has rows that all sum to zero");
  if (found.exact && found.variance_error > options.accuracy)
    note("the matrix is so ill-conditioned that rounding alone may exceed the accuracy asked for");
}

}  // namespace

ExitStatus run(const MarginalsArguments& arguments) {
  check(arguments);
  MarginalOptions options = arguments.options;
  options.seed = arguments.input.seed;

  const Stopwatch clock;
  const Problem problem = read_problem(arguments.input, options.threads);
  const bool wants_means = !arguments.means.empty() || !arguments.input.rhs.empty();
  MarginalsReport report{.model = describe_matrix(arguments.input, problem),
                         .b = wants_means ? describe_b(arguments.input, problem) : "",
                         .unknowns = unknowns(problem),
                         .read_seconds = clock.seconds()};

  report.found = marginals_of(problem, wants_means ? problem.b.values : std::span<const double>(), options);
  if (report.found.success) save_results(arguments, problem.b, report);
  const bool is_taken = io::is_standard_output(arguments.output) || io::is_standard_output(arguments.means);
  std::fputs((arguments.json ? as_json(report) : as_text(report)).c_str(), is_taken ? stderr : stdout);
  std::fflush(stdout);
  add_notes(options, report.found);
  return report.found.success ? exit_done : exit_not_solved;
}

}  // namespace gabp::cli
