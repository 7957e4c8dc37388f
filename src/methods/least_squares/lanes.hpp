// Several vectors side by side, so that one pass over a matrix serves them all. Code for a type V works on
// one vector if V is double, and on four if it is Lanes.
#pragma once

#include <cstddef>

namespace gabp {

struct Lanes {
  using Register [[gnu::vector_size(32), gnu::aligned(16)]] = double;
  Register all;

  void operator+=(const Lanes& other) { all += other.all; }
  void operator-=(const Lanes& other) { all -= other.all; }
  friend Lanes operator+(const Lanes& a, const Lanes& b) { return {a.all + b.all}; }
  friend Lanes operator*(const Lanes& a, const Lanes& b) { return {a.all * b.all}; }
  friend Lanes operator*(double a, const Lanes& b) { return {a * b.all}; }
};

inline double lane(double value, std::size_t /*k*/) { return value; }
inline double lane(const Lanes& values, std::size_t k) { return values.all[k]; }
inline void set_lane(double& place, std::size_t /*k*/, double value) { place = value; }
inline void set_lane(Lanes& place, std::size_t k, double value) { place.all[k] = value; }

#if defined(__x86_64__) && !defined(__FMA__)
template <class Body>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Body& body) {
  body();
}

/// Runs `body`, compiled for wide registers and fused multiply-add if this processor has them.
template <class Body>
void with_wide_instructions(const Body& body) {
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2(body);
  body();
}
#else
template <class Body>
void with_wide_instructions(const Body& body) {
  body();
}
#endif

}  // namespace gabp
