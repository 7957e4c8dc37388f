#pragma once

#include <functional>
#include <string>

#include "gabp/options.hpp"
#include "sparse/stopwatch.hpp"

namespace gabp::cli {

/// A line on standard error that follows a long solve or study, and is erased at the end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// For Options::callback, while this object lives. Empty unless standard error is a terminal.
  [[nodiscard]] std::function<bool(const Progress&)> callback();

  /// Replaces the line, if standard error is a terminal.
  void show(const std::string& text);

 private:
  Stopwatch clock_;
  double next_update_ = 1;  ///< In seconds.
  bool is_shown_ = false;
};

}  // namespace gabp::cli
