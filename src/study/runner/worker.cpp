#include "study/runner/worker.hpp"

#include <malloc.h>
#include <sys/time.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <iostream>

namespace gabp::study {
namespace {

/// Zero seconds cancels it.
void set_alarm(double seconds) {
  std::signal(SIGALRM, [](int) { _exit(out_of_time); });
  const auto microseconds = static_cast<long>(std::ceil(seconds * 1e6));
  const itimerval timer{{0, 0}, {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

/// Returns freed pages to the system, so that nobody starts on warm memory or is charged for the loading.
void reset_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
}

double bytes_in_status(std::string_view key) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != key;) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

}  // namespace

double peak_memory() { return bytes_in_status("VmHWM:"); }
double data_memory() { return bytes_in_status("RssAnon:"); }

Meter::Meter(const Task& task) {
  reset_peak_memory();
  set_alarm(task.seconds + task.grace_seconds);
  clock_ = {};
}

void Meter::stop(Report& report) const {
  report.solve_seconds = elapsed() - setup_seconds_;
  report.setup_seconds = setup_seconds_;
  set_alarm(0);
  report.peak_bytes = peak_memory();
}

int serve(const std::filesystem::path& folder, Solve* solve) try {
  if (const auto answer = solve(load<CsrSystem>(folder), load<Task>(folder))) save(folder, *answer);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace gabp::study
