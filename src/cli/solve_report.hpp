// What `gabp solve` prints.
#pragma once

#include <complex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/commands.hpp"
#include "gabp/local.hpp"
#include "gabp/result.hpp"

namespace gabp::cli {

/// Another method's answer to the first right-hand side.
struct Baseline {
  std::string method;
  std::string outcome;
  std::int64_t iterations = 0;
  std::optional<double> distance;  ///< From x, relative to x. Unset unless the baseline converged.
};

/// One solve under --changes.
struct StepReport {
  Update update;
  std::int64_t line = 0;  ///< Where the step ends in the file; 0 for the solve before any change.
  std::vector<std::pair<Index, std::complex<double>>> shown;  ///< Entries of x, numbered from 1.
};

/// What --least-squares adds, over all columns.
struct FitReport {
  double error = 0;   ///< The largest.
  double misfit = 0;  ///< The sum.
  std::optional<Index> undetermined;
};

struct SolveReport {
  std::vector<Result> columns;    ///< One for each right-hand side.
  std::vector<StepReport> steps;  ///< With --changes. The one column is then the last of these.
  std::optional<FitReport> fit;
  std::optional<double> forward_error;
  std::vector<Baseline> baselines;
  double read_seconds = 0;
  double seconds = 0;   ///< From the matrix in memory to the verified x.
  std::string details;  ///< Solver::summary(), if asked for.
  std::string written;  ///< The file that holds x.

  /// The worst status, iteration count and residuals among the columns, and their total times.
  [[nodiscard]] Result overall() const;
  [[nodiscard]] std::int64_t failed_steps() const;
};

/// One line each.
std::string describe_matrix(const InputArguments& input, const Problem& problem);
std::string describe_b(const InputArguments& input, const Problem& problem);

std::string as_text(const SolveArguments& arguments, const Problem& problem, const SolveReport& report);
std::string as_json(const Problem& problem, const SolveReport& report);

}  // namespace gabp::cli
