#pragma once

#include <cstdint>

namespace gabp {

/// Word `counter` of the stream `key`, by the SplitMix64 generator. Any thread may ask for any word.
inline std::uint64_t random_word(std::uint64_t key, std::uint64_t counter) {
  std::uint64_t z = key + (counter + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

}  // namespace gabp
