// Runs a program, or a copy of this one, within limits, so that one that hangs, crashes or hoards memory
// harms nothing else.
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
  std::size_t bytes = 0;  ///< Address space for each of its processes; 0 is no limit.
};

/// A command that holds OpenMP and the BLAS to these thread counts.
[[nodiscard]] Command threaded(const std::string& program, int openmp_threads, int blas_threads);

struct Exit {
  int code = 0;  ///< As a shell gives it: 128 + the number of a fatal signal, or 127 if it could not start.
  bool timed_out = false;
  std::string output;  ///< A command's standard output and standard error together.
};

/// Waits for the command to end. Throws std::system_error if no process can be made.
[[nodiscard]] Exit run(const Command& command);

/// The same for a copy of this process, which shares its memory and files and starts far sooner. The output
/// is what `work` returns; or, with the code 1, the message of what it throws. No thread but OpenMP's idle
/// ones may be running.
[[nodiscard]] Exit run_copy(const std::function<std::string()>& work, double seconds);

/// The name of the fatal signal, or else the last line of the output.
[[nodiscard]] std::string cause_of(const Exit& exit);

}  // namespace gabp::study
