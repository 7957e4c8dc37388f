// Fixed partitions of work, so that results depend on the thread count asked for and on nothing else.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cstdint>
#include <exception>

#include "gabp/matrix.hpp"

namespace gabp {

inline constexpr int max_threads = 256;

/// The threads worth starting for a pass over `work` numbers, at most `threads` (0: OpenMP's default).
inline int threads_for(std::int64_t work, int threads) {
  constexpr std::int64_t work_per_thread = 20'000;
  const int allowed = std::min(threads > 0 ? threads : omp_get_max_threads(), max_threads);
  return static_cast<int>(std::clamp<std::int64_t>(work / work_per_thread, 1, allowed));
}

/// Where part `part` of `parts` equal parts of [0, size) begins.
inline Index part_begin(Index size, int part, int parts) {
  return static_cast<Index>(std::int64_t{size} * part / parts);
}

/// Calls body(part) for each part, each on a thread of its own. An exception reaches the caller.
template <class Body>
void for_each_part(int parts, const Body& body) {
  if (parts == 1) return body(0);
  std::exception_ptr failure;
#pragma omp parallel for num_threads(parts) schedule(static, 1)
  for (int part = 0; part < parts; ++part) {
    try {
      body(part);
    } catch (...) {
#pragma omp critical(gabp_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

/// Calls body(part, begin, end) on `parts` equal ranges of [0, size).
template <class Body>
void for_each_range(Index size, int parts, const Body& body) {
  for_each_part(
      parts, [&](int part) { body(part, part_begin(size, part, parts), part_begin(size, part + 1, parts)); });
}

}  // namespace gabp
