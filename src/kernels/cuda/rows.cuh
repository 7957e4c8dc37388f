// The `rows` of kernels/kernel.hpp on a GPU: one row, as one thread of its team sees it.
//
// Every thread of a team runs the whole equation. They share out the edges and add up what they found; only
// the first, the leader, stores the row's results.
#pragma once

#include <cstring>

#include "kernels/cuda/tiling.hpp"

#define GABP_EQUATION [[maybe_unused]] static __device__ __forceinline__

namespace gabp::kernels::cuda {

#include "kernels/equations/scalar.inc"

inline constexpr unsigned all_lanes = ~0U;

/// The sum over the lanes that differ from this one by a multiple of `spacing`. All get the same bits.
template <class V>
GABP_EQUATION V sum_over_warp(V value, int spacing = 1, unsigned lanes = all_lanes) {
  for (int distance = spacing; distance < warp_threads; distance *= 2) {
    unsigned words[sizeof(V) / sizeof(unsigned)];
    memcpy(words, &value, sizeof(V));
    for (unsigned& word : words) word = __shfl_xor_sync(lanes, word, distance);
    V other;
    memcpy(&other, words, sizeof(V));
    value = value + other;
  }
  return value;
}

template <class V>
static __device__ __noinline__ V sum_over_block(V value) {
  __shared__ V by_warp[block_warps];
  value = sum_over_warp(value);
  __syncthreads();
  if (threadIdx.x % warp_threads == 0) by_warp[threadIdx.x / warp_threads] = value;
  __syncthreads();
  value = by_warp[0];
  for (int warp = 1; warp < block_warps; ++warp) value = value + by_warp[warp];
  return value;
}

struct Team {
  int size = 1;  ///< A power of two up to a warp, or a block.
  int member = 0;
  unsigned lanes = all_lanes;  ///< Those of the warp that have a row.

  template <class V>
  __device__ __forceinline__ void total(V& value) const {
    if (size == 1) return;
    value = size == block_threads ? sum_over_block(value) : sum_over_warp(value, warp_threads / size, lanes);
  }
};

/// The pattern of the layout, which no kernel changes.
struct Pattern {
  Edges lower;
  Edges upper;
  const Index* column;
};

template <class T>
struct Edge {
  Index column;
  Index slot;
  __device__ T load(const T* a) const { return a[slot]; }
  __device__ void store(T* a, T value) const { a[slot] = value; }
  __device__ T neighbour(const T* v) const { return v[column]; }
  __device__ T receive(const Index* reverse, const T* a) const {
    return *static_cast<const volatile T*>(a + __ldg(reverse + slot));
  }
  __device__ void send(T* a, T value) const { *static_cast<volatile T*>(a + slot) = value; }
};

/// One thread's share of a row's edges in one triangle. Columns are read a batch ahead, the first while the
/// kernel before is still running.
class Walk {
 public:
  Walk() = default;
  __device__ __forceinline__ Walk(const Edges& edges, const Index* column, Index unit, bool sliced, int lane,
                                  const Team& team) {
    const int width = sliced ? slice_rows : 1;
    const Index place = __ldg(edges.columns + unit);
    slot_ = __ldg(edges.slot + unit) + lane + team.member * width;
    left_ = __ldg(edges.slot + unit + 1) - slot_;
    slot_step_ = team.size * width;
    column_ = place < 0 ? column + ~place + team.member : column + place + lane + team.member * width;
    column_step_ = place < 0 ? team.size : slot_step_;
    offset_ = place < 0 ? lane : 0;
    fetch();
  }

  template <class T, class Visit>
  __device__ __forceinline__ void each(const Visit& visit) {
    while (left_ > 0) {
      Edge<T> edges[batch];
      const Index left = next_batch(edges);
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        if (k * slot_step_ < left) visit(edges[k]);
      }
    }
  }

