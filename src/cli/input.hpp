// The system that a command works on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gabp/io.hpp"

namespace gabp::cli {

struct InputArguments {
  std::string matrix;
  std::string rhs;  ///< A file, "ones" or "random". Empty: the archive's own, or else random.
  std::optional<double> laplacian;
  std::uint64_t seed = 1;

  /// The files that these arguments name.
  [[nodiscard]] std::vector<std::string> files() const;
};

struct Problem {
  Matrix a;
  Columns b;
  std::string b_origin;        ///< "ones", "random", "archive" or the file's name.
  std::vector<double> true_x;  ///< The x that a random b was made from, unless A is known to be singular.
};

/// A complex unknown counts once.
Index unknowns(const Matrix& a);

Problem read_problem(const InputArguments& arguments, int threads);
/// The same for a matrix that is at hand.
Problem pose_problem(System system, const InputArguments& arguments, int threads);

}  // namespace gabp::cli
