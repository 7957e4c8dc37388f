// --least-squares, which `gabp solve` and `gabp marginals` share.
#pragma once

#include <optional>
#include <string>

#include "cli/solve_report.hpp"
#include "gabp/least_squares.hpp"

namespace gabp::cli {

/// H, z as b, and the weights.
Problem read_measurements(const InputArguments& arguments, int threads);

/// One line on H, the weights and the ridge.
std::string describe_measurements(const InputArguments& input, const Measured& measured);

/// The cause of a failure, with the unknown at fault numbered as in the file.
std::string naming_unknown(std::string_view cause, std::optional<Index> undetermined);

/// Fits every column of z with one set-up.
void fit_columns(const SolveArguments& arguments, const Problem& problem, Columns& x, SolveReport& report);

}  // namespace gabp::cli
