// What passes between the runner and a worker, in binary form.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gabp::study {

/// The exit status of a worker whose clock passed its limit.
inline constexpr int out_of_time = 124;

/// Ax = b, with all of A in sorted compressed rows.
struct CsrSystem {
  std::vector<int> row_start;
  std::vector<int> column;
  std::vector<double> value;
  std::vector<double> b;

  [[nodiscard]] int size() const { return static_cast<int>(b.size()); }
};

struct Task {
  std::string variant;  ///< Which of the solver's settings to use.
  int threads = 1;
  double seconds = 0;  ///< The limit on set-up and solve together.
  int restarts = 0;  ///< Further solves from x, for a peer whose own estimate of the residual is too hopeful.
  double tolerance = 1e-8;
  std::optional<double> parameter;  ///< The method's damping, ω, reweighting or loading.
  double grace_seconds =
      0;  ///< If positive, the solver stops itself at the limit, and is ended this much later.
  bool wants_history = false;
  std::vector<double> true_x;  ///< For the history's errors, if it is known.

  /// A worker stops its own clock; this limit catches a hang outside it.
  [[nodiscard]] double life_seconds() const { return seconds + grace_seconds + 60; }
  /// The residual that a peer aims at: its restarts aim a little lower, so as not to miss by a hair again.
  [[nodiscard]] double aim(int restart) const { return restart == 0 ? tolerance : 0.9 * tolerance; }
};

struct Report {
  std::string method;
  std::int64_t iterations = 0;
  double setup_seconds = 0;
  double solve_seconds = 0;
  double peak_bytes = 0;  ///< Resident while the clock ran, with the matrix, b and x.
  double passes = 0;      ///< The iterations' work, in products with A.
  std::string status;     ///< The solver's own, if it has one.

  [[nodiscard]] double seconds() const { return setup_seconds + solve_seconds; }
};

/// One point of a history.
struct Sample {
  std::int64_t iteration = 0;
  double seconds = 0;
  double residual = 1;
  std::optional<double> error;
};

struct Answer {
  Report report;
  std::vector<double> x;
  std::vector<Sample> history;
};

/// For each of CsrSystem, Task and Answer, the folder holds one. Both throw std::runtime_error on failure.
template <class Message>
void save(const std::filesystem::path& folder, const Message& message);
template <class Message>
Message load(const std::filesystem::path& folder);

/// The bytes of such a file, for a pipe.
[[nodiscard]] std::string packed(const Answer& answer);
[[nodiscard]] Answer unpacked(std::string bytes);

}  // namespace gabp::study
