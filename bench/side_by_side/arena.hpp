// One system, on which entrants are run one at a time and judged.
#pragma once

#include <filesystem>
#include <limits>
#include <vector>

#include "contestants/exchange.hpp"
#include "gabp/matrix.hpp"
#include "side_by_side/entrants.hpp"

namespace gabp::bench {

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

/// A temporary folder that is removed with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

class Arena {
 public:
  Arena(Matrix a, std::vector<double> b, int threads, std::size_t memory_limit);

  [[nodiscard]] Run run(const Entrant& entrant, double seconds, int restarts) const;

 private:
  Matrix a_;
  std::vector<double> b_;
  int threads_;
  std::size_t memory_limit_;
  ScratchFolder folder_;
};

}  // namespace gabp::bench
