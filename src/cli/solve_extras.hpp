// `gabp solve --verify` and `--plot`. Both concern the first right-hand side.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/solve_report.hpp"

namespace gabp::cli {

/// Solves again by Jacobi, Gauss-Seidel and CG, and compares each solution with x.
std::vector<Baseline> verify(const Problem& problem, std::span<const double> x, const Options& options);

void save_plot(const std::string& path, const std::string& title, const Result& result);

}  // namespace gabp::cli
