#include "sparse/rescaling.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace gabp {
namespace {

/// Signs that make nearly every coupling attractive, or nothing. Each row, in breadth-first order, takes the
/// sign that its signed neighbours pull it to; the search ends as soon as too many pull the other way.
Vector<double> attractive_signs(const Csr& a, double diagonal_sign) {
  constexpr std::int8_t unseen = 0;
  constexpr std::int8_t queued = 2;
  Vector<std::int8_t> state(a.size, unseen);
  Vector<Index> queue(a.size);
  Index end = 0;
  double conflict = 0;
  for (Index root = 0, done = 0; root < a.size; ++root) {
    if (state[root] != unseen) continue;
    for (queue[end++] = root; done < end; ++done) {
      const Index i = queue[done];
      double pull = 0;
      double total = 0;
      for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
        std::int8_t& other = state[a.column[k]];
        if (other == unseen && a.value[k] != 0) {
          other = queued;
          queue[end++] = a.column[k];
        }
        const int sign = other % 2;
        pull -= diagonal_sign * a.value[k] * sign;
        total += std::abs(a.value[k] * sign);
      }
      state[i] = pull < 0 ? -1 : 1;
      conflict += total > 0 ? 1 - std::abs(pull) / total : 0;
      if (conflict > 0.1 * done + std::min(20.0, 0.1 * a.size)) return {};
    }
  }
  return {state.begin(), state.end()};
}

/// Whether giving A a unit diagonal mends most of the rows whose sums are far below zero, in a sample.
bool unit_diagonal_balances(const Csr& a, double diagonal_sign, const Vector<double>& signs) {
  Index sampled = 0;
  Index before = 0;
  Index after = 0;
  for (Index i = 0; i < a.size; i += 1 + a.size / 211, ++sampled) {
    const double own = std::abs(a.diagonal[i]);
    double sum = 0;
    double scaled_sum = 0;
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      const Index j = a.column[k];
      const double value = diagonal_sign * (signs.empty() ? 1 : signs[i] * signs[j]) * a.value[k];
      sum += value / own;
      scaled_sum += value / std::sqrt(own) / std::sqrt(std::abs(a.diagonal[j]));
    }
    before += sum < -1.1 ? 1 : 0;
    after += scaled_sum < -1.1 ? 1 : 0;
  }
  return before * 10 > sampled && after * 2 < before;
}

}  // namespace

Vector<double> find_rescaling(const Csr& a, const Facts& facts) {
  const double sign = facts.diagonal_sign();
  const bool repulsive = facts.repulsive_share > 0.2 * a.size;
  Vector<double> scaling = repulsive ? attractive_signs(a, sign) : Vector<double>();
  const bool attractive = !repulsive || !scaling.empty();
  if (attractive && facts.undominated_rows > a.size / 10 && unit_diagonal_balances(a, sign, scaling)) {
    scaling.resize(a.size, 1.0);
    for (Index i = 0; i < a.size; ++i)
      scaling[i] /= a.diagonal[i] != 0 ? std::sqrt(std::abs(a.diagonal[i])) : 1;
  }
  return scaling;
}

}  // namespace gabp
