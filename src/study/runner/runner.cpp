#include "study/runner/runner.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "study/runner/system_of.hpp"

namespace gabp::study {

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "gabp-run-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Runner::Runner(Matrix a, std::vector<double> b) : a_(std::move(a)), b_(std::move(b)) {
  save(folder_.path(), system_of(a_, b_));
}

Trial Runner::run(Command worker, const Task& task) const {
  constexpr double seconds_to_load = 60;  // A worker stops its own clock; this catches a hang outside it.
  save(folder_.path(), task);
  save(folder_.path(), Answer{});
  worker.arguments.push_back(folder_.path());
  worker.seconds = task.seconds + task.grace_seconds + seconds_to_load;

  Trial trial{.exit = study::run(worker)};
  if (trial.exit.code != 0) return trial;
  trial.answer = load<Answer>(folder_.path());
  trial.judgement = judge(a_, b_, trial.answer.x);
  trial.is_solved = trial.judgement.residual <= task.tolerance;
  return trial;
}

}  // namespace gabp::study
