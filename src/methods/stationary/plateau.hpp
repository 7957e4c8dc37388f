#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kernels/sweeps.hpp"
#include "methods/route.hpp"

namespace gabp {

/// Turns the squared residuals of a stationary method into steps. They are true residuals of the correction,
/// so rounding shows as a plateau after a good fall, and a new start is then due.
class PlateauWatch {
 public:
  PlateauWatch() = default;
  explicit PlateauWatch(const kernels::SweepSums& first) : first_(first) {}

  Step step(const kernels::SweepSums& now, std::int64_t sweeps = 1) {
    Step result{.residual = std::sqrt(kernels::ratio(now.plain, first_.plain)),
                .scaled = std::sqrt(kernels::ratio(now.scaled, first_.scaled)),
                .iterations = sweeps};
    const double worst = std::max(result.residual, result.scaled);
    sweeps_ += sweeps;
    if (worst < level_ || worst > 30 * level_) {
      level_ = worst;
      level_since_ = sweeps_;
    }
    result.exhausted = level_ < 1e-4 && sweeps_ > 50 + level_since_ + level_since_ / 4;
    return result;
  }

 private:
  kernels::SweepSums first_{};
  double level_ = 1;
  std::int64_t level_since_ = 0;
  std::int64_t sweeps_ = 0;
};

}  // namespace gabp
