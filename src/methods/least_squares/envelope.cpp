#include "methods/least_squares/envelope.hpp"

#include <algorithm>

#include "methods/least_squares/lanes.hpp"

namespace gabp {
namespace {

/// The last terms go one by one, since they have only just been written.
double dot(const double* a, const double* b, Index count) {
  Index k = 0;
  double sum = 0;
  if (count > 10) {
    Lanes sums{};
    for (; k + 6 <= count; k += 4)
      sums += Lanes{{a[k], a[k + 1], a[k + 2], a[k + 3]}} * Lanes{{b[k], b[k + 1], b[k + 2], b[k + 3]}};
    sum = (lane(sums, 0) + lane(sums, 2)) + (lane(sums, 1) + lane(sums, 3));
  }
  for (; k < count; ++k) sum += a[k] * b[k];
  return sum;
}

}  // namespace

EnvelopeFactor::EnvelopeFactor(const WeightedRows& rows) : start_(rows.unknowns() + 1, 0) {
  const SparseRows& h = rows.h();
  for (Index i = 0; i < h.height(); ++i) {
    if (rows.weight[i] == 0) continue;
    for (Index k = h.start[i] + 1; k < h.start[i + 1]; ++k) {
      std::int64_t& width = start_[h.column[k] + 1];
      width = std::max<std::int64_t>(width, h.column[k] - h.column[h.start[i]]);
    }
  }
  // An entry costs at most the shorter of its own row and its column's, so a few long rows cost little.
  for (Index i = 0; i < h.width; ++i) {
    const std::int64_t width = start_[i + 1];
    const std::int64_t earlier_entries = start_[i] - start_[i - width];
    multiplications_ += static_cast<double>(width + std::min(width * width / 2, earlier_entries));
    start_[i + 1] += start_[i];
  }
}

inline void EnvelopeFactor::add_row(const SparseRows& h, Index i, double weight) {
  constexpr Index shortest_run = 8;
  const Index* const column = h.column.data() + h.start[i];
  const double* const value = h.value.data() + h.start[i];
  for (Index k = 0, length = h.length(i); k < length; ++k) {
    const double own = weight * value[k];
    const std::int64_t row = origin(column[k]);
    diagonal_[column[k]] += own * value[k];
    if (k >= shortest_run && column[k - 1] - column[0] == k - 1) {
      double* const run = &lower_[row + column[0]];
#pragma omp simd
      for (Index other = 0; other < k; ++other) run[other] += own * value[other];
    } else {
      for (Index other = 0; other < k; ++other) lower_[row + column[other]] += own * value[other];
    }
  }
}

/// First u_j = A_ij − Σ_{k<j} u_k L_jk, and then L_ij = u_j / D_j and D_i = A_ii − Σ u_j L_ij.
inline bool EnvelopeFactor::eliminate(Index i) {
  double* const l = lower_.data();
  const std::int64_t own = origin(i);
  for (Index j = first(i) + 1; j < i; ++j) {
    const std::int64_t other = origin(j);
    const Index k = std::max(first(i), first(j));
    l[own + j] -= dot(l + (own + k), l + (other + k), j - k);
  }
  double pivot = diagonal_[i];
  for (Index j = first(i); j < i; ++j) {
    const double entry = l[own + j] * diagonal_[j];
    pivot -= l[own + j] * entry;
    l[own + j] = entry;
  }
  diagonal_[i] = 1 / pivot;
  return pivot > 0;
}

bool EnvelopeFactor::factorise(const WeightedRows& rows) {
  lower_.assign(entries(), 0.0);
  diagonal_.assign(rows.unknowns(), 0.0);
  bool is_definite = true;
  with_wide_instructions([&] {
    for (Index i = 0; i < rows.h().height(); ++i) {
      if (rows.weight[i] > 0) add_row(rows.h(), i, rows.weight[i]);
    }
    for (Index i = 0; i < rows.unknowns() && is_definite; ++i) is_definite = eliminate(i);
  });
  return is_definite;
}

template <class V>
void EnvelopeFactor::solve(std::span<const V> r, std::span<V> v) const {
  with_wide_instructions([this, r, v] {
    const auto n = static_cast<Index>(r.size());
    for (Index i = 0; i < n; ++i) {
      V sum = r[i];
      for (Index j = first(i); j < i; ++j) sum -= lower_[origin(i) + j] * v[j];
      v[i] = sum;
    }
    for (Index i = 0; i < n; ++i) v[i] = diagonal_[i] * v[i];
    for (Index i = n - 1; i > 0; --i) {
      const V solved = v[i];
      for (Index j = i - 1; j >= first(i); --j) v[j] -= lower_[origin(i) + j] * solved;
    }
  });
}
template void EnvelopeFactor::solve(std::span<const double>, std::span<double>) const;
template void EnvelopeFactor::solve(std::span<const Lanes>, std::span<Lanes>) const;

}  // namespace gabp
