// Random numbers that depend on a key and on nothing else.
#pragma once

#include <cstdint>

#include "gabp/matrix.hpp"
#include "sparse/memory.hpp"

namespace gabp {

/// Word `counter` of the stream `key`, by the SplitMix64 generator. Any thread may ask for any word.
inline std::uint64_t random_word(std::uint64_t key, std::uint64_t counter) {
  std::uint64_t z = key + (counter + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

/// The same as a number in [−1, 1].
inline double random_real(std::uint64_t key, std::uint64_t counter) {
  return static_cast<double>(static_cast<std::int64_t>(random_word(key, counter))) * 0x1p-63;
}

/// The first numbers of a stream, times `bound`. They have the variance bound² / 3.
inline Vector<double> uniform_noise(Index size, std::uint64_t key, double bound = 1) {
  Vector<double> noise(size);
  for (Index i = 0; i < size; ++i) noise[i] = bound * random_real(key, i);
  return noise;
}

}  // namespace gabp
