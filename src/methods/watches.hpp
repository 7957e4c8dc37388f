// Signs, in a method's own estimates, that a run will not converge.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "gabp/matrix.hpp"
#include "gabp/result.hpp"

namespace gabp {

/// Tells a run that still converges, however slowly, from one that has stopped. It converges while it reaches
/// new lows, or while its peaks fall: a residual that swings may take long to pass a lucky early low.
class Patience {
 public:
  explicit Patience(Index size)
      : allowance_(1000 + std::min<std::int64_t>(std::int64_t{10} * size, 20'000)) {}

  std::optional<Status> verdict(std::int64_t iteration, double residual) {
    if (residual < least_fall * best_) {
      best_ = residual;
      best_at_ = iteration;
    }
    peak_ = std::max(peak_, residual);
    if (iteration >= window_end_) {
      peaks_fall_ = peak_ < least_fall * earlier_peak_;
      earlier_peak_ = std::exchange(peak_, 0);
      window_end_ = 2 * iteration;
    }
    if (peaks_fall_ || iteration <= allowance_ + 4 * best_at_) return std::nullopt;
    return residual > 100 * best_ ? Status::diverged : Status::stalled;
  }

 private:
  static constexpr double least_fall = 0.99;

  std::int64_t allowance_;
  double best_ = std::numeric_limits<double>::infinity();
  std::int64_t best_at_ = 0;
  std::int64_t window_end_ = 1;  // Each window is as long as the run before it.
  double peak_ = 0;
  double earlier_peak_ = 0;
  bool peaks_fall_ = false;
};

/// When b has a part along a null vector, a Krylov method's residual levels off while x grows without bound.
/// This says so once x's own rounding nears that level, which takes an eigenvalue under about 1e-13.
class Runaway {
 public:
  explicit Runaway(double residual) : level_(residual), size_at_level_(residual) {}

  bool seen(double residual, double size) {
    if (residual < level_ / 2) {
      level_ = residual;
      size_at_level_ = std::max(size, size_at_level_);
    }
    return size > 1e4 * size_at_level_ && 1000 * std::numeric_limits<double>::epsilon() * size > level_;
  }

 private:
  double level_;
  double size_at_level_;
};

}  // namespace gabp
