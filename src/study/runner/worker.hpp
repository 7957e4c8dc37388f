// A worker is a process that solves the system in a folder. All share the clock, and so are measured alike.
#pragma once

#include <optional>

#include "sparse/stopwatch.hpp"
#include "study/runner/exchange.hpp"

namespace gabp::study {

/// Converts the system to the solver's own form, frees it, and solves under a Meter.
/// Of several ranks, only the first has an answer.
using Solve = std::optional<Answer>(CsrSystem system, const Task& task);

/// A worker's whole life. Returns its exit status.
int serve(const std::filesystem::path& folder, Solve* solve);

/// The most that this process has held, in bytes. getrusage would count its parent's memory too.
double peak_memory();
/// What it holds now, apart from the pages of files.
double data_memory();

/// Measures from its construction to stop(), and ends the process if that takes longer than the task allows.
class Meter {
 public:
  explicit Meter(const Task& task);

  void end_setup() { setup_seconds_ = elapsed(); }
  /// Fills in the times and the peak memory.
  void stop(Report& report) const;
  [[nodiscard]] double elapsed() const { return clock_.seconds(); }

 private:
  Stopwatch clock_;
  double setup_seconds_ = 0;
};

}  // namespace gabp::study
