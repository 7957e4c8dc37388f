// The message rule, on a matrix's own rows. The message j → i is kept at the entry (i, j), so a variable's
// incoming messages lie side by side.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "gabp/factor_graph.hpp"
#include "sparse/csr.hpp"

namespace gabp {

/// For each entry (i, j), the place of (j, i).
std::vector<Index> reverse_entries(const Csr& a);

Index largest_degree(const Csr& a);

inline Gaussian operator+(Gaussian u, Gaussian v) {
  return {u.precision + v.precision, u.information + v.information};
}
inline Gaussian operator*(double c, Gaussian u) { return {c * u.precision, c * u.information}; }

/// Whether a precision can be divided by.
inline bool is_pivot(double precision) { return std::isfinite(precision) && std::isfinite(1 / precision); }

/// Calls deliver(k, message) for the message to each neighbour k of a variable:
///
///     (q, h) = unary + c·Σ_{l≠k} incoming_l + (c − 1)·incoming_k,
///     g = −A_k / (c q),   message = (g A_k / c, g h).
///
/// Each sum is a prefix plus a suffix, so a hub costs its degree and no message is ever subtracted.
/// `incoming` is a span of what converts to a Gaussian, and coupling[k] is A_k. `scratch` has room for the
/// degree. Returns false if some q is zero.
template <class Incoming, class Coupling, class Deliver>
[[gnu::always_inline]] inline bool compute_messages(Gaussian unary, const Incoming& incoming,
                                                    const Coupling& coupling, double c, Gaussian* scratch,
                                                    const Deliver& deliver) {
  const auto degree = static_cast<Index>(incoming.size());
  Gaussian later;
  for (Index k = degree - 1; k >= 0; --k) {
    scratch[k] = later;
    later = later + c * Gaussian(incoming[k]);
  }
  bool sound = true;
  Gaussian earlier = unary;
  for (Index k = 0; k < degree; ++k) {
    const Gaussian own(incoming[k]);
    const Gaussian others = earlier + scratch[k];
    const Gaussian cavity = c == 1 ? others : others + (c - 1) * own;
    earlier = earlier + c * own;
    const double share = coupling[k] / c;
    double gain = -share / cavity.precision;
    if (!std::isfinite(gain * share)) [[unlikely]] {
      gain = 0;
      sound = sound && share == 0;
      if (share != 0) continue;
    }
    deliver(k, Gaussian{gain * share, gain * cavity.information});
  }
  return sound;
}

}  // namespace gabp
