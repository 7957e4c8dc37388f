#include "side_by_side/arena.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "contestants/system_of.hpp"
#include "harness/judge.hpp"
#include "harness/process.hpp"

namespace gabp::bench {

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "gabp-bench-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Arena::Arena(Matrix a, std::vector<double> b, int threads, std::size_t memory_limit)
    : a_(std::move(a)), b_(std::move(b)), threads_(threads), memory_limit_(memory_limit) {
  save(folder_.path(), system_of(a_, b_));
}

Run Arena::run(const Entrant& entrant, double seconds, int restarts) const {
  constexpr double seconds_to_load =
      60;  // The contestant stops its own clock; this catches a hang outside it.
  save(folder_.path(), Task{entrant.variant, threads_, seconds, restarts});
  save(folder_.path(), Answer{});
  Command command = command_for(entrant, threads_);
  command.arguments.push_back(folder_.path());
  command.seconds = seconds + seconds_to_load;
  command.bytes = memory_limit_;
  const Exit exit = bench::run(command);

  Run result{.limit = seconds, .output = exit.output};
  if (exit.code == out_of_time) result.outcome = Outcome::too_slow;
  if (exit.code != 0) return result;
  const auto answer = load<Answer>(folder_.path());
  result.report = answer.report;
  result.residual = relative_residual(a_, b_, answer.x);
  result.outcome = result.residual <= tolerance ? Outcome::solved : Outcome::inaccurate;
  return result;
}

}  // namespace gabp::bench
