#include "analysis/marginals/batches.hpp"

#include "kernels/cpu/targets.hpp"
#include "sparse/noise.hpp"
#include "sparse/shape.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "analysis/marginals/batches.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gabp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Lanes = SampleBatch::Lanes;

/// One variable's lanes in registers.
template <class Stored>
struct Line {
  using Number = typename Stored::value_type;
  using Tag = hn::CappedTag<Number, std::tuple_size_v<Stored>>;
  static constexpr std::size_t width = hn::MaxLanes(Tag());
  static constexpr std::size_t pieces = std::tuple_size_v<Stored> / width;

  /// The line whose piece p is make(p).
  template <class Make>
  static HWY_INLINE Line of(const Make& make) {
    return [&]<std::size_t... P>(std::index_sequence<P...>) HWY_ATTR { return Line{{make(P)...}}; }
    (std::make_index_sequence<pieces>());
  }
  static HWY_INLINE Line all(Number value) {
    return of([&](std::size_t) HWY_ATTR { return hn::Set(Tag(), value); });
  }
  static HWY_INLINE Line read(const Stored& from) {
    return of([&](std::size_t p) HWY_ATTR { return hn::LoadU(Tag(), from.data() + p * width); });
  }
  /// Zero for a null array.
  static HWY_INLINE Line read(const Stored* from, Index i) {
    return from != nullptr ? read(from[i]) : all(0);
  }
  HWY_INLINE void write(Stored& to) const {
#pragma GCC unroll 16
    for (std::size_t p = 0; p < pieces; ++p) hn::StoreU(piece[p], Tag(), to.data() + p * width);
  }
  HWY_INLINE Line operator+(const Line& other) const {
    return of([&](std::size_t p) HWY_ATTR { return piece[p] + other.piece[p]; });
  }
  HWY_INLINE Line operator*(const Line& other) const {
    return of([&](std::size_t p) HWY_ATTR { return piece[p] * other.piece[p]; });
  }
  [[nodiscard]] HWY_INLINE Number sum() const {
    auto total = piece[0];
#pragma GCC unroll 16
    for (std::size_t p = 1; p < pieces; ++p) total += piece[p];
    return hn::GetLane(hn::SumOfLanes(Tag(), total));
  }

  std::array<hn::Vec<Tag>, pieces> piece;
};
using Samples = Line<Lanes>;

HWY_INLINE Term entry(const TermRows& m, std::ptrdiff_t k) { return m.terms[k]; }
HWY_INLINE std::pair<Index, double> entry(const Csr& m, std::ptrdiff_t k) {
  return {m.column[k], m.value[k]};
}

/// sum + (M source)_i, where M has `entries`. There are two sums, so that neither waits for the other.
template <class Stored, class Rows>
HWY_INLINE Line<Stored> add_row(Line<Stored> sum, const Rows& m, std::ptrdiff_t entries, Index i,
                                const Stored* source) {
  constexpr std::ptrdiff_t ahead = 48;
  const auto product = [&](std::ptrdiff_t k) HWY_ATTR {
    const auto [later, unused] = entry(m, std::min(k + ahead, entries - 1));
    __builtin_prefetch(source + later);
    const auto [j, factor] = entry(m, k);
    return Line<Stored>::all(factor) * Line<Stored>::read(source[j]);
  };
  auto odd = Line<Stored>::all(0);
  std::ptrdiff_t k = m.start[i];
  const std::ptrdiff_t end = m.start[i + 1];
  for (; k + 1 < end; k += 2) {
    sum = sum + product(k);
    odd = odd + product(k + 1);
  }
  return k < end ? sum + (odd + product(k)) : sum + odd;
}

[[gnu::flatten]] void multiply_lines(const BatchProduct& product, Index begin, Index end) {
  const auto [m, source, first, second, out] = product;
  for (Index i = begin; i < end; ++i)
    add_row(Samples::read(first, i) + Samples::read(second, i), m, std::ssize(m.terms), i, source)
        .write(out[i]);
}

/// `size` in each lane, with a sign from each of the low bits.
HWY_INLINE Samples signed_by(std::uint64_t bits, float size) {
  return Samples::of([&](std::size_t p) HWY_ATTR {
    const Samples::Tag tag;
    const hn::RebindToUnsigned<Samples::Tag> whole;
    const auto own = hn::Set(whole, static_cast<std::uint32_t>(bits >> (p * Samples::width)));
    return hn::Xor(hn::Set(tag, size), hn::BitCast(tag, hn::ShiftLeft<31>(own >> hn::Iota(whole, 0))));
  });
}

