// Signs, in a method's own estimates, that a run will not converge.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include "gabp/matrix.hpp"
#include "gabp/result.hpp"

namespace gabp {

/// Tells a run that still converges, however slowly, from one that has stopped.
class Patience {
 public:
  explicit Patience(Index size)
      : allowance_(1000 + std::min<std::int64_t>(std::int64_t{10} * size, 20'000)) {}

  std::optional<Status> verdict(std::int64_t iteration, double residual) {
    if (residual < 0.99 * best_) {
      best_ = residual;
      best_at_ = iteration;
    }
    if (iteration <= allowance_ + 4 * best_at_) return std::nullopt;
    return residual > 100 * best_ ? Status::diverged : Status::stalled;
  }

 private:
  std::int64_t allowance_;
  double best_ = std::numeric_limits<double>::infinity();
  std::int64_t best_at_ = 0;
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
