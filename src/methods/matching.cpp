#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "methods/regions.hpp"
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

/// What a round knows of a region.
struct Candidate {
  double inverse_weight;  ///< 1 / Σ A_ii over its variables, or `taken`, which loses every comparison.
  double link;            ///< Scratch: −Σ A_ij from the region that is choosing.
};

/// The strongest of some offers, kept without a branch.
struct Best {
  double strength;
  Index partner = -1;

  void offer(double value, Index other) {
    const Index better = -static_cast<Index>(value > strength * tie);
    partner ^= (partner ^ other) & better;
    strength = value > strength ? value : strength;
  }
};

/// Joins each region to the free neighbour with the largest strength −A_IJ (1/w_I + 1/w_J). The inverse of
/// that bounds how badly the smoother serves errors that differ between the two.
/// It sees only the variables [first, first + size), and numbers its regions from 0.
class Matching {
 public:
  Matching(const Csr& a, Index first, Index size, double weakest)
      : a_(a), first_(first), size_(size), weakest_(weakest), of_(size + 1) {}

  Vector<Index> start;
  Vector<Index> member;

  /// The first round, in which regions are variables and links are entries.
  void pair_variables() {
    const Csr a = a_;
    Vector<double> inverses(size_ + 1);
    double* inverse = inverses.data();
    for (Index i = 0; i < size_; ++i)
      inverse[i] = a.diagonal[first_ + i] > 0 ? 1 / a.diagonal[first_ + i] : taken;
    inverse[size_] = taken;
    Round round(size_, size_);
    for (Index i = first_; i < first_ + size_; ++i) {
      prefetch_later_rows(a, i);
      const double own = std::exchange(inverse[i - first_], taken);
      if (std::isnan(own)) continue;
      Best best{weakest_};
      double coupling = 0;
      for (Index k = a.start[i], end = a.start[i + 1]; k < end; ++k) {
        best.offer(-a.value[k] * (own + inverse[local(a.column[k])]), a.column[k]);
        coupling += std::abs(a.value[k]);
      }
      if (coupling * own < least_coupling) continue;
      double weight = a.diagonal[i];
      round.add(i);
      if (best.partner >= 0) {
        inverse[best.partner - first_] = taken;
        weight += a.diagonal[best.partner];
        round.add(best.partner);
      }
      round.close_region(weight);
    }
    finish(round);
  }

  void pair_regions() {
    const auto count = static_cast<Index>(start.size() - 1);
    if (std::ssize(member) < size_) std::ranges::fill(of_, count);
    of_[size_] = count;
    for (Index region = 0; region < count; ++region) {
      for (Index m = start[region]; m < start[region + 1]; ++m) of_[member[m] - first_] = region;
    }
    Round round(count, static_cast<Index>(member.size()));
    const auto add_members = [&](Index region) {
      for (Index m = start[region]; m < start[region + 1]; ++m) round.add(member[m]);
    };
    MemberPrefetcher prefetcher(a_, member, 0);
    for (Index region = 0; region < count; ++region) {
      prefetcher.reach(start[region + 1]);
      const double own = std::exchange(candidates_[region].inverse_weight, taken);
      if (std::isnan(own)) continue;
      const Index partner = strongest_neighbour(region, own);
      double weight = 1 / own;
      add_members(region);
      if (partner >= 0) {
        weight += 1 / std::exchange(candidates_[partner].inverse_weight, taken);
        add_members(partner);
      }
      round.close_region(weight);
    }
    finish(round);
  }

 private:
  /// The regions that a round is making.
  struct Round {
    Round(Index most_regions, Index most_members)
        : start(most_regions + 1), member(most_members), candidates(most_regions + 1) {
      start[0] = 0;
    }
    void add(Index i) { member[members++] = i; }
    void close_region(double weight) {
      candidates[count] = {1 / weight, 0};
      start[++count] = members;
    }

    Vector<Index> start;
    Vector<Index> member;
    Vector<Candidate> candidates;
    Index members = 0;
    Index count = 0;
  };

  void finish(Round& round) {
    round.candidates[round.count] = {taken, 0};
    round.start.resize(round.count + 1);
    round.member.resize(round.members);
    start = std::move(round.start);
    member = std::move(round.member);
    candidates_ = std::move(round.candidates);
  }

  /// `size_` for a variable out of sight.
  [[nodiscard]] std::uint32_t local(Index i) const {
    return std::min(static_cast<std::uint32_t>(i - first_), static_cast<std::uint32_t>(size_));
  }

  Index strongest_neighbour(Index region, double own) {
    const Csr a = a_;
    const Index* of = of_.data();
    Candidate* candidates = candidates_.data();
    std::size_t count = 0;
    for (Index m = start[region]; m < start[region + 1]; ++m) {
      const Index i = member[m];
      if (count + a.degree(i) > touched_.size()) touched_.resize(2 * (count + a.degree(i)));
      Touch* touched = touched_.data();
      for (Index k = a.start[i], end = a.start[i + 1]; k < end; ++k) {
        const Index neighbour = of[local(a.column[k])];
        touched[count] = {neighbour, k};
        count += neighbour > region ? 1 : 0;  // Earlier regions are all taken.
      }
    }
    const std::span touched(touched_.data(), count);
    for (const Touch& touch : touched) candidates[touch.region].link -= a.value[touch.entry];
    Best best{weakest_};
    for (const Touch& touch : touched) {
      Candidate& other = candidates[touch.region];
      best.offer(std::exchange(other.link, 0) * (own + other.inverse_weight), touch.region);
    }
    return best.partner;
  }

  struct Touch {
    Index region;
    Index entry;
  };

  Csr a_;
  Index first_;
  Index size_;
  double weakest_;  ///< No weaker link joins two regions.
  Vector<Index> of_;
  Vector<Candidate> candidates_;
  Vector<Touch> touched_;
};

/// Strong links make the best regions, but where each variable has many neighbours no single link is strong.
Regions match(const Csr& a, Index first, Index size, double weakest) {
  for (;; weakest /= 4) {
    Matching matching(a, first, size, weakest);
    matching.pair_variables();
    matching.pair_regions();
    matching.pair_regions();
    if (std::ssize(matching.start) <= 1 + size / 3 || weakest < 0.01)
      return {{}, std::move(matching.start), std::move(matching.member)};
  }
}

}  // namespace

Regions find_regions(const Csr& a, int threads, double weakest) {
  int parts = threads_for(a.nonzeros(), threads);
  if (parts > 1 && !blocks_are_separable(a, parts)) parts = 1;
  std::vector<Regions> pieces(parts);
  for_each_range(a.size, parts, [&](int part, Index begin, Index end) {
    pieces[part] = match(a, begin, end - begin, weakest);
  });
  Regions regions = std::move(pieces[0]);
  for (int part = 1; part < parts; ++part) {
    const Index offset = regions.start.back();
    for (Index r = 1; r <= pieces[part].count(); ++r) regions.start.push_back(offset + pieces[part].start[r]);
    regions.member.insert(regions.member.end(), pieces[part].member.begin(), pieces[part].member.end());
  }
  regions.of.resize(a.size);
  if (std::ssize(regions.member) < a.size) std::ranges::fill(regions.of, regions.count());
  for_each_range(regions.count(), parts, [&](int /*part*/, Index begin, Index end) {
    for (Index r = begin; r < end; ++r) {
      for (Index m = regions.start[r]; m < regions.start[r + 1]; ++m) regions.of[regions.member[m]] = r;
    }
  });
  return regions;
}

}  // namespace gabp
