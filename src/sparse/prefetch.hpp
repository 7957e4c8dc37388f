#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "sparse/csr.hpp"

namespace gabp {

/// Fetches what lies `bytes` beyond `place`, which may be outside its array. Loops with indirect loads leave
/// the processor no room to run far enough ahead by itself.
[[gnu::always_inline]] inline void prefetch_beyond(const void* place, std::ptrdiff_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(place) + bytes));
}

[[gnu::always_inline]] inline void prefetch_row(const Csr& a, Index i) {
  const Index end = a.start[i + 1];
  for (Index k = a.start[i]; k < end; k += 8) {
    __builtin_prefetch(a.column + k);
    __builtin_prefetch(a.value + k);
  }
  __builtin_prefetch(a.column + end);
  __builtin_prefetch(a.value + end);
  __builtin_prefetch(a.diagonal + i);
}

/// For a loop that is at entry k of 0 to `last`: the entry whose target it should fetch now.
inline Index entry_ahead(Index k, Index last) {
  constexpr Index distance = 64;
  return std::min(k, last - distance) + distance;
}

/// For a loop that reads the rows in order, and is at row i.
[[gnu::always_inline]] inline void prefetch_later_rows(const Csr& a, Index i) {
  constexpr std::ptrdiff_t entries = 512;
  prefetch_beyond(a.column + a.start[i], entries * std::ptrdiff_t{sizeof(Index)});
  prefetch_beyond(a.value + a.start[i], entries * std::ptrdiff_t{sizeof(double)});
}

}  // namespace gabp
