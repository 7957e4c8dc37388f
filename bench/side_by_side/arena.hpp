// One system, on which entrants are run one at a time and judged.
#pragma once

#include <limits>
#include <vector>

#include "gabp/matrix.hpp"
#include "side_by_side/entrants.hpp"
#include "study/runner/runner.hpp"

namespace gabp::bench {

using study::Report;

inline const double tolerance = study::Task{}.tolerance;

/// From best to worst.
enum class Outcome { solved, too_slow, inaccurate, failed };

struct Run {
  Outcome outcome = Outcome::failed;
  Report report;        ///< If solved or inaccurate.
  double residual = 0;  ///< The judge's, likewise.
  double limit = 0;     ///< The seconds that it was given.
  std::string output;   ///< What it printed.

  /// Infinite unless solved.
  [[nodiscard]] double seconds() const {
    return outcome == Outcome::solved ? report.seconds() : std::numeric_limits<double>::infinity();
  }
};

class Arena {
 public:
  Arena(Matrix a, std::vector<double> b, int threads, std::size_t memory_limit);

  [[nodiscard]] Run run(const Entrant& entrant, double seconds, int restarts) const;

 private:
  study::Runner runner_;
  int threads_;
  std::size_t memory_limit_;
};

}  // namespace gabp::bench
