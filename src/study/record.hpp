// All that a study found. Every output is drawn from this alone, and its JSON has the same names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "study/runner/exchange.hpp"

namespace gabp::study {

using Number = std::optional<double>;

struct Settings {
  std::vector<std::string> methods{"gabp-sync", "gabp-damped",  "gabp-async", "auto",
                                   "jacobi",    "gauss-seidel", "cg"};
  double tolerance = Task{}.tolerance;
  Number time_limit;  ///< Seconds for one run. Unset: it grows with the matrix.
  int repetitions = 3;
  int threads = 0;  ///< 0 until it is settled.
  std::uint64_t seed = 1;
  std::int64_t family_size = 10'000;
  Number laplacian;
};

struct Machine {
  std::string gabp;  ///< The version.
  std::string compiler;
  std::string cpu;
};

/// Seconds over the repetitions.
struct Spread {
  double median = 0;
  double least = 0;
  double most = 0;
};

/// One method on one matrix.
struct Run {
  std::string method;
  std::string outcome;  ///< "solved", a Status's name, "inaccurate", "failed" or "crashed".
  std::string detail;   ///< The method that `auto` ended with, or the cause of a failure.
  int repetitions = 0;  ///< That gave an answer. With none, the numbers below are unset.
  Number iterations;
  Number passes;
  std::optional<Spread> setup_seconds;
  std::optional<Spread> solve_seconds;
  std::optional<Spread> seconds;
  Number peak_bytes;
  Number residual;
  Number backward_error;
  Number forward_error;
  Number observed_rate;  ///< The residual's factor for one iteration, over the later half of the history.
  std::vector<Sample> history;

  [[nodiscard]] bool is_solved() const { return outcome == "solved"; }
};

struct Prediction {
  std::string method;
  std::string verdict;
  std::string reason;
  Number rate;
  bool is_estimate = false;
};

/// What gabp::check says.
struct Checks {
  std::string dominance;
  Number walk_radius;
  bool walk_summable = false;
  std::optional<bool> definite;
  std::string precisions;
  std::vector<Prediction> predictions;
};

struct MatrixRecord {
  std::string name;
  std::string source;
  std::string refusal;  ///< Why it was not studied. Nothing below is then set.
  std::int64_t unknowns = 0;
  std::int64_t nonzeros = 0;
  std::string checksum;  ///< CRC-32 of the matrix in memory, so the same for every file format.
  std::string rhs;
  std::string rhs_checksum;
  std::string reference;  ///< What the forward error is measured from: "known x", "cholmod" or "none".
  double time_limit = 0;
  std::vector<std::string> picture;  ///< Rows of cells, from '0' (empty) to '3' (densest).
  Checks checks;
  std::vector<Run> runs;  ///< One for each of Settings::methods, in their order.
};

struct Record {
  Machine machine;
  Settings settings;
  std::vector<MatrixRecord> matrices;
};

/// One line of JSON, for a Record, MatrixRecord, Run or Checks. Reading throws InputError.
template <class Part>
[[nodiscard]] std::string json_of(const Part& part);
template <class Part>
[[nodiscard]] Part from_json_text(std::string_view text);

/// `text` with its control characters and broken UTF-8 replaced.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace gabp::study
