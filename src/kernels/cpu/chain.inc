// Sweeps chained slices, in which each row awaits the one beside it. Compiled once for each instruction set.

/// Solves v_i = c_i + g_i v_{i−Direction} across the lanes of a vector, by recursive doubling.
template <class T, int Direction, int Distance = 1>
struct LaneScan {
  using Value = hn::Vec<Lanes<T>>;
  static constexpr int width = hn::MaxLanes(Lanes<T>());

  /// Each lane's predecessor at this distance, or `outside` where there is none.
  static HWY_INLINE Value shifted(Value v, Value outside) {
    const Lanes<T> d;
    const auto lane = pick(v, [](int to) { return std::clamp(to - Direction * Distance, 0, width - 1); });
    return Direction > 0 ? hn::IfThenElse(hn::FirstN(d, Distance), outside, lane)
                         : hn::IfThenElse(hn::FirstN(d, width - Distance), lane, outside);
  }

  /// The lane that a sweep reaches last, in every lane.
  static HWY_INLINE Value last(Value v) {
    return pick(v, [](int /*to*/) { return Direction > 0 ? width - 1 : 0; });
  }

  /// `before` is the value that the first lane awaits.
  static HWY_INLINE Value solve(Value c, Value g, Value before) {
    if constexpr (Distance >= width) {
      return hn::MulAdd(g, before, c);
    } else {
      const Lanes<T> d;
      return LaneScan<T, Direction, 2 * Distance>::solve(hn::MulAdd(g, shifted(c, hn::Zero(d)), c),
                                                         g * shifted(g, hn::Set(d, 1)), before);
    }
  }

 private:
  template <class Source>
  static HWY_INLINE Value pick(Value v, Source /*source*/) {
    static constexpr auto from = [] {
      std::array<hwy::MakeSigned<T>, width> lanes{};
      for (int to = 0; to < width; ++to) lanes[to] = Source()(to);
      return lanes;
    }();
    return hn::TableLookupLanes(v, hn::SetTableIndices(Lanes<T>(), from.data()));
  }
};

/// Runs a kernel whose rows are linear in the row before them, twice. The rehearsal leaves that row out and
/// stores nothing; from what it would have stored, a scan gives every lane's predecessor.
template <class K, int Direction>
class ChainCursor : public Cursor<VectorAccess<typename K::Scalar, Direction>> {
 public:
  using T = typename K::Scalar;
  using Access = VectorAccess<T, Direction>;
  using Base = Cursor<Access>;
  using Value = typename Access::Value;
  using Scan = LaneScan<T, Direction>;

  HWY_INLINE explicit ChainCursor(const Rows& rows) : Base(rows) {}

  HWY_INLINE void sweep(const K& kernel, bool starts_run) {
    rehearsing_ = true;
    stores_ = 0;
    apply(kernel, *this);
    if (starts_run) before_ = this->splat(awaited_[this->index() + (Direction > 0 ? -1 : Access::width)]);
    rehearsing_ = false;
    const Value solved = Scan::solve(rehearsed_, hn::Neg(load(kernel.m.w) * link_), before_);
    Value& sum = Direction > 0 ? lower_sum_ : upper_sum_;
    sum = hn::MulAdd(link_, Scan::shifted(solved, before_), sum);
    before_ = Scan::last(solved);
    apply(kernel, *this);
  }

  HWY_INLINE Value load(const T* v) const {
    return rehearsing_ ? Base::load(v) : hn::LoadU(Lanes<T>(), v + this->index());
  }
  HWY_INLINE void store(T* v, Value value) {
    if (!rehearsing_) return Base::store(v, value);
    if (stores_++ == K::awaited_store) rehearsed_ = value;
  }
  HWY_INLINE void add(int sum, Value value) {
    if (!rehearsing_) Base::add(sum, value);
  }
  HWY_INLINE Value lower(const T* a, const T* v) {
    if (rehearsing_) lower_sum_ = Direction > 0 ? without_chain(this->lower_, a, v) : Base::lower(a, v);
    return lower_sum_;
  }
  HWY_INLINE Value upper(const T* a, const T* v) {
    if (rehearsing_) upper_sum_ = Direction < 0 ? without_chain(this->upper_, a, v) : Base::upper(a, v);
    return upper_sum_;
  }

 private:
  HWY_INLINE Value without_chain(const Edges& edges, const T* a, const T* v) {
    const Index* diagonal = this->column_ + ~edges.columns[this->unit_];
    const T* value = a + edges.slot[this->unit_] + this->lane_;
    const T* chain = a + edges.slot[this->unit_ + 1] - slice_rows + this->lane_;
    Value sum = this->splat(0);
    for (; value < chain; value += slice_rows)
      sum = hn::MulAdd(Access::read(value), hn::LoadU(Lanes<T>(), v + *diagonal++ + this->lane_), sum);
    link_ = Access::read(chain);
    awaited_ = v;
    return sum;
  }

  Value lower_sum_ = this->splat(0);
  Value upper_sum_ = this->splat(0);
  Value link_ = this->splat(0);  ///< To the row before.
  Value rehearsed_ = this->splat(0);
  Value before_ = this->splat(0);
  const T* awaited_ = nullptr;
  int stores_ = 0;
  bool rehearsing_ = false;
};

/// Runs a forward kernel that is not linear in the row before, until its awaited values settle. Each run
/// makes one more lane exact.
template <class K>
class SettlingCursor : public Cursor<VectorAccess<typename K::Scalar, 1>> {
 public:
  using T = typename K::Scalar;
  using Access = VectorAccess<T, 1>;

  HWY_INLINE explicit SettlingCursor(const Rows& rows) : Cursor<Access>(rows) {}

  HWY_INLINE void sweep(const K& kernel, bool /*starts_run*/) {
    T* awaited = kernel.awaited();
    auto guess = this->splat(awaited[this->index() - 1]);
    this->store(awaited, guess);
    const auto tolerance = this->splat(100 * std::numeric_limits<T>::epsilon());
    for (int runs = 1;; ++runs) {
      Cursor<Access> trial = *this;
      apply(kernel, trial);
      const auto next = this->load(awaited);
      if (runs == Access::width ||
          hn::AllTrue(Lanes<T>(), hn::Abs(next - guess) < tolerance * hn::Abs(next))) {
        static_cast<Cursor<Access>&>(*this) = trial;
        return;
      }
      guess = next;
    }
  }
};

template <class ChainedCursor, class K>
HWY_NOINLINE HWY_FLATTEN void sweep_chained_run(const Rows& rows, const K& shared, const Run& run,
                                                double* sums) {
  constexpr Index width = ChainedCursor::Access::width;
  const K kernel = shared;
  const Run local = run;
  ChainedCursor cursor(rows);
  for (Index step = 0, count = local.units * slice_rows; step < count; step += width) {
    const auto at = static_cast<std::uint32_t>(K::order == Order::backward ? count - width - step : step);
    cursor.move_to(local.first_row + static_cast<Index>(at),
                   local.first_unit + static_cast<Index>(at / slice_rows),
                   width == slice_rows ? 0 : static_cast<Index>(at % slice_rows));
    cursor.sweep(kernel, step == 0);
  }
  cursor.template add_sums_to<K::sums>(sums);
}
