#include "study/runner/runner.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "study/runner/system_of.hpp"

namespace gabp::study {

void Trial::receive(Answer given, const Matrix& a, std::span<const double> b, const Task& task) {
  answer = std::move(given);
  judgement = judge(a, b, answer.x);
  is_solved = judgement.residual <= task.tolerance;
}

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
  save(folder_.path(), task);
  save(folder_.path(), Answer{});
  worker.arguments.push_back(folder_.path());
  worker.seconds = task.life_seconds();

  Trial trial{.exit = study::run(worker)};
  if (trial.exit.code == 0) trial.receive(load<Answer>(folder_.path()), a_, b_, task);
  return trial;
}

}  // namespace gabp::study
