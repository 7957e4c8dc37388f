#include "analysis/marginals/probes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/marginals/findings.hpp"
#include "sparse/noise.hpp"
#include "sparse/parallel.hpp"

namespace gabp {
namespace {

using Lanes = Probes::Lanes;

/// Calls body(lane) for each lane, in straight code that the compiler turns into vector operations.
template <class Body>
[[gnu::always_inline]] inline void for_lanes(const Body& body) {
#pragma GCC unroll 8
  for (int lane = 0; lane < Probes::count; ++lane) body(lane);
}

}  // namespace

Probes::Probes(const Csr& a, int threads)
    : a_(a),
      parts_(threads_for(a.nonzeros() / 4, threads)),
      entry_work_(batch_entry_work(misses_cache(a))),
      value_(a.entries()),
      now_(a.size),
      before_(a.size) {
  const Vector<double> unit = unit_scales(a);
  for (Index i = 0; i < a.size; ++i) {
    double squares = 0;
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      value_[k] = a.value[k] * unit[i] * unit[a.column[k]];
      squares += value_[k] * value_[k];
    }
    mean_square_ += squares / a.size;
  }
}

template <class Body>
Lanes Probes::sum_ranges(const Body& body) {
  std::vector<Lanes> sums(parts_);
  for_each_range(a_.size, parts_, [&](int part, Index begin, Index end) { sums[part] = body(begin, end); });
  for (int part = 1; part < parts_; ++part) for_lanes([&](int l) { sums[0][l] += sums[part][l]; });
  return sums[0];
}

template <class Body>
Lanes Probes::sum_rows(const Body& body) {
  return sum_ranges([&](Index begin, Index end) {
    const Body own = body;  // A local copy, which no store to the vectors can alias.
    Lanes sum{};
    for (Index i = begin; i < end; ++i) {
      const Lanes term = own(i);
      for_lanes([&](int l) { sum[l] += term[l]; });
    }
    return sum;
  });
}

/// The entries are uniform: signs alone would miss the vector (1, −1, 0, …) half of the time.
void Probes::start(std::uint64_t key) {
  const Lanes squares = sum_rows([key, now = now_.data(), before = before_.data()](Index i) {
    Lanes z;
    for_lanes([&](int l) { z[l] = std::numbers::sqrt3 * random_real(key, std::uint64_t{count} * i + l); });
    now[i] = z;
    before[i] = {};
    for_lanes([&](int l) { z[l] *= z[l]; });
    return z;
  });
  key_ = key;
  steps_ = 0;
  back_ = message_ = {};
  for (int l = 0; l < count; ++l) {
    t_[l] = {.weight = squares[l]};
    residual_[l] = std::sqrt(squares[l]);
    scale_[l] = 1 / residual_[l];
  }
}

void Probes::step() {
  const Lanes* now = now_.data();
  Lanes* next = before_.data();
  const LanczosProduct product{{a_.size, a_.start, a_.column, value_.data()}, now, next, scale_, back_};
  Lanes diagonal = sum_ranges([&](Index begin, Index end) { return multiply_rows(product, begin, end); });
  Lanes along;
  for_lanes([&](int l) { along[l] = (diagonal[l] *= scale_[l]) * scale_[l]; });
  const Lanes squares = sum_rows([now, next, along](Index i) {
    Lanes w = next[i];
    for_lanes([&](int l) { w[l] -= along[l] * now[i][l]; });
    next[i] = w;
    for_lanes([&](int l) { w[l] *= w[l]; });
    return w;
  });
  now_.swap(before_);
  ++steps_;
  for (int l = 0; l < count; ++l) {
    if (scale_[l] != 0) record(l, diagonal[l], std::sqrt(squares[l]));
  }
}

void Probes::record(int lane, double diagonal, double beside) {
  constexpr double least_eigenvalue = 1e-14;
  constexpr double exhausted = 1e-10;
  const double pivot = diagonal - least_eigenvalue - message_[lane];
  if (!(pivot > 0 && std::isfinite(beside)))
    throw not_definite("some x has xᵀAx ≤ 0 to working precision, so it is indefinite or singular");
  if (beside < exhausted * std::min(pivot, 1.0)) beside = 0;
  t_[lane].diagonal.push_back(diagonal);
  t_[lane].beside.push_back(beside);
  message_[lane] = beside * beside / pivot;
  residual_[lane] *= beside / pivot;
  back_[lane] = beside * scale_[lane];
  scale_[lane] = beside > 0 ? 1 / beside : 0;
}

void Probes::converge(double residual, const Watcher& watch) {
  constexpr int most_steps = 20'000;
  do {
    if (steps_ == most_steps)
      throw Refusal{Status::stalled,
                    "the matrix is singular, or too ill-conditioned for any but the exact method"};
    step();
    watch(work());
  } while (std::ranges::max(residual_) > residual);
}

Vector<Lanes> Probes::inverse_root() {
  std::array<std::vector<double>, count> columns;
  for (int l = 0; l < count; ++l) {
    columns[l] = inverse_root_column(t_[l]);
    columns[l].resize(steps_);
  }
  Vector<Lanes> x(a_.size, Lanes{});
  const int steps = steps_;
  for (start(key_);; step()) {
    Lanes share;
    for_lanes([&](int l) { share[l] = std::sqrt(t_[l].weight) * columns[l][steps_] * scale_[l]; });
    sum_rows([out = x.data(), now = now_.data(), share](Index i) {
      Lanes sum = out[i];
      for_lanes([&](int l) { sum[l] += share[l] * now[i][l]; });
      out[i] = sum;
      return Lanes{};
    });
    if (steps_ + 1 == steps) return x;
  }
}

}  // namespace gabp
