// What `gabp solve` prints.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "gabp/result.hpp"

namespace gabp::cli {

/// Another method's answer to the first right-hand side.
struct Baseline {
  std::string method;
  std::string outcome;
  std::int64_t iterations = 0;
  std::optional<double> distance;  ///< From x, relative to x. Unset unless the baseline converged.
};

struct SolveReport {
  std::vector<Result> columns;  ///< One for each right-hand side.
  std::optional<double> forward_error;
  std::vector<Baseline> baselines;
  double read_seconds = 0;
  double seconds = 0;   ///< From the matrix in memory to the verified x.
  std::string details;  ///< Solver::summary(), if asked for.
  std::string written;  ///< The file that holds x.

  /// The worst status, iteration count and residuals among the columns, and their total times.
  [[nodiscard]] Result overall() const;
};

std::string as_text(const SolveArguments& arguments, const Problem& problem, const SolveReport& report);
std::string as_json(const Problem& problem, const SolveReport& report);

}  // namespace gabp::cli
