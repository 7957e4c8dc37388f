#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "gabp/options.hpp"

namespace gabp {

/// Ends a solve whose residual has come down to the size of one direction's share of the probe, and then
/// rests or soars, as it does if that direction is null. A weak direction only makes it rise and fall again.
class LevellingWatch {
 public:
  LevellingWatch(double load_size, const Options& callers) : load_size_(load_size), callers_(&callers) {}

  bool operator()(const Progress& progress) {
    constexpr double largest_share = 10;
    const double size = progress.residual * load_size_;
    least_ = std::min(least_, size);
    if (size < level_ / 2 || size > 2 * level_) {
      level_ = size;
      level_since_ = progress.iteration;
    }
    const bool rests = least_ < largest_share && progress.iteration > 4 + level_since_ * 5 / 4;
    has_levelled_ = rests || size > 1e5 * least_;
    return !has_levelled_ && (!callers_->callback || callers_->callback(progress));
  }

  [[nodiscard]] bool has_levelled() const { return has_levelled_; }

 private:
  double load_size_;
  const Options* callers_;
  double least_ = std::numeric_limits<double>::infinity();
  double level_ = least_;
  std::int64_t level_since_ = 0;
  bool has_levelled_ = false;
};

}  // namespace gabp
