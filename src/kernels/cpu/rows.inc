// The `rows` of kernels/kernel.hpp on a CPU. Compiled once for each instruction set.

namespace hn = hwy::HWY_NAMESPACE;

#undef GABP_EQUATION
#define GABP_EQUATION [[maybe_unused]] static HWY_INLINE

#include "kernels/equations/scalar.inc"

template <class V, class = hn::TFromV<V>>
GABP_EQUATION V magnitude(V v) {
  return hn::Abs(v);
}

template <class Mask, class V, class = hn::TFromV<V>>
GABP_EQUATION V choose(Mask condition, V yes, V no) {
  return hn::IfThenElse(condition, yes, no);
}

template <class T>
using Lanes = hn::CappedTag<T, slice_rows>;

/// Builds the vector from scalar loads. That is up to 2.7 times as fast as a gather instruction on AMD's
/// processors, and spares Intel's the microcode that slows gathers there.
template <class D>
GABP_EQUATION hn::Vec<D> gather_lanes(D d, const Index* index, const hn::TFromD<D>* from) {
  constexpr std::size_t lanes = hn::MaxLanes(D());
#if HWY_TARGET != HWY_SCALAR
  if constexpr (lanes * sizeof(*from) > 16) {
    const hn::Half<D> half;
    const auto low = gather_lanes(half, index, from);
    return hn::Combine(d, gather_lanes(half, index + lanes / 2, from), low);
  } else
#endif
  {
    std::array<hn::TFromD<D>, lanes> values;  // NOLINT(cppcoreguidelines-pro-type-member-init)
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < lanes; ++lane) values[lane] = from[index[lane]];
    return hn::LoadU(d, values.data());
  }
}

template <int Direction>
GABP_EQUATION void prefetch_ahead(const void* place) {
  if constexpr (Direction != 0) prefetch_beyond(place, Direction * 3072);
}

/// Loads, stores and constants for a vector of rows, in a sweep that moves in `Direction` (0: no
/// prefetching).
template <class T, int Direction = 0>
struct VectorAccess {
  using Scalar = T;
  using Value = hn::Vec<Lanes<T>>;
  static constexpr Index width = hn::MaxLanes(Lanes<T>());
  static constexpr Index unit_rows = slice_rows;

  static HWY_INLINE Value splat(double number) { return hn::Set(Lanes<T>(), static_cast<T>(number)); }
  static HWY_INLINE Value read(const T* from) {
    prefetch_ahead<Direction>(from);
    return hn::LoadU(Lanes<T>(), from);
  }
  static HWY_INLINE void write(T* to, Value value) {
    prefetch_ahead<Direction>(to);
    hn::StoreU(value, Lanes<T>(), to);
  }
  static HWY_INLINE Value read(const Index* index, const T* from) {
    prefetch_ahead<Direction>(index);
    prefetch_ahead<Direction>(from + *index);
    return gather_lanes(Lanes<T>(), index, from);
  }
  static HWY_INLINE T total(Value value) { return hn::GetLane(hn::SumOfLanes(Lanes<T>(), value)); }

  template <bool Consecutive>
  struct Edge {
    const Index* column;
    Index lane;
    Index slot;
    HWY_INLINE Value load(const T* a) const { return read(a + slot); }
    HWY_INLINE void store(T* a, Value value) const { write(a + slot, value); }
    HWY_INLINE Value neighbour(const T* v) const {
      return Consecutive ? read(v + *column + lane) : read(column + lane, v);
    }
    HWY_INLINE Value receive(const Index* reverse, const T* a) const { return read(reverse + slot, a); }
    HWY_INLINE void send(T* a, Value value) const { store(a, value); }
  };

  template <class Visit>
  static HWY_INLINE void each(const Edges& edges, const Index* column, Index unit, Index lane,
                              const Visit& visit) {
    const Index place = edges.columns[unit];
    const Index first = edges.slot[unit] + lane;
    const Index count = (edges.slot[unit + 1] - edges.slot[unit]) / slice_rows;
    const auto nth = [count](Index step) { return Direction < 0 ? count - 1 - step : step; };
    if (place < 0) {
      for (Index step = 0; step < count; ++step)
        visit(Edge<true>{column + ~place + nth(step), lane, first + nth(step) * slice_rows});
    } else {
      for (Index step = 0; step < count; ++step) {
        visit(Edge<false>{column + place + std::ptrdiff_t{nth(step)} * slice_rows, lane,
                          first + nth(step) * slice_rows});
      }
    }
  }

  static HWY_INLINE Value dot(const Edges& edges, const Index* column, Index unit, Index lane, const T* a,
                              const T* v) {
    Value sum = splat(0);
    each(
        edges, column, unit, lane, [&](const auto& edge) __attribute__((always_inline)) HWY_ATTR {
          sum = hn::MulAdd(edge.load(a), edge.neighbour(v), sum);
        });
    return sum;
  }
};

