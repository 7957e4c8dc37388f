#include "side_by_side/race.hpp"
#include "support/timing.hpp"

#include <algorithm>

namespace gabp::bench {
namespace {

constexpr double shortest_limit = 0.25;  // A run this brief is cheap enough to finish.
constexpr double near_the_best = 1.15;   // Peers within this multiple of the best are repeated.

Run run_fairly(Standing& standing, const Runner& run, double limit) {
  for (;; ++standing.restarts) {
    Run result = run(standing.entrant, limit, standing.restarts);
    if (!standing.entrant.is_peer() || result.outcome != Outcome::inaccurate) return result;
    if (!study::deserves_restart(result.residual, {.restarts = standing.restarts})) return result;
  }
}

void run_peers_once(std::vector<Standing>& standings, const Rules& rules, const Runner& run,
                    std::string_view favourite, double first_limit) {
  std::vector<Standing*> waiting;
  for (Standing& standing : standings) {
    if (standing.entrant.is_peer()) waiting.push_back(&standing);
  }
  std::stable_partition(waiting.begin(), waiting.end(),
                        [favourite](const Standing* peer) { return peer->entrant.name == favourite; });
  for (double allowance = rules.cutoff > 0 ? first_limit : rules.time_limit; !waiting.empty();
       allowance *= 4) {
    for (Standing* peer : waiting) {
      const Standing* best = rules.cutoff > 0 ? fastest_peer(standings) : nullptr;
      const double limit = best == nullptr ? allowance : rules.cutoff * best->median().seconds();
      peer->runs = {run_fairly(*peer, run, std::min(std::max(limit, shortest_limit), rules.time_limit))};
    }
    // A peer has lost only if it was given as long as the winner took.
    const Standing* best = fastest_peer(standings);
    const double needed =
        best == nullptr ? rules.time_limit : std::min(best->median().seconds(), rules.time_limit);
    std::erase_if(waiting, [needed](const Standing* peer) {
      return peer->median().outcome != Outcome::too_slow || peer->median().limit >= needed;
    });
  }
}

bool worth_repeating(const Standing& standing, const Standing* best, const Rules& rules) {
  if (standing.runs.empty()) return true;
  if (standing.runs.front().outcome != Outcome::solved) return false;
  if (!standing.entrant.is_peer() || rules.cutoff == 0 || best == nullptr) return true;
  return standing.median().seconds() <= near_the_best * best->median().seconds();
}

}  // namespace

const Run& Standing::median() const {
  std::vector<const Run*> all(runs.size());
  std::transform(runs.begin(), runs.end(), all.begin(), [](const Run& run) { return &run; });
  return *bench::median(all, &Run::seconds);
}

const Standing* fastest_peer(const std::vector<Standing>& standings) {
  const Standing* best = nullptr;
  for (const Standing& standing : standings) {
    if (!standing.entrant.is_peer() || standing.runs.empty()) continue;
    if (standing.median().outcome != Outcome::solved) continue;
    if (best == nullptr || standing.median().seconds() < best->median().seconds()) best = &standing;
  }
  return best;
}

std::vector<Standing> race(const std::vector<Entrant>& entrants, const Rules& rules, const Runner& run,
                           std::string_view favourite, double first_limit) {
  std::vector<Standing> standings(entrants.size());
  for (std::size_t k = 0; k < entrants.size(); ++k) standings[k].entrant = entrants[k];
  run_peers_once(standings, rules, run, favourite, first_limit);
  // In turns, so that a drift in the machine's speed touches all alike.
  for (int round = 1; round <= rules.repetitions; ++round) {
    for (Standing& standing : standings) {
      if (std::ssize(standing.runs) >= round || !worth_repeating(standing, fastest_peer(standings), rules))
        continue;
      standing.runs.push_back(run_fairly(standing, run, rules.time_limit));
    }
  }
  return standings;
}

}  // namespace gabp::bench
