#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "methods/multilevel/regions.hpp"
#include "sparse/parallel.hpp"
#include "sparse/prefetch.hpp"
#include "sparse/shape.hpp"

namespace gabp {
namespace {

/// A later candidate must be this much stronger, so that ties fall alike and regions on a grid are boxes.
constexpr double tie = 1.001;
/// A variable whose couplings are a smaller share of its diagonal needs no region.
constexpr double least_coupling = 0.2;
constexpr double taken = std::numeric_limits<double>::quiet_NaN();
constexpr Index none = -1;

/// The strongest of some offers, kept without a branch.
struct Best {
  double strength;
  Index partner = none;

  void offer(double value, Index other) {
    const Index better = -static_cast<Index>(value > strength * tie);
    partner ^= (partner ^ other) & better;
    strength = value > strength ? value : strength;
  }
};

/// All that a round knows of a region, in one place, as it is read at random.
template <int Size>
struct Candidate {
  double inverse_weight;  ///< 1 / Σ A_ii over its variables, or `taken`.
  double link;            ///< Scratch: −Σ A_ij from the region that is choosing.
  std::array<Index, Size> member;
};

/// Joins each region to the free neighbour with the largest strength −A_IJ (1/w_I + 1/w_J). The inverse of
/// that bounds how badly the smoother serves errors that differ between the two.
/// It sees only the variables [first, first + size), and numbers them and its regions from 0. The number
/// `size` stands for a variable out of sight, and fills a region's unused places.
class Matching {
 public:
  Matching(const Csr& a, Index first, Index size) : a_(a), first_(first), size_(size), of_(size + 1) {
    a_.start += first;
    a_.diagonal += first;
  }

  Regions run(const WeakestLinks& weakest) && {
    Vector<Candidate<4>> fours;
    {
      Vector<Candidate<2>> pairs = pair_variables(weakest[0]);
      fours.reserve(pairs.size());
      pair_regions(pairs, weakest[1], [&](double weight, const auto& own, const auto& other) {
        fours.push_back({1 / weight, 0, {own[0], own[1], other[0], other[1]}});
      });
    }
    Regions regions{.start = Vector<Index>(1, 0), .member = Vector<Index>(size_ + 1)};
    regions.start.reserve(fours.size() + 1);
    Index* member = regions.member.data();
    pair_regions(fours, weakest[2], [&](double /*weight*/, const auto& own, const auto& other) {
      for (const auto* half : {&own, &other}) {
        for (const Index i : *half) {
          *member = first_ + i;
          member += i != size_ ? 1 : 0;
        }
      }
      regions.start.push_back(static_cast<Index>(member - regions.member.data()));
    });
    regions.member.resize(regions.start.back());
    of_.pop_back();
    regions.of = std::move(of_);
    return regions;
  }

 private:
  [[nodiscard]] std::uint32_t local(Index i) const {
    return std::min(static_cast<std::uint32_t>(i - first_), static_cast<std::uint32_t>(size_));
  }

  Vector<Candidate<2>> pair_variables(double weakest) {
    const Csr a = a_;
    Vector<double> inverses(size_ + 1);
    double* inverse = inverses.data();
    for (Index i = 0; i < size_; ++i) inverse[i] = a.diagonal[i] > 0 ? 1 / a.diagonal[i] : taken;
    inverse[size_] = taken;
    std::ranges::fill(of_, none);
    Vector<Candidate<2>> pairs;
    pairs.reserve(size_);
    for (Index i = 0; i < size_; ++i) {
      prefetch_later_rows(a, i);
      const double own = std::exchange(inverse[i], taken);
      if (std::isnan(own)) continue;
      Best best{weakest, size_};
      double coupling = 0;
      for (Index k = a.start[i], end = a.start[i + 1]; k < end; ++k) {
        const std::uint32_t j = local(a.column[k]);
        prefetch_beyond(inverse + j, 512);
        best.offer(-a.value[k] * (own + inverse[j]), static_cast<Index>(j));
        coupling += std::abs(a.value[k]);
      }
      if (coupling * own < least_coupling) continue;
      const double other = std::exchange(inverse[best.partner], taken);
      of_[i] = of_[best.partner] = static_cast<Index>(pairs.size());
      pairs.push_back({best.partner != size_ ? own * (other / (own + other)) : own, 0, {i, best.partner}});
    }
    return pairs;
  }