[[gnu::flatten]] void resample_lines(const BatchSweep& sweep, std::span<const Index> rows) {
  const auto [m, load, x, omega, key] = sweep;
  const float noise = std::sqrt(omega * (2 - omega));
  for (const Index i : rows) {
    const Samples own = Samples::all(1 - omega) * Samples::read(x[i]) + signed_by(random_word(key, i), noise);
    (own + Samples::all(-omega) * add_row(Samples::read(load, i), m, std::ssize(m.terms), i, x)).write(x[i]);
  }
}

[[gnu::flatten]] Lanes tally_lines(const BatchTally& tally) {
  const auto [m, x, stride, y, totals, known, samples] = tally;
  const auto per_sample = static_cast<float>(1 / samples);
  Samples shares = Samples::all(0);
  for (Index k = 0; k < m.size(); ++k) {
    const Samples error =
        add_row(Samples::all(-1) * Samples::read(x[k * stride]), m, std::ssize(m.terms), k, y);
    const Samples rest = error * error;
    const Samples total = Samples::read(totals[k]) + rest;
    total.write(totals[k]);
    const float variance = static_cast<float>(known[k]) + per_sample * total.sum();
    shares = shares + Samples::all(variance > 0 ? 1 / variance : 0) * rest;
  }
  Lanes result{};
  shares.write(result);
  return result;
}

[[gnu::flatten]] ProbeLanes multiply_probes(const LanczosProduct& product, Index begin, Index end) {
  using Probes = Line<ProbeLanes>;
  const Csr a = product.a;
  const Index entries = a.entries();
  const Probes scale = Probes::read(product.scale);
  const Probes back = Probes::all(-1) * Probes::read(product.back);
  Probes sum = Probes::all(0);
  for (Index i = begin; i < end; ++i) {
    const Probes own = Probes::read(product.now[i]);
    const Probes next =
        scale * add_row(own, a, entries, i, product.now) + back * Probes::read(product.next[i]);
    next.write(product.next[i]);
    sum = sum + next * own;
  }
  ProbeLanes result{};
  sum.write(result);
  return result;
}

}  // namespace gabp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gabp {

HWY_EXPORT(multiply_lines);
HWY_EXPORT(resample_lines);
HWY_EXPORT(tally_lines);
HWY_EXPORT(multiply_probes);

void multiply_rows(const BatchProduct& product, Index begin, Index end) {
  HWY_DYNAMIC_DISPATCH(multiply_lines)(product, begin, end);
}
void resample_rows(const BatchSweep& sweep, std::span<const Index> rows) {
  HWY_DYNAMIC_DISPATCH(resample_lines)(sweep, rows);
}
SampleBatch::Lanes tally_rows(const BatchTally& tally) { return HWY_DYNAMIC_DISPATCH(tally_lines)(tally); }

ProbeLanes multiply_rows(const LanczosProduct& product, Index begin, Index end) {
  return HWY_DYNAMIC_DISPATCH(multiply_probes)(product, begin, end);
}

bool misses_cache(const Csr& a) { return a.nonzeros() > 1'000'000 && looks_like_expander(a); }

Vector<double> unit_scales(const Csr& a) {
  Vector<double> unit(a.size);
  for (Index i = 0; i < a.size; ++i) unit[i] = a.diagonal[i] > 0 ? 1 / std::sqrt(a.diagonal[i]) : 0;
  return unit;
}

TermRows scaled_couplings(const Csr& a, std::span<const double> unit) {
  TermRows rows{{a.start, a.start + a.size + 1}, Vector<Term>(a.entries())};
  for (Index i = 0; i < a.size; ++i) {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      const double coupling = a.value[k] * unit[i] * unit[a.column[k]];
      // No float may be subnormal, which is slow, or overflow, as it could if the matrix is not definite.
      rows.terms[k] = {a.column[k],
                       std::abs(coupling) < 1e-12 ? 0 : static_cast<float>(std::clamp(coupling, -1.0, 1.0))};
    }
  }
  return rows;
}

}  // namespace gabp
#endif
