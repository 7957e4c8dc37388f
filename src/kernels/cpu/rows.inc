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

template <class T>
GABP_EQUATION hn::Vec<Lanes<T>> gather_lanes(const Index* index, const T* from) {
  const Lanes<T> d;
  const auto narrow = hn::LoadU(hn::Rebind<Index, Lanes<T>>(), index);
  if constexpr (sizeof(T) == sizeof(Index)) {
    return hn::GatherIndex(d, from, narrow);
  } else {
    return hn::GatherIndex(d, from, hn::PromoteTo(hn::RebindToSigned<Lanes<T>>(), narrow));
  }
}

/// Loads, stores and constants for a vector of rows.
template <class T>
struct VectorAccess {
  using Scalar = T;
  using Value = hn::Vec<Lanes<T>>;
  static constexpr Index width = hn::MaxLanes(Lanes<T>());
  static constexpr Index edge_stride = slice_rows;

  static HWY_INLINE Value splat(double number) { return hn::Set(Lanes<T>(), static_cast<T>(number)); }
  static HWY_INLINE Value read(const T* from) { return hn::LoadU(Lanes<T>(), from); }
  static HWY_INLINE void write(T* to, Value value) { hn::StoreU(value, Lanes<T>(), to); }
  static HWY_INLINE Value read(const Index* index, const T* from) { return gather_lanes(index, from); }
  static HWY_INLINE T total(Value value) { return hn::GetLane(hn::SumOfLanes(Lanes<T>(), value)); }

  static HWY_INLINE Value dot(const T* a, const Index* column, const T* v, Index begin, Index end) {
    Value sum = splat(0);
    for (Index k = begin; k < end; k += edge_stride) sum = hn::MulAdd(read(a + k), read(column + k, v), sum);
    return sum;
  }
};

/// The same for a single row, whose long sums are vectorised along the row.
template <class T>
struct ScalarAccess {
  using Scalar = T;
  using Value = T;
  static constexpr Index width = 1;
  static constexpr Index edge_stride = 1;

  static HWY_INLINE T splat(double number) { return static_cast<T>(number); }
  static HWY_INLINE T read(const T* from) { return *from; }
  static HWY_INLINE void write(T* to, T value) { *to = value; }
  static HWY_INLINE T read(const Index* index, const T* from) { return from[*index]; }
  static HWY_INLINE T total(T value) { return value; }

  static HWY_INLINE T dot(const T* a, const Index* column, const T* v, Index begin, Index end) {
    using Wide = VectorAccess<T>;
    T sum = 0;
    Index k = begin;
    if (end - begin >= 2 * slice_rows) {
      auto sums = Wide::splat(0);
      for (; k + Wide::width <= end; k += Wide::width) {
        sums = hn::MulAdd(Wide::read(a + k), Wide::read(column + k, v), sums);
      }
      sum = Wide::total(sums);
    }
    for (; k < end; ++k) sum += a[k] * v[column[k]];
    return sum;
  }
};

template <class Access>
class Cursor {
 public:
  using T = typename Access::Scalar;
  using Value = typename Access::Value;

  struct Edge {
    const Index* column;
    Index slot;
    HWY_INLINE Value load(const T* a) const { return Access::read(a + slot); }
    HWY_INLINE void store(T* a, Value value) const { Access::write(a + slot, value); }
    HWY_INLINE Value neighbour(const T* v) const { return Access::read(column + slot, v); }
  };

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
  HWY_INLINE Value lower(const T* a, const T* v) const { return dot(lower_, a, v); }
  HWY_INLINE Value upper(const T* a, const T* v) const { return dot(upper_, a, v); }
  template <class Visit>
  HWY_INLINE void each_lower(const Visit& visit) const {
    each(lower_, visit);
  }
  template <class Visit>
  HWY_INLINE void each_upper(const Visit& visit) const {
    each(upper_, visit);
  }
  HWY_INLINE void add(int sum, Value value) { sums_[sum] = sums_[sum] + value; }

  template <int Count>
  HWY_INLINE void add_sums_to(double* totals) const {
    for (int k = 0; k < Count; ++k) totals[k] += Access::total(sums_[k]);
  }

 private:
  HWY_INLINE Value dot(const Index* start, const T* a, const T* v) const {
    return Access::dot(a, column_, v, start[unit_] + lane_, start[unit_ + 1]);
  }
  template <class Visit>
  HWY_INLINE void each(const Index* start, const Visit& visit) const {
    const Index end = start[unit_ + 1];
    for (Index k = start[unit_] + lane_; k < end; k += Access::edge_stride) visit(Edge{column_, k});
  }

  Value sums_[max_sums];  // NOLINT(modernize-avoid-c-arrays): std::array's members lack the target attribute.
  const Index* lower_;
  const Index* upper_;
  const Index* column_;
  Index row_ = 0;
  Index unit_ = 0;
  Index lane_ = 0;
};
