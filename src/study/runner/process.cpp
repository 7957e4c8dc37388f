#include "study/runner/process.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <omp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "sparse/stopwatch.hpp"

namespace gabp::study {
namespace {

/// env(1) sets the variables, because the child of a threaded process may not allocate before exec.
std::vector<std::string> words_of(const Command& command) {
  std::vector<std::string> words{"/usr/bin/env"};
  for (const auto& [name, value] : command.environment) words.push_back((name + '=').append(value));
  words.insert(words.end(), command.arguments.begin(), command.arguments.end());
  return words;
}

/// Whether the writers closed the pipe in time.
bool read_to_end(int pipe, double seconds, std::string& text) {
  const Stopwatch clock;
  std::array<char, 1 << 16> buffer;  // NOLINT(*-member-init): only what was read is used.
  for (;;) {
    const double left = seconds - clock.seconds();
    if (left <= 0) return false;
    pollfd waiting{pipe, POLLIN, 0};
    if (poll(&waiting, 1, static_cast<int>(1000 * std::min(left, 60.0)) + 1) <= 0) continue;
    const ssize_t count = read(pipe, buffer.data(), buffer.size());
    if (count == 0) return true;
    if (count > 0) text.append(buffer.data(), count);
  }
}

Exit await(pid_t child, int pipe, double seconds) {
  Exit exit;
  exit.timed_out = !read_to_end(pipe, seconds, exit.output);
  if (exit.timed_out) {
    constexpr double grace_seconds = 3;  // In which a launcher such as mpiexec ends its own children.
    kill(child, SIGTERM);
    if (!read_to_end(pipe, grace_seconds, exit.output)) kill(child, SIGKILL);
  }
  close(pipe);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  exit.code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return exit;
}

/// A new process calls life(descriptor of its output) and exits with the result. It gets `last_signal` if
/// this one ends first.
template <class Life>
Exit run_child(double seconds, int last_signal, const Life& life) {
  std::array<int, 2> pipe{};
  if (pipe2(pipe.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  std::signal(SIGCHLD, SIG_DFL);  // If our own parent left it ignored, the child's status would be lost.
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, last_signal);
    _exit(getppid() == parent ? life(pipe[1]) : 1);
  }
  const int error = errno;
  close(pipe[1]);
  if (child > 0) return await(child, pipe[0], seconds);
  close(pipe[0]);
  throw std::system_error(error, std::generic_category(), "fork");
}

Exit result_of(const std::function<std::string()>& work) noexcept try {
  return {.output = work()};
} catch (const std::exception& error) {
  return {.code = 1, .output = error.what()};
}

}  // namespace

Command threaded(const std::string& program, int openmp_threads, int blas_threads) {
  return {.arguments = {program},
          .environment = {{"OMP_NUM_THREADS", std::to_string(openmp_threads)},
                          {"OMP_THREAD_LIMIT", std::to_string(openmp_threads)},  // CHOLMOD asks for four.
                          {"OPENBLAS_NUM_THREADS", std::to_string(blas_threads)}}};
}

Exit run(const Command& command) {
  std::vector<std::string> words = words_of(command);
  std::vector<char*> argv(words.size() + 1, nullptr);
  std::transform(words.begin(), words.end(), argv.begin(), [](std::string& word) { return word.data(); });
  return run_child(command.seconds, SIGTERM, [&](int output) {
    const rlimit memory{command.bytes, command.bytes};
    if (command.bytes > 0) setrlimit(RLIMIT_AS, &memory);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execv(argv[0], argv.data());
    return 127;
  });
}

Exit run_copy(const std::function<std::string()>& work, double seconds) {
  omp_pause_resource(omp_pause_soft,
                     omp_get_initial_device());  // The copy would wait for threads that it lacks.
  malloc_trim(0);                                // It would copy each free page that it reuses.
  std::fflush(nullptr);
  return run_child(seconds, SIGKILL, [&](int output) {
    const Exit exit = result_of(work);
    for (std::string_view left = exit.output; !left.empty();) {
      const ssize_t count = write(output, left.data(), left.size());
      if (count < 0 && errno != EINTR) return 1;
      if (count > 0) left.remove_prefix(count);
    }
    return exit.code;
  });
}

std::string cause_of(const Exit& exit) {
  if (exit.code > 128) return strsignal(exit.code - 128);
  const std::string text = exit.output.substr(0, exit.output.find_last_not_of('\n') + 1);
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace gabp::study
