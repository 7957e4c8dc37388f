#include "cli/least_squares.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/progress.hpp"
#include "gabp/generate.hpp"
#include "io/input_stream.hpp"
#include "sparse/stopwatch.hpp"

namespace gabp::cli {

Problem read_measurements(const InputArguments& arguments, int threads) {
  const ReadOptions options{.threads = threads};
  auto [h, own_z] = arguments.rhs.empty() ? read_rectangular_system(arguments.matrix, options)
                                          : RectangularSystem{read_rectangular(arguments.matrix, options)};
  Problem problem{
      .b = {h.rows(), 1}, .b_origin = arguments.rhs, .measured = Measured{h, {}, arguments.ridge}};
  if (!arguments.weights.empty())
    problem.measured->weights = read_weights(arguments.weights, h.rows(), options);
  if (own_z) {
    problem.b = std::move(*own_z);
    problem.b_origin = "archive";
  } else if (arguments.rhs_is_a_file()) {
    problem.b = read_columns(arguments.rhs, h.rows(), options);
  } else {
    problem.b.values.assign(h.rows(), 1.0);
    if (arguments.rhs == "ones") return problem;
    problem.b_origin = "random";
    problem.true_x = normal_vector(h.columns(), arguments.seed);
    h.multiply(problem.true_x, problem.b.values);
    if (arguments.ridge > 0) problem.true_x.clear();  // The ridge draws the solution away from it.
  }
  return problem;
}

std::string describe_measurements(const InputArguments& input, const Measured& measured) {
  std::string text =
      fmt::format("{}: least squares, {} by {} with {} nonzeros", io::display_name(input.matrix),
                  measured.h.rows(), measured.h.columns(), measured.h.nonzeros());
  if (!input.weights.empty()) text += fmt::format(", weights from {}", io::display_name(input.weights));
  if (measured.ridge > 0) text += fmt::format(", ridge {}", measured.ridge);
  return text;
}

std::string naming_unknown(std::string_view cause, std::optional<Index> undetermined) {
  if (!undetermined) return std::string(cause);
  return fmt::format("{} (one such is column {} of H)", cause, *undetermined + 1);
}

void fit_columns(const SolveArguments& arguments, const Problem& problem, Columns& x, SolveReport& report) {
  ProgressLine progress;
  Options options = arguments.options;
  options.expected_solves = arguments.expected_solves.value_or(x.count);
  options.callback = progress.callback();
  const Stopwatch clock;
  LeastSquares fitted(problem.measured->h, problem.measured->weighting(), options);
  FitReport& fit = report.fit.emplace();
  for (Index k = 0; k < x.count; ++k) {
    const LeastSquaresResult result = arguments.guess.empty()
                                          ? fitted.solve(problem.b.column(k), x.column(k))
                                          : fitted.solve_from(problem.b.column(k), x.column(k));
    report.columns.push_back(result);
    fit = {std::max(fit.error, result.error), fit.misfit + result.misfit, result.undetermined};
  }
  report.seconds = clock.seconds();
  if (arguments.verbose) report.details = fitted.summary();
}

}  // namespace gabp::cli
