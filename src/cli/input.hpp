// The system that a command works on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gabp/io.hpp"
#include "gabp/least_squares.hpp"

namespace gabp::cli {

struct InputArguments {
  std::string matrix;
  std::string rhs;  ///< A file, "ones" or "random". Empty: the archive's own, or else random.
  std::optional<double> laplacian;
  std::uint64_t seed = 1;
  bool least_squares = false;
  std::string weights;
  double ridge = 0;

  [[nodiscard]] bool rhs_is_a_file() const { return !rhs.empty() && rhs != "ones" && rhs != "random"; }
  /// The files that these arguments name.
  [[nodiscard]] std::vector<std::string> files() const;
};

struct Measured {
  RectangularMatrix h;
  std::vector<double> weights;
  double ridge = 0;

  [[nodiscard]] Weighting weighting() const { return {weights, ridge}; }
};

struct Problem {
  Matrix a;
  Columns b;
  std::string b_origin;        ///< "ones", "random", "archive" or the file's name.
  std::vector<double> true_x;  ///< The x that a random b was made from, unless A is known to be singular.
  std::optional<Measured> measured;  ///< With --least-squares. Then A is empty, and b is z.
};

/// A complex unknown counts once.
Index unknowns(const Matrix& a);
Index unknowns(const Problem& problem);

Problem read_problem(const InputArguments& arguments, int threads);
/// The same for a matrix that is at hand.
Problem pose_problem(System system, const InputArguments& arguments, int threads);

}  // namespace gabp::cli
