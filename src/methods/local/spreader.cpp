#include "methods/local/spreader.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gabp {
namespace {

/// A variable sends if its urgency is at least this share of the greatest.
constexpr double sending_share = 0.01;
/// The work is judged in stages, each of which lowers the greatest urgency by this factor.
constexpr double stage_reduction = 4;
/// A stage this small says nothing about growth.
constexpr double least_stage_work = 12'000;
/// Below this share of the first residual, messages carry only rounding.
constexpr double deepest_reduction = 64 * std::numeric_limits<double>::epsilon();

bool settle(Region& region, double budget) {
  double greatest = region.greatest_urgency();
  const double goal = std::max(1.0, deepest_reduction * greatest);
  double stage_end = std::numeric_limits<double>::infinity();
  double work_limit = 0;
  for (int sweeps = 0; greatest > goal && std::isfinite(greatest); ++sweeps) {
    const double threshold = std::max(goal, sending_share * greatest);
    if (greatest <= stage_end) {
      // While the threshold falls the region grows, so each later stage is taken to cost twice this one.
      const double stages = 1 + std::log(threshold / goal) / std::log(stage_reduction);
      const double allowed = (budget - region.work()) / (2 * stages - 1);
      work_limit = std::min(budget, region.work() + std::max(allowed, least_stage_work));
      stage_end = greatest / stage_reduction;
    }
    if (!region.sweep(sweeps % 2 == 1, threshold, work_limit)) return false;
    greatest = region.greatest_urgency();
  }
  return std::isfinite(greatest) && region.is_finite();
}

}  // namespace

Spreader::Outcome Spreader::spread(Region& region, std::span<const Index> seeds, Norms allowance,
                                   double budget) {
  const bool means_first = gabp_has_failed_;
  region.restart(seeds, allowance, means_first);
  if (settle(region, budget)) return {true, region.work()};
  const double spent = region.work();
  const bool outgrown = region.has_outgrown_gabp();
  // It spreads, and SOR would do no better.
  if (!means_first && region.is_dominant() && !outgrown) return {false, spent};
  region.restart(seeds, allowance, !means_first);
  const bool settled = settle(region, budget - spent);
  gabp_has_failed_ = settled && !means_first && !outgrown;
  return {settled, spent + region.work()};
}

}  // namespace gabp
