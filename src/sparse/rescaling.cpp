#include "sparse/rescaling.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "sparse/shape.hpp"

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

/// The share of a sample of the rows of S A S whose sums are under −`excess` times the diagonal, where S =
/// diag(s(i)).
template <class Scaling>
double overdrawn_share(const Csr& a, double excess, const Scaling& s) {
  Index sampled = 0;
  Index overdrawn = 0;
  for (Index i = 0; i < a.size; i += 1 + a.size / 211, ++sampled) {
    double sum = 0;
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k)
      sum += a.value[k] / a.diagonal[i] * (s(a.column[k]) / s(i));
    overdrawn += sum < -1 - excess ? 1 : 0;
  }
  return static_cast<double>(overdrawn) / sampled;
}

/// Moves s towards a null vector by Gauss-Seidel sweeps on A s = 0, which keep its signs. That finds units
/// that the diagonal does not show, such as the roots of the degrees in a normalised Laplacian.
void relax(const Csr& a, Vector<double>& s) {
  constexpr int sweeps = 6;
  const Vector<double> start = s;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (Index step = 0; step < a.size; ++step) {
      const Index i = sweep % 2 == 0 ? step : a.size - 1 - step;
      double pull = 0;
      for (Index k = a.start[i]; k < a.start[i + 1]; ++k) pull -= a.value[k] * s[a.column[k]];
      if (pull != 0) s[i] = start[i] * std::clamp(pull / (a.diagonal[i] * start[i]), 1e-3, 1e3);
    }
  }
}

}  // namespace

Vector<double> find_rescaling(const Csr& a, const Facts& facts) {
  const bool repulsive = facts.repulsive_share > 0.2 * a.size;
  Vector<double> scaling = repulsive ? attractive_signs(a, facts.diagonal_sign()) : Vector<double>();
  if ((repulsive && scaling.empty()) || facts.undominated_rows <= a.size / 10) return scaling;

  const auto current = [&](Index i) { return scaling.empty() ? 1 : scaling[i]; };
  const auto unit_diagonal = [&](Index i) {
    return current(i) / (a.diagonal[i] != 0 ? std::sqrt(std::abs(a.diagonal[i])) : 1);
  };
  if (const double share = overdrawn_share(a, 0.1, current);
      share > 0.1 && 2 * overdrawn_share(a, 0.1, unit_diagonal) < share) {
    scaling.resize(a.size, 1.0);
    for (Index i = 0; i < a.size; ++i) scaling[i] = unit_diagonal(i);
  }
  // One level needs no null vector.
  if (a.size < smallest_for_levels) return scaling;
  if (const double share = overdrawn_share(a, 0.02, current); share > 0.1 && !looks_like_expander(a)) {
    Vector<double> relaxed = scaling.empty() ? Vector<double>(a.size, 1.0) : scaling;
    relax(a, relaxed);
    if (2 * overdrawn_share(a, 0.02, [&](Index i) { return relaxed[i]; }) < share) return relaxed;
  }
  return scaling;
}

}  // namespace gabp
