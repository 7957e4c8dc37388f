#include "study/runner/process.hpp"
#include "sparse/stopwatch.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace gabp::study {
namespace {

/// env(1) sets the variables, because the child of a threaded process may not allocate before exec.
std::vector<std::string> words_of(const Command& command) {
  std::vector<std::string> words{"/usr/bin/env"};
  for (const auto& [name, value] : command.environment) words.push_back((name + '=').append(value));
  words.insert(words.end(), command.arguments.begin(), command.arguments.end());
  return words;
}

pid_t start(const Command& command, int output) {
  std::vector<std::string> words = words_of(command);
  std::vector<char*> argv(words.size() + 1, nullptr);
  std::transform(words.begin(), words.end(), argv.begin(), [](std::string& word) { return word.data(); });
  const pid_t child = fork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const rlimit memory{command.bytes, command.bytes};
  if (command.bytes > 0) setrlimit(RLIMIT_AS, &memory);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  execv(argv[0], argv.data());
  _exit(127);
}

/// Whether the writers closed the pipe in time.
bool read_to_end(int pipe, double seconds, std::string& text, const std::function<bool()>& cancelled = {}) {
  const Stopwatch clock;
  std::array<char, 4096> buffer{};
  for (;;) {
    const double left = seconds - clock.seconds();
    if (left <= 0 || (cancelled && cancelled())) return false;
    pollfd waiting{pipe, POLLIN, 0};
    if (poll(&waiting, 1, static_cast<int>(1000 * std::min(left, 60.0)) + 1) <= 0) continue;
    const ssize_t count = read(pipe, buffer.data(), buffer.size());
    if (count == 0) return true;
    if (count > 0) text.append(buffer.data(), count);
  }
}

}  // namespace

Command threaded(const std::string& program, int openmp_threads, int blas_threads) {
  return {.arguments = {program},
          .environment = {{"OMP_NUM_THREADS", std::to_string(openmp_threads)},
                          {"OMP_THREAD_LIMIT", std::to_string(openmp_threads)},  // CHOLMOD asks for four.
                          {"OPENBLAS_NUM_THREADS", std::to_string(blas_threads)}}};
}

Exit run(const Command& command) {
  std::array<int, 2> pipe{};
  if (pipe2(pipe.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  const pid_t child = start(command, pipe[1]);
  const int error = errno;
  close(pipe[1]);
  if (child < 0) {
    close(pipe[0]);
    throw std::system_error(error, std::generic_category(), "fork");
  }

  Exit exit;
  exit.timed_out = !read_to_end(pipe[0], command.seconds, exit.output, command.cancelled);
  if (exit.timed_out) {
    constexpr double grace_seconds = 3;  // In which a launcher such as mpiexec ends its own children.
    kill(child, SIGTERM);
    if (!read_to_end(pipe[0], grace_seconds, exit.output)) kill(child, SIGKILL);
  }
  close(pipe[0]);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  exit.code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return exit;
}

}  // namespace gabp::study