  /// Calls join(weight, members, members) for each new region. A new number is never above the region that is
  /// choosing, so a neighbour is free exactly if its number is.
  template <int Size, class Join>
  void pair_regions(Vector<Candidate<Size>>& regions, double weakest, const Join& join) {
    constexpr Index ahead = 24 / Size;
    // Where this many in a row find no partner, only one in as many looks for one.
    constexpr Index patience = 16;
    const auto count = static_cast<Index>(regions.size());
    std::array<Index, Size> nobody;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    nobody.fill(size_);
    of_[size_] = none;
    Index made = 0;
    Index alone = 0;
    for (Index region = 0; region < count; ++region) {
      const Candidate<Size>& own = regions[region];
      if (region + 2 * ahead < count && alone < patience)
        prefetch(regions[region + ahead], regions[region + 2 * ahead]);
      if (std::isnan(own.inverse_weight)) continue;
      const bool looks = alone < patience || alone % patience == 0;
      const Index partner = looks ? strongest_neighbour(regions.data(), region, weakest) : none;
      for (const Index i : own.member) of_[i] = made;
      if (partner == none) {
        join(1 / own.inverse_weight, own.member, nobody);
        ++alone;
      } else {
        Candidate<Size>& other = regions[partner];
        for (const Index i : other.member) of_[i] = made;
        join(1 / own.inverse_weight + 1 / std::exchange(other.inverse_weight, taken), own.member,
             other.member);
        alone = 0;
      }
      ++made;
    }
  }

  template <int Size>
  [[gnu::always_inline]] void prefetch(const Candidate<Size>& soon, const Candidate<Size>& later) const {
    for (const Index i : later.member) __builtin_prefetch(a_.start + i);
    for (const Index i : soon.member) {
      __builtin_prefetch(a_.column + a_.start[i]);
      __builtin_prefetch(a_.value + a_.start[i]);
      prefetch_beyond(a_.value + a_.start[i], 64);
    }
  }

  template <int Size>
  Index strongest_neighbour(Candidate<Size>* regions, Index region, double weakest) {
    const Csr a = a_;
    const Index* of = of_.data();
    std::size_t count = 0;
    for (const Index i : regions[region].member) {
      if (i == size_) continue;
      if (count + a.degree(i) > touched_.size()) touched_.resize(2 * (count + a.degree(i)));
      Touch* touched = touched_.data();
      for (Index k = a.start[i], end = a.start[i + 1]; k < end; ++k) {
        const Index* neighbour = of + local(a.column[k]);
        prefetch_beyond(neighbour, 512);
        touched[count] = {*neighbour, k};
        count += *neighbour > region ? 1 : 0;
      }
    }
    const std::span touched(touched_.data(), count);
    for (const Touch& touch : touched) {
      prefetch_beyond(regions + touch.region, 1024);
      regions[touch.region].link -= a.value[touch.entry];
    }
    const double own = regions[region].inverse_weight;
    Best best{weakest};
    for (const Touch& touch : touched) {
      Candidate<Size>& other = regions[touch.region];
      best.offer(std::exchange(other.link, 0) * (own + other.inverse_weight), touch.region);
    }
    return best.partner;
  }

  struct Touch {
    Index region;
    Index entry;
  };

  Csr a_;  ///< Its rows are numbered from `first_`, and its columns are not.
  Index first_;
  Index size_;
  Vector<Index> of_;
  Vector<Touch> touched_;
};

/// Strong links make the best regions, but where each variable has many neighbours no single link is strong.
Regions match(const Csr& a, Index first, Index size, WeakestLinks weakest) {
  while (true) {
    Regions regions = Matching(a, first, size).run(weakest);
    if (regions.count() <= 0.4 * size || weakest[0] < 0.01) return regions;
    for (double& strength : weakest) strength /= 4;
  }
}

}  // namespace

WeakestLinks weakest_links_for(const Csr& a) {
  const double degree = static_cast<double>(a.entries()) / std::max(a.size, 1);
  return {0.125, std::min(0.2, 1.2 / degree), std::min(0.3, 1.2 / degree)};
}

Regions find_regions(const Csr& a, int threads, const WeakestLinks& weakest) {
  int parts = threads_for(a.nonzeros(), threads);
  if (parts > 1 && !blocks_are_separable(a, parts)) parts = 1;
  std::vector<Regions> pieces(parts);
  for_each_range(a.size, parts, [&](int part, Index begin, Index end) {
    pieces[part] = match(a, begin, end - begin, weakest);
  });
  Regions regions = std::move(pieces[0]);
  for (const Regions& piece : std::span(pieces).subspan(1)) {
    const Index earlier = regions.count();
    const Index offset = regions.start.back();
    regions.of.reserve(a.size);
    for (const Index region : piece.of) regions.of.push_back(region == none ? none : earlier + region);
    for (Index r = 1; r <= piece.count(); ++r) regions.start.push_back(offset + piece.start[r]);
    regions.member.insert(regions.member.end(), piece.member.begin(), piece.member.end());
  }
  if (std::ssize(regions.member) < a.size) std::ranges::replace(regions.of, none, regions.count());
  return regions;
}

}  // namespace gabp
