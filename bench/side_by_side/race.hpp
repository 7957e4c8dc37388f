// Decides who runs, how often and for how long, so that little time goes on peers that have already lost.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "side_by_side/arena.hpp"

namespace gabp::bench {

struct Rules {
  int repetitions = 3;
  double time_limit = 60;  ///< Seconds for any one run.
  double cutoff = 1.2;     ///< A peer is stopped at this multiple of the fastest peer's time; 0 is never.
};

struct Standing {
  Entrant entrant;
  std::vector<Run> runs;
  int restarts = 0;  ///< What it needed to pass the judge.

  /// The run of median time, or the slower of two. One that did not solve counts as slowest.
  [[nodiscard]] const Run& median() const;
};

/// Runs an entrant with a limit in seconds and a number of restarts.
using Runner = std::function<Run(const Entrant&, double, int)>;

/// The standings, in the order of the entrants. The peer named `favourite` starts, and until some peer has
/// finished each has `first_limit` seconds, which grows if none does.
[[nodiscard]] std::vector<Standing> race(const std::vector<Entrant>& entrants, const Rules& rules,
                                         const Runner& run, std::string_view favourite, double first_limit);

/// Null if no peer solved the system.
[[nodiscard]] const Standing* fastest_peer(const std::vector<Standing>& standings);

}  // namespace gabp::bench