  template <class T>
  __device__ __forceinline__ T dot(const T* a, const T* v) {
    T sum = 0;
    while (left_ > 0) {
      Edge<T> edges[batch];
      const Index left = next_batch(edges);
      T factors[batch][2];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        factors[k][0] = k * slot_step_ < left ? edges[k].load(a) : 0;
        factors[k][1] = k * slot_step_ < left ? edges[k].neighbour(v) : 0;
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) sum += factors[k][0] * factors[k][1];
    }
    return sum;
  }

 private:
  static constexpr int batch = 4;

  __device__ __forceinline__ void fetch() {
#pragma unroll
    for (int k = 0; k < batch; ++k)
      ahead_[k] = k * slot_step_ < left_ ? __ldg(column_ + k * column_step_) : 0;
  }

  /// Returns the slots that were left before it.
  template <class T>
  __device__ __forceinline__ Index next_batch(Edge<T> (&edges)[batch]) {
    const Index left = left_;
#pragma unroll
    for (int k = 0; k < batch; ++k) edges[k] = {ahead_[k] + offset_, slot_ + k * slot_step_};
    slot_ += batch * slot_step_;
    left_ -= batch * slot_step_;
    column_ += batch * column_step_;
    fetch();
    return left;
  }

  const Index* column_;
  Index slot_;
  Index left_;
  int slot_step_;
  int column_step_;
  int offset_;
  Index ahead_[batch];
};

template <class T>
class Cursor {
 public:
  __device__ __forceinline__ void move_to(Index row, const Team& team = {}) {
    row_ = row;
    team_ = team;
    counts_ = leads();
  }
  __device__ __forceinline__ void find_edges(const Pattern& pattern, Index unit, bool sliced, int lane) {
    lower_ = Walk(pattern.lower, pattern.column, unit, sliced, lane, team_);
    upper_ = Walk(pattern.upper, pattern.column, unit, sliced, lane, team_);
  }

  __device__ Index index() const { return row_; }
  __device__ T splat(double number) const { return static_cast<T>(number); }
  __device__ T load(const T* v) const { return v[row_]; }
  __device__ void store(T* v, T value) const {
    if (leads()) v[row_] = value;
  }
  __device__ T gather(const Index* index, const T* v) const { return v[index[row_]]; }
  __device__ void will_stream(const Csr& /*a*/) const {}
  __device__ void will_gather(const T* /*v*/) const {}
  __device__ void add(int sum, T value) { sums_[sum] += counts_ ? value : 0; }
  __device__ T sum(int which) const { return sums_[which]; }

  __device__ __forceinline__ T lower(const T* a, const T* v) const { return dot(lower_, a, v); }
  __device__ __forceinline__ T upper(const T* a, const T* v) const { return dot(upper_, a, v); }
  template <class Visit, class... Totals>
  __device__ __forceinline__ void each_lower(const Visit& visit, Totals&... totals) {
    share([&] { Walk(lower_).each<T>(visit); }, totals...);
  }
  template <class Visit, class... Totals>
  __device__ __forceinline__ void each_upper(const Visit& visit, Totals&... totals) {
    share([&] { Walk(upper_).each<T>(visit); }, totals...);
  }
  template <class Visit, class... Totals>
  __device__ __forceinline__ void each_of(Index begin, Index end, const Visit& visit, Totals&... totals) {
    const auto loop = [&] {
#pragma unroll 4
      for (Index k = begin + team_.member; k < end; k += team_.size) visit(k);
    };
    share(loop, totals...);
  }

 private:
  __device__ bool leads() const { return team_.member == 0; }

  __device__ __forceinline__ T dot(Walk walk, const T* a, const T* v) const {
    T sum = walk.dot(a, v);
    team_.total(sum);
    return sum;
  }

  template <class Loop, class... Totals>
  __device__ __forceinline__ void share(const Loop& loop, Totals&... totals) {
    if (!leads()) ((totals = Totals{}), ...);
    counts_ = true;
    loop();
    counts_ = leads();
    (team_.total(totals), ...);
  }

  T sums_[max_sums] = {};
  Index row_ = 0;
  Team team_;
  bool counts_ = true;  ///< What this thread adds is its own: it leads, or it is at its share of the edges.
  Walk lower_;
  Walk upper_;
};

}  // namespace gabp::kernels::cuda
