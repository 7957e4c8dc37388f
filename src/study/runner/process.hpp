// Runs a program within limits, so that one that hangs, crashes or hoards memory harms nothing else.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace gabp::study {

struct Command {
  std::vector<std::string> arguments;              ///< The program's path first.
  std::map<std::string, std::string> environment;  ///< Added to this process's own.
  double seconds = 60;                             ///< It is ended after this long.
  std::size_t bytes = 0;            ///< Address space for each of its processes; 0 is no limit.
  std::function<bool()> cancelled;  ///< Asked after a signal. If it says yes, the time is up.
};

/// A command that holds OpenMP and the BLAS to these thread counts.
[[nodiscard]] Command threaded(const std::string& program, int openmp_threads, int blas_threads);

struct Exit {
  int code = 0;  ///< As a shell gives it: 128 + the number of a fatal signal, or 127 if it could not start.
  bool timed_out = false;
  std::string output;  ///< Standard output and standard error together.
};

/// Waits for the command to end. Throws std::system_error if no process can be made.
[[nodiscard]] Exit run(const Command& command);

}  // namespace gabp::study
