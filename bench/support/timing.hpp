#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "sparse/stopwatch.hpp"

namespace gabp::bench {

template <class Work>
double seconds_of(const Work& work) {
  const Stopwatch clock;
  work();
  return clock.seconds();
}

/// The middle item by `key`, or the greater of the middle two.
template <class T, class Key = std::identity>
T median(std::vector<T> items, Key key = {}) {
  std::ranges::sort(items, {}, key);
  return items[items.size() / 2];
}

template <class Work>
double median_seconds(int runs, const Work& work) {
  std::vector<double> seconds(runs);
  for (double& taken : seconds) taken = seconds_of(work);
  return median(seconds);
}

}  // namespace gabp::bench
