// What a worker can run. Each has a file of its own, so that a program may link only one.
#pragma once

#include "gabp/matrix.hpp"
#include "gabp/options.hpp"
#include "study/runner/worker.hpp"

namespace gabp::study {

/// The variant is a method's name.
Solve solve_by_gabp;
/// The same for a matrix that is at hand.
[[nodiscard]] Answer answer_of_gabp(const Matrix& a, std::span<const double> b, const Task& task);
/// The variant is "diagonal", or the ordering of an incomplete Cholesky factor: "natural" or "amd".
Solve solve_by_eigen;
/// The variant is "default" or "amd".
Solve solve_by_cholmod;

/// The options for one of our methods. Throws InputError if its name or parameter is wrong.
[[nodiscard]] Options options_for(const Task& task);

}  // namespace gabp::study
