#include "analysis/marginals/sampling_plan.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "analysis/marginals/noise.hpp"

namespace gabp {

/// The mean of |Z| is √(2/π).
double expected_error(double share, double samples) {
  return share * std::sqrt(4 / (std::numbers::pi * samples));
}

Pilot::Pilot(const GaussianModel& model, const Neighbourhoods& graph, double accuracy, std::uint64_t seed)
    : explorer_(graph), accuracy_(accuracy) {
  const Index reported = model.given().size / model.stride();
  reported_ = reported;
  variables_.resize(std::clamp(reported / 400, 16, 1024));
  for (std::size_t k = 0; k < variables_.size(); ++k)
    variables_[k] = model.stride() * static_cast<Index>(random_word(~seed, k) % reported);
}

bool Pilot::deepen(double work_per_sample) {
  constexpr float least_threshold = 1e-14F;
  const float threshold = depths_.empty() ? 0.125F : depths_.back().threshold / 2;
  if (threshold < least_threshold) return false;
  // Without samples a depth is judged by deeper ones, so those must go well beyond the best.
  if (!depths_.empty() && depths_.back().work > (batch_ != nullptr ? 1 : 4) * best(work_per_sample).work)
    return false;
  Depth depth{threshold, {}, 0};
  for (const Index i : variables_) {
    depth.known.push_back(explorer_.explore(i, threshold));
    depth.work += explorer_.work() * reported_ / static_cast<double>(variables_.size());
  }
  depths_.push_back(std::move(depth));
  find_shares();
  return true;
}

void Pilot::learn(const SampleBatch& batch) {
  batch_ = &batch;
  find_shares();
}

void Pilot::find_shares() {
  for (Depth& depth : depths_) depth.share = 0;
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    double variance = depths_.back().known[k];
    if (batch_ != nullptr) {
      explorer_.explore(variables_[k], depths_.back().threshold);
      const SampleBatch::Lanes rest = explorer_.rest(*batch_);
      variance += std::accumulate(rest.begin(), rest.end(), 0.0) / SampleBatch::count;
    }
    for (Depth& depth : depths_) {
      if (variance > 0)
        depth.share += std::abs(1 - depth.known[k] / variance) / static_cast<double>(variables_.size());
    }
  }
}

SamplingPlan Pilot::best(double work_per_sample) const {
  constexpr double margin = 1.25;  // For the pilot's own error and for what the stated error adds.
  SamplingPlan best{.work = HUGE_VAL};
  for (const Depth& depth : depths_) {
    const double needed = std::pow(margin * expected_error(depth.share, 1) / accuracy_, 2);
    const double samples = SampleBatch::count * std::max(1.0, std::ceil(needed / SampleBatch::count));
    const double passes = std::ceil(samples / samples_per_pass) + 0.15 * samples / SampleBatch::count;
    const double work = samples * work_per_sample + passes * depth.work;
    if (work <= best.work) best = {depth.threshold, samples, depth.work, work};
  }
  return best;
}

}  // namespace gabp