/// The same for a single row, whose long sums are vectorised along the row.
template <class T>
struct ScalarAccess {
  using Scalar = T;
  using Value = T;
  static constexpr Index width = 1;
  static constexpr Index unit_rows = 1;

  static HWY_INLINE T splat(double number) { return static_cast<T>(number); }
  static HWY_INLINE T read(const T* from) { return *from; }
  static HWY_INLINE void write(T* to, T value) { *to = value; }
  static HWY_INLINE T read(const Index* index, const T* from) { return from[*index]; }
  static HWY_INLINE T total(T value) { return value; }

  struct Edge {
    Index column;
    Index slot;
    HWY_INLINE T load(const T* a) const { return a[slot]; }
    HWY_INLINE void store(T* a, T value) const { a[slot] = value; }
    HWY_INLINE T neighbour(const T* v) const { return v[column]; }
    HWY_INLINE T receive(const Index* reverse, const T* a) const { return a[reverse[slot]]; }
    HWY_INLINE void send(T* a, T value) const { store(a, value); }
  };

  template <class Visit>
  static HWY_INLINE void each(const Edges& edges, const Index* column, Index unit, Index /*lane*/,
                              const Visit& visit) {
    column += edges.columns[unit];
    for (Index k = edges.slot[unit], end = edges.slot[unit + 1]; k < end; ++k) visit(Edge{*column++, k});
  }

  static HWY_INLINE T dot(const Edges& edges, const Index* column, Index unit, Index /*lane*/, const T* a,
                          const T* v) {
    using Wide = VectorAccess<T>;
    const Index count = edges.slot[unit + 1] - edges.slot[unit];
    column += edges.columns[unit];
    a += edges.slot[unit];
    T sum = 0;
    Index k = 0;
    if (count >= slice_rows) {
      auto sums = Wide::splat(0);
      for (; k + Wide::width <= count; k += Wide::width)
        sums = hn::MulAdd(Wide::read(a + k), Wide::read(column + k, v), sums);
      sum = Wide::total(sums);
    }
    for (; k < count; ++k) sum += a[k] * v[column[k]];
    return sum;
  }
};

template <class Access>
class Cursor {
 public:
  using T = typename Access::Scalar;
  using Value = typename Access::Value;

  HWY_INLINE explicit Cursor(const Rows& rows)
      : lower_(rows.lower), upper_(rows.upper), column_(rows.column) {
    for (Value& sum : sums_) sum = splat(0);
  }
  HWY_INLINE void move_to(Index row, Index unit = 0, Index lane = 0) {
    row_ = row;
    unit_ = unit;
    lane_ = lane;
  }

  [[nodiscard]] HWY_INLINE Index index() const { return row_; }
  [[nodiscard]] HWY_INLINE Value splat(double number) const { return Access::splat(number); }
  HWY_INLINE Value load(const T* v) const { return Access::read(v + row_); }
  HWY_INLINE void store(T* v, Value value) const { Access::write(v + row_, value); }
  HWY_INLINE Value gather(const Index* index, const T* v) const { return Access::read(index + row_, v); }
  HWY_INLINE Value lower(const T* a, const T* v) const {
    return Access::dot(lower_, column_, unit_, lane_, a, v);
  }
  HWY_INLINE Value upper(const T* a, const T* v) const {
    return Access::dot(upper_, column_, unit_, lane_, a, v);
  }
  template <class Visit, class... Totals>
  HWY_INLINE void each_lower(const Visit& visit, Totals&... /*totals*/) const {
    Access::each(lower_, column_, unit_, lane_, visit);
  }
  template <class Visit, class... Totals>
  HWY_INLINE void each_upper(const Visit& visit, Totals&... /*totals*/) const {
    Access::each(upper_, column_, unit_, lane_, visit);
  }
  template <class Visit, class... Totals>
  HWY_INLINE void each_of(Index begin, Index end, const Visit& visit, Totals&... /*totals*/) const {
    if constexpr (sizeof...(Totals) == 0) {
#pragma omp simd
      for (Index k = begin; k < end; ++k) visit(k);
    } else {
      for (Index k = begin; k < end; ++k) visit(k);
    }
  }
  HWY_INLINE void will_stream(const Csr& a) const { prefetch_later_rows(a, row_); }
  HWY_INLINE void will_gather(const T* v) const { prefetch_beyond(v + row_, 65536); }
  HWY_INLINE void add(int sum, Value value) { sums_[sum] = sums_[sum] + value; }

  template <int Count>
  HWY_INLINE void add_sums_to(double* totals) const {
    for (int k = 0; k < Count; ++k) totals[k] += Access::total(sums_[k]);
  }

 protected:
  Value sums_[max_sums];  // NOLINT(modernize-avoid-c-arrays): std::array's members lack the target attribute.
  Edges lower_;
  Edges upper_;
  const Index* column_;
  Index row_ = 0;
  Index unit_ = 0;
  Index lane_ = 0;
};
