// gabp solve --changes
#pragma once

#include "cli/solve_report.hpp"

namespace gabp::cli {

/// Solves, and again after each step of the file of changes. Leaves the last system in `problem`, and its
/// solution in x, which starts as the guess.
void solve_with_changes(const SolveArguments& arguments, Problem& problem, Columns& x, SolveReport& report);

}  // namespace gabp::cli
