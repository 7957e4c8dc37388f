// Judged runs on one system. The benchmarks' workers are programs, which get it through a folder.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "gabp/matrix.hpp"
#include "study/runner/exchange.hpp"
#include "study/runner/judge.hpp"
#include "study/runner/process.hpp"

namespace gabp::study {

struct Trial {
  Exit exit;
  Answer answer;  ///< Empty unless the exit code is 0.
  Judgement judgement;
  bool is_solved = false;  ///< The judge's residual is within the task's tolerance.

  /// Keeps the answer, and judges it.
  void receive(Answer given, const Matrix& a, std::span<const double> b, const Task& task);
};

/// Whether a peer stopped just short of the tolerance, by trusting a recurrence, and may run afresh with one
/// restart more.
[[nodiscard]] inline bool deserves_restart(double residual, const Task& task) {
  return residual > task.tolerance && residual < 1e4 * task.tolerance && task.restarts < 2;
}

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

class Runner {
 public:
  Runner(Matrix a, std::vector<double> b);

  /// Starts `worker` with the folder as its last argument, and with a time limit that follows the task's.
  [[nodiscard]] Trial run(Command worker, const Task& task) const;

  [[nodiscard]] const Matrix& matrix() const { return a_; }

 private:
  Matrix a_;
  std::vector<double> b_;
  ScratchFolder folder_;
};

}  // namespace gabp::study
