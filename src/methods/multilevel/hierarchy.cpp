#include "methods/multilevel/hierarchy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "methods/multilevel/dense_inverse.hpp"
#include "sparse/parallel.hpp"
#include "sparse/shape.hpp"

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

OwnedCsr coarse_matrix(const Csr& fine, const Regions& regions, bool lines, const PassSettings& settings) {
  const int threads = settings.hardware.threads;
  OwnedCsr sum = sum_over_regions(fine, regions, threads);
  soften(fine, regions, {settings.couplings, lines, threads}, sum);
  return sum;
}

template <class T>
bool may_visit_twice(const Level<T>& above, const Level<T>& level) {
  return level.inverse.size() == 0 && affords_two_visits(above.pass.work(), level.pass.work());
}

/// A few such rows, as from constraints on three or more variables, can make the pass amplify some error more
/// than twofold, and the cycle is then indefinite. Gauss-Seidel's pivots never do that.
bool has_strong_repulsion(const Csr& a) {
  for (Index i = 0; i < a.size; ++i) {
    double repulsion = 0;
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) repulsion += std::max(a.value[k], 0.0);
    if (repulsion > 0.1 * a.diagonal[i]) return true;
  }
  return false;
}

}  // namespace

Smoothing smoothing_for(const Csr& a, PassSettings settings, bool coarse) {
  // Colours leave fewer single rows on the small levels, but read a large one's vectors too often.
  constexpr Index largest_coloured = 400'000;
  if (settings.couplings == Couplings::attractive && has_strong_repulsion(a))
    settings.couplings = Couplings::mixed;
  const bool may_solve_lines = settings.hardware.backend->on_host() && settings.couplings != Couplings::mixed;
  const double fill = may_solve_lines ? fill_share(a) : 1;
  const bool lines = fill < 0.01;
  settings.message_weight = std::max(smoothing_message_weight, 1 - 1.5 * fill);  // It overshoots by its fill.
  settings.any_order = coarse && !lines && a.size < largest_coloured;
  return {settings, lines};
}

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
  const kernels::Backend& backend = *settings.hardware.backend;
  add_level(a, settings, same_pattern);
  const Index largest_dense = dense_limit(a, backend);
  Csr fine = a;
  OwnedCsr coarse;
  for (std::size_t depth = 0; fine.size > largest_dense; ++depth) {
    const auto known = same_pattern != nullptr ? same_pattern->levels_[depth].to_next : nullptr;
    if (same_pattern != nullptr && !known) break;
    // A device pays for each level with launches, so it takes large regions.
    const WeakestLinks weakest =
        backend.on_host() ? weakest_links_for(fine) : WeakestLinks{0.125, 0.125, 0.125};
    Regions found = known ? Regions{} : find_regions(fine, settings.hardware.threads, weakest);
    const Regions& regions = known ? known->regions : found;
    if (!is_worth_a_level(regions.count(), fine.size)) break;
    coarse = coarse_matrix(fine, regions, levels_[depth].lines, settings);
    fine = coarse.view();
    add_level(fine, settings, same_pattern);
    levels_[depth].to_next =
        known ? known
              : std::make_shared<Coarsening>(std::move(found), levels_[depth].pass.layout(),
                                             levels_.back().pass.layout());
  }
  if (levels_.size() > 1 && fine.size <= largest_dense)
    levels_.back().inverse = dense_inverse<T>(fine, settings.scale, levels_.back().pass.layout());
  choose_steps(backend.on_host());
  choose_fixed_steps();
}

template <class T>
void Hierarchy<T>::add_level(const Csr& a, const PassSettings& settings, const Hierarchy* same_pattern) {
  const auto [smoothing, lines] = smoothing_for(a, settings, !levels_.empty());
  const auto layout =
      same_pattern != nullptr ? same_pattern->levels_[levels_.size()].pass.matrix().layout : nullptr;
  levels_.push_back({.pass = MessagePass<T>(a, smoothing, layout), .lines = lines});
}

/// A second step is taken each time that the work has shrunk enough. On a device a visit costs its launches
/// however small the level, so no two levels in a row take one.
template <class T>
void Hierarchy<T>::choose_steps(bool on_host) {
  double work_of_last = levels_[0].pass.work();
  for (std::size_t depth = 1; depth < levels_.size(); ++depth) {
    const Level<T>& above = levels_[depth - 1];
    Level<T>& level = levels_[depth];
    const bool twice = on_host ? level.inverse.size() == 0 && level.pass.work() * 4.2 < work_of_last
                               : may_visit_twice(above, level) && above.steps == 1;
    if (!twice) continue;
    level.steps = 2;
    work_of_last = level.pass.work();
  }
}

/// The cycle stays positive definite if two whole steps are taken only where one overshoots less than
/// twofold. Two steps never overshoot, and weakened links multiply an overshoot by at most their inverse
/// share.
template <class T>
void Hierarchy<T>::choose_fixed_steps() {
  const bool on_host = levels_[0].pass.layout().backend->on_host();
  double overshoot = 1;
  for (std::size_t depth = levels_.size() - 1; depth > 0; --depth) {
    Level<T>& level = levels_[depth];
    if (level.to_next) overshoot /= least_link_share(level.lines);
    if (overshoot >= 2) continue;
    if (on_host ? may_visit_twice(levels_[depth - 1], level) : level.steps > 1) {
      level.fixed_steps = 2;
    } else if (depth > 1) {
      level.fixed_length = 1 / overshoot;
    }
    overshoot = 1;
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
