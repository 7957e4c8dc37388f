#include "methods/multilevel/regions.hpp"

#include <algorithm>
#include <utility>

#include "sparse/build_by_rows.hpp"

namespace gabp {
namespace {

/// The rows [begin, end) of the summed matrix.
OwnedCsr sum_rows(const Csr a, const Regions& regions, Index columns, Index begin, Index end,
                  std::size_t most_entries) {
  constexpr double vanishing = 1e-13;
  OwnedCsr sum;
  sum.start.reserve(end - begin + 1);
  sum.diagonal.reserve(end - begin);
  sum.column.reserve(most_entries);
  sum.value.reserve(most_entries);
  Vector<double> link(columns, 0.0);
  Vector<Index> seen_by(columns, -1);
  Vector<Index> touched(columns);
  const Index* of = regions.of.data();
  MemberPrefetcher prefetcher(a, regions.member, regions.start[begin]);
  for (Index region = begin; region < end; ++region) {
    prefetcher.reach(regions.start[region + 1]);
    Index count = 0;
    double diagonal = 0;
    seen_by[region] = seen_by[regions.count()] = region;
    link[region] = 0;
    for (Index m = regions.start[region]; m < regions.start[region + 1]; ++m) {
      const Index i = regions.member[m];
      diagonal += a.diagonal[i];
      for (Index k = a.start[i], last = a.start[i + 1]; k < last; ++k) {
        prefetch_beyond(of + a.column[k], 512);
        const Index neighbour = of[a.column[k]];
        link[neighbour] += a.value[k];
        touched[count] = neighbour;
        count += std::exchange(seen_by[neighbour], region) != region ? 1 : 0;
      }
    }
    // Of a whole singular component only rounding is left, whose inverse would swamp all else. Ground it.
    const double left = diagonal + std::exchange(link[region], 0);
    sum.diagonal.push_back(std::abs(left) < vanishing * diagonal ? diagonal : left);
    for (Index t = 0; t < count; ++t) {
      sum.column.push_back(touched[t]);
      sum.value.push_back(std::exchange(link[touched[t]], 0));
    }
    sum.start.push_back(static_cast<Index>(sum.column.size()));
  }
  return sum;
}

/// The resistance of each region's own edges.
Vector<double> region_resistances(const Csr& a, const Regions& regions, int threads, bool lines) {
  const int parts = threads_for(a.size, threads);
  Vector<double> resistance(regions.count());
  for_each_range(regions.count(), parts, [&](int /*part*/, Index begin, Index end) {
    for (Index region = begin; region < end; ++region) {
      double weight = 0;
      for (Index m = regions.start[region]; m < regions.start[region + 1]; ++m)
        weight += a.diagonal[regions.member[m]];
      const Index size = regions.start[region + 1] - regions.start[region];
      resistance[region] = (lines ? size : 1.3) * (size - 1) / weight;  // 1.3 is fitted to grids and meshes.
    }
  });
  return resistance;
}

/// In truth the links act in series with the regions' own edges. Keeps the row sums, and needs a dominant
/// diagonal.
void soften_links(std::span<const double> resistance, OwnedCsr& sum, int threads, double least_share) {
  const int parts = threads_for(sum.view().nonzeros(), threads);
  for_each_range(sum.view().size, parts, [&](int /*part*/, Index begin, Index end) {
    for (Index region = begin; region < end; ++region) {
      double removed = 0;
      for (Index k = sum.start[region]; k < sum.start[region + 1]; ++k) {
        const double link =
            (std::abs(sum.value[k]) - sum.value[k]) / 2;  // Without a branch, as is the share.
        const double in_series = 1 / (1 + link * (resistance[region] + resistance[sum.column[k]]));
        const double share = (in_series + least_share + std::abs(in_series - least_share)) / 2;
        sum.value[k] += (1 - share) * link;
        removed += (1 - share) * link;
      }
      sum.diagonal[region] -= removed;
    }
  });
}

/// For any matrix: one share for all links, which keeps a definite matrix so.
void soften_evenly(OwnedCsr& sum) {
  constexpr double share = 0.65;
  for (Index region = 0; region < std::ssize(sum.diagonal); ++region) {
    double row_sum = sum.diagonal[region];
    for (Index k = sum.start[region]; k < sum.start[region + 1]; ++k)
      row_sum += std::exchange(sum.value[k], share * sum.value[k]);
    sum.diagonal[region] =
        share * sum.diagonal[region] + (1 - share) * std::clamp(row_sum, 0.0, std::abs(sum.diagonal[region]));
  }
}

}  // namespace

void soften(const Csr& a, const Regions& regions, const Softening& how, OwnedCsr& sum) {
  if (how.couplings != Couplings::dominated) return soften_evenly(sum);
  Vector<double> resistance = region_resistances(a, regions, how.threads, how.lines);
  if (how.with_ghosts) resistance = how.with_ghosts(resistance.data());
  soften_links(resistance, sum, how.threads, least_link_share(how.lines));
}

OwnedCsr sum_over_regions(const Csr& a, const Regions& regions, int threads, Index ghosts) {
  return build_by_rows(regions.count(), threads_for(a.nonzeros(), threads), [&](Index begin, Index end) {
    return sum_rows(a, regions, regions.count() + 1 + ghosts, begin, end,
                    begin == 0 ? a.entries() / 2 : a.entries() / 8);
  });
}

}  // namespace gabp
