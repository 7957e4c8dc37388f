#include "side_by_side/arena.hpp"

#include "study/runner/system_of.hpp"

namespace gabp::bench {

Arena::Arena(Matrix a, std::vector<double> b, int threads, std::size_t memory_limit)
    : runner_(std::move(a), std::move(b)), threads_(threads), memory_limit_(memory_limit) {
  study::require_fit_for_peers(runner_.matrix());
}

Run Arena::run(const Entrant& entrant, double seconds, int restarts) const {
  Command command = command_for(entrant, threads_);
  command.bytes = memory_limit_;
  const study::Trial trial = runner_.run(command, {entrant.variant, threads_, seconds, restarts});

  Run result{.limit = seconds, .output = trial.exit.output};
  if (trial.exit.code == study::out_of_time) result.outcome = Outcome::too_slow;
  if (trial.exit.code != 0) return result;
  result.report = trial.answer.report;
  result.residual = trial.judgement.residual;
  result.outcome = trial.is_solved ? Outcome::solved : Outcome::inaccurate;
  return result;
}

}  // namespace gabp::bench
