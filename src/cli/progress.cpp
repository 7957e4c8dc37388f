#include "cli/progress.hpp"

#include <unistd.h>

#include <cstdio>

namespace gabp::cli {

constexpr const char* erase_line = "\r\x1b[K";

ProgressLine::~ProgressLine() {
  if (is_shown_) std::fputs(erase_line, stderr);
}

std::function<bool(const Progress&)> ProgressLine::callback() {
  if (isatty(STDERR_FILENO) == 0) return {};
  return [this](const Progress& progress) {
    if (Clock::now() < next_update_) return true;
    next_update_ = Clock::now() + std::chrono::milliseconds(200);
    is_shown_ = true;
    std::fprintf(stderr, "%siteration %lld, residual %.1e, %.0f s", erase_line,
                 static_cast<long long>(progress.iteration), progress.residual, progress.seconds);
    return true;
  };
}

}  // namespace gabp::cli
