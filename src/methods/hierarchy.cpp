#include "methods/hierarchy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "methods/dense_inverse.hpp"
#include "sparse/parallel.hpp"

namespace gabp {
namespace {

/// The largest level to invert: n³ operations then stay small beside the work on a matrix of this size.
/// A device does them far sooner, and pays for each further level with many launches.
Index dense_limit(const Csr& finest, const kernels::Backend& backend) {
  const double root = std::cbrt(static_cast<double>(finest.nonzeros()));
  if (!backend.on_host())
    return std::clamp(std::min(static_cast<Index>(root * 32), finest.size / 2), 16, 4000);
  return std::clamp(static_cast<Index>(root * 1.5), 16, 400);
}

}  // namespace

Coarsening::Coarsening(Regions found, const kernels::Layout& fine, const kernels::Layout& coarse)
    : regions(std::move(found)) {
  for (Index r = 0; r < coarse.size; ++r) width = std::max(width, regions.start[r + 1] - regions.start[r]);
  Vector<Index> member_at(static_cast<std::size_t>(width) * coarse.size);
  Vector<Index> region_at(fine.size);
  if (std::ssize(regions.member) < fine.size) std::ranges::fill(region_at, coarse.size);
  for_each_range(coarse.size, fine.threads, [&](int /*part*/, Index begin, Index end) {
    for (Index r = begin; r < end; ++r) {
      const Index at = coarse.position[r];
      std::size_t slot = at;
      for (Index m = regions.start[r]; m < regions.start[r + 1]; ++m, slot += coarse.size) {
        member_at[slot] = fine.position[regions.member[m]];
        region_at[member_at[slot]] = at;
      }
      for (; slot < member_at.size(); slot += coarse.size) member_at[slot] = fine.size;
    }
  });
  members = {*fine.backend, std::move(member_at)};
  region = {*fine.backend, std::move(region_at)};
}

template <class T>
Hierarchy<T>::Hierarchy(const Csr& a, const PassSettings& settings, const Hierarchy* same_pattern) {
  const int threads = settings.hardware.threads;
  PassSettings smoothing = settings;
  smoothing.message_weight = smoothing_message_weight;
  const auto add_level = [&](const Csr& matrix) {
    const auto layout =
        same_pattern != nullptr ? same_pattern->levels_[levels_.size()].pass.matrix().layout : nullptr;
    levels_.push_back({MessagePass<T>(matrix, smoothing, layout)});
  };
  add_level(a);
  const Index largest_dense = dense_limit(a, *settings.hardware.backend);
  Csr fine = a;
  OwnedCsr coarse;
  for (std::size_t depth = 0; fine.size > largest_dense; ++depth) {
    const auto known = same_pattern != nullptr ? same_pattern->levels_[depth].to_next : nullptr;
    if (same_pattern != nullptr && !known) break;
    Regions found = known ? Regions{} : find_regions(fine, threads);
    const Regions& regions = known ? known->regions : found;
    if (regions.count() == 0 || regions.count() > 0.7 * fine.size) break;
    OwnedCsr sum = sum_over_regions(fine, regions, threads);
    if (settings.couplings == Couplings::dominated) {
      soften_links(region_resistances(fine, regions, threads), sum, threads);
    } else {
      soften_evenly(sum);
    }
    coarse = std::move(sum);
    fine = coarse.view();
    add_level(fine);
    Level<T>& above = levels_[depth];
    Level<T>& below = levels_.back();
    above.to_next =
        known ? known
              : std::make_shared<Coarsening>(std::move(found), above.pass.layout(), below.pass.layout());
    // Two visits must still cost less than the level above, or the work would grow with the depth.
    below.steps = below.pass.work() * 2.4 < above.pass.work() ? 2 : 1;
    // On a device a visit costs its launches however small the level, so only every other one gets two.
    if (!settings.hardware.backend->on_host() && above.steps > 1) below.steps = 1;
  }
  if (levels_.size() > 1 && fine.size <= largest_dense) {
    levels_.back().inverse = dense_inverse<T>(fine, settings.scale, levels_.back().pass.layout());
    levels_.back().steps = 1;
  }
}

template <class T>
double Hierarchy<T>::work() const {
  constexpr double passes_per_cycle = 3.5;
  double work = 0;
  double visits = 1;
  for (const Level<T>& level : levels_) {
    visits *= level.steps;
    work += visits * passes_per_cycle * level.pass.work();
  }
  return work;
}

template <class T>
std::string Hierarchy<T>::describe() const {
  std::string text;
  for (int depth = 1; const Level<T>& level : levels_) {
    text += level.inverse.size() > 0
                ? fmt::format("level {}{:>11} variables, inverted\n", depth, level.pass.layout().size)
                : fmt::format("level {}{}{}\n", depth, level.pass.describe(),
                              level.steps > 1 ? ", two steps" : "");
    ++depth;
  }
  return text;
}

template class Hierarchy<float>;
template class Hierarchy<double>;

}  // namespace gabp
