// A contestant is a program that solves the system in the folder given as its one argument.
// It supplies compete(); main() and the clock are shared, so that all are measured alike.
#pragma once

#include <chrono>
#include <optional>

#include "contestants/exchange.hpp"

namespace gabp::bench {

/// Converts the system to the solver's own form, frees it, and solves under a Stopwatch.
/// Of several ranks, only the first has an answer.
std::optional<Answer> compete(CsrSystem system, const Task& task);

/// The residual that a peer aims at: its restarts aim a little lower, so as not to miss by a hair again.
inline double aim(int restart) { return restart == 0 ? tolerance : 0.9 * tolerance; }

/// Measures from its construction to stop(), and ends the process if that takes longer than the task allows.
class Stopwatch {
 public:
  explicit Stopwatch(const Task& task);

  void end_setup() { setup_seconds_ = elapsed(); }
  /// Fills in the times and the peak memory.
  void stop(Report& report) const;

 private:
  [[nodiscard]] double elapsed() const;

  std::chrono::steady_clock::time_point began_;
  double setup_seconds_ = 0;
};

}  // namespace gabp::bench
