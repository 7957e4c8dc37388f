#include "cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

namespace gabp::cli {

constexpr const char* erase_line = "\r\x1b[K";

ProgressLine::~ProgressLine() {
  if (is_shown_) std::fputs(erase_line, stderr);
}

void ProgressLine::show(const std::string& text) {
  is_shown_ = isatty(STDERR_FILENO) != 0;
  if (is_shown_) std::fputs((erase_line + text).c_str(), stderr);
}

std::function<bool(const Progress&)> ProgressLine::callback() {
  if (isatty(STDERR_FILENO) == 0) return {};
  return [this](const Progress& progress) {
    if (clock_.seconds() < next_update_) return true;
    next_update_ = clock_.seconds() + 0.2;
    show(fmt::format("iteration {}, residual {:.1e}, {:.0f} s", progress.iteration, progress.residual,
                     progress.seconds));
    return true;
  };
}

}  // namespace gabp::cli
