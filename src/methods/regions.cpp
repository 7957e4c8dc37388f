#include "methods/regions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "sparse/build_by_rows.hpp"
#include "sparse/tune.hpp"

namespace gabp {
namespace {

/// A later candidate must be this much stronger, so that ties fall alike and regions on a grid are boxes.
constexpr double tie = 1.001;
constexpr double taken = std::numeric_limits<double>::quiet_NaN();

/// What a matching round knows of a region.
struct Candidate {
  double inverse_weight;  ///< 1 / Σ A_ii over its variables, or `taken`, which loses every comparison.
  double link;            ///< Scratch: −Σ A_ij from the region that is choosing.
};

/// Joins each region to the free neighbour with the largest strength −A_IJ (1/w_I + 1/w_J). The inverse of
/// that bounds how badly the smoother serves errors that differ between the two.
class Matching {
 public:
  explicit Matching(const Csr& a) : a_(a), weakest_(1 / tune("KAPPA", 20)) {}

  /// The first round, in which regions are variables and links are entries.
  void pair_variables() {
    Vector<double> inverse(a_.size);
    for (Index i = 0; i < a_.size; ++i) inverse[i] = a_.diagonal[i] > 0 ? 1 / a_.diagonal[i] : taken;
    regions_.of.assign(a_.size, -1);
    begin_round(a_.size);
    for (Index i = 0; i < a_.size; ++i) {
      const double own = std::exchange(inverse[i], taken);
      if (std::isnan(own)) continue;
      double best = weakest_;
      double coupling = 0;
      Index partner = -1;
      for (Index k = a_.start[i]; k < a_.start[i + 1]; ++k) {
        const double strength = -a_.value[k] * (own + inverse[a_.column[k]]);
        partner = strength > best ? a_.column[k] : partner;
        best = strength > best ? strength * tie : best;
        coupling += std::abs(a_.value[k]);
      }
      if (coupling * own < 0.2) continue;
      double weight = a_.diagonal[i];
      add_member(i);
      if (partner >= 0) {
        inverse[partner] = taken;
        weight += a_.diagonal[partner];
        add_member(partner);
      }
      close_region(weight);
    }
    end_round();
  }

  void pair_regions() {
    Vector<Candidate> candidates = std::move(candidates_);
    begin_round(regions_.count());
    for (Index region = 0; region < regions_.count(); ++region) {
      const double own = std::exchange(candidates[region].inverse_weight, taken);
      if (std::isnan(own)) continue;
      const Index partner = strongest_neighbour(region, own, candidates.data());
      double weight = 1 / own;
      add_members(region);
      if (partner >= 0) {
        weight += 1 / std::exchange(candidates[partner].inverse_weight, taken);
        add_members(partner);
      }
      close_region(weight);
    }
    end_round();
  }

  Regions take() { return std::move(regions_); }

 private:
  Index strongest_neighbour(Index region, double own, Candidate* candidates) {
    std::size_t count = 0;
    const Index* of = regions_.of.data();
    for (Index m = regions_.start[region]; m < regions_.start[region + 1]; ++m) {
      const Index i = regions_.member[m];
      if (count + a_.degree(i) > touched_.size()) touched_.resize(2 * (count + a_.degree(i)));
      Index* touched = touched_.data();
      for (Index k = a_.start[i], end = a_.start[i + 1]; k < end; ++k) {
        const Index neighbour = of[a_.column[k]];
        candidates[neighbour].link -= a_.value[k];
        touched[count] = neighbour;
        count += neighbour > region ? 1 : 0;  // Earlier regions are all taken.
      }
    }
    double best = weakest_;
    Index partner = -1;
    for (std::size_t t = 0; t < count; ++t) {
      Candidate& other = candidates[touched_[t]];
      const double strength = std::exchange(other.link, 0) * (own + other.inverse_weight);
      partner = strength > best ? touched_[t] : partner;
      best = strength > best ? strength * tie : best;
    }
    return partner;
  }

  void begin_round(Index most) {
    next_start_.resize(most + 1);
    next_start_[0] = 0;
    next_member_.resize(a_.size);
    candidates_.resize(most + 1);
    members_ = 0;
    count_ = 0;
  }
  void add_member(Index i) { next_member_[members_++] = i; }
  void add_members(Index region) {
    for (Index m = regions_.start[region]; m < regions_.start[region + 1]; ++m)
      add_member(regions_.member[m]);
  }
  void close_region(double weight) {
    candidates_[count_] = {1 / weight, 0};
    next_start_[++count_] = members_;
  }
  void end_round() {
    candidates_[count_] = {taken, 0};
    next_start_.resize(count_ + 1);
    next_member_.resize(members_);
    regions_.start.swap(next_start_);
    regions_.member.swap(next_member_);
    if (members_ < a_.size) std::ranges::fill(regions_.of, count_);
    for (Index region = 0; region < count_; ++region) {
      for (Index m = regions_.start[region]; m < regions_.start[region + 1]; ++m)
        regions_.of[regions_.member[m]] = region;
    }
  }

  Csr a_;
  double weakest_;
  Regions regions_;
  Vector<Candidate> candidates_;
  Vector<Index> touched_;
  Vector<Index> next_start_;
  Vector<Index> next_member_;
  Index members_ = 0;
  Index count_ = 0;
};

/// The rows [begin, end) of the summed matrix.
OwnedCsr sum_rows(const Csr& a, const Regions& regions, Index begin, Index end, std::size_t most_entries) {
  OwnedCsr sum;
  sum.start.reserve(end - begin + 1);
  sum.diagonal.reserve(end - begin);
  sum.column.reserve(most_entries);
  sum.value.reserve(most_entries);
  Vector<double> link(regions.count() + 1, 0.0);
  Vector<Index> seen_by(regions.count() + 1, -1);
  Vector<Index> touched(regions.count() + 1);
  const Index* of = regions.of.data();
  for (Index region = begin; region < end; ++region) {
    Index count = 0;
    double diagonal = 0;
    seen_by[region] = seen_by[regions.count()] = region;
    link[region] = 0;
    for (Index m = regions.start[region]; m < regions.start[region + 1]; ++m) {
      const Index i = regions.member[m];
      diagonal += a.diagonal[i];
      for (Index k = a.start[i], last = a.start[i + 1]; k < last; ++k) {
        const Index neighbour = of[a.column[k]];
        link[neighbour] += a.value[k];
        touched[count] = neighbour;
        count += std::exchange(seen_by[neighbour], region) != region ? 1 : 0;
      }
    }
    sum.diagonal.push_back(diagonal + std::exchange(link[region], 0));
    for (Index t = 0; t < count; ++t) {
      sum.column.push_back(touched[t]);
      sum.value.push_back(std::exchange(link[touched[t]], 0));
    }
    sum.start.push_back(static_cast<Index>(sum.column.size()));
  }
  return sum;
}

}  // namespace

Regions find_regions(const Csr& a, int rounds, int /*threads*/) {
  Matching matching(a);
  matching.pair_variables();
  for (int round = 1; round < rounds; ++round) matching.pair_regions();
  return matching.take();
}

OwnedCsr sum_over_regions(const Csr& a, const Regions& regions, int threads) {
  return build_by_rows(regions.count(), threads_for(a.nonzeros(), threads), [&](Index begin, Index end) {
    return sum_rows(a, regions, begin, end, begin == 0 ? a.entries() / 2 : a.entries() / 8);
  });
}

}  // namespace gabp
