#include "analysis/marginals/sampling_plan.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "sparse/noise.hpp"

namespace gabp {

Rest Rest::of(std::span<const double> shares) {
  const auto count = static_cast<double>(shares.size());
  const double mean = std::accumulate(shares.begin(), shares.end(), 0.0) / count;
  double squares = 0;
  for (const double own : shares) squares += (own - mean) * (own - mean);
  return {mean, std::sqrt(squares / (count - 1))};
}

/// Independent errors average to their expectation, √(2/π) standard deviations. Those that many variables
/// have in common, as from one smooth mode, do not. They show in the scatter, which few samples may
/// understate.
double Rest::error(double samples) const {
  return (1.03 * std::sqrt(4 / std::numbers::pi) * share + 2.5 * (1 + 16 / samples) * scatter) /
         std::sqrt(samples);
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
  constexpr double most_work_per_variable = 1e6;
  if (!depths_.empty() && depths_.back().work > most_work_per_variable * reported_) return false;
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
  const auto count = static_cast<double>(variables_.size());
  for (Depth& depth : depths_) depth.share = 0;
  std::array<double, SampleBatch::count> shares{};
  double own_scatter = 0;  // The square of what so few variables would show if they were independent.
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    SampleBatch::Lanes rests{};
    if (batch_ != nullptr) {
      explorer_.explore(variables_[k], depths_.back().threshold);
      rests = explorer_.rest(*batch_);
    }
    const double rest = std::accumulate(rests.begin(), rests.end(), 0.0) / SampleBatch::count;
    const double variance = depths_.back().known[k] + rest;
    if (variance == 0) continue;
    for (Depth& depth : depths_) depth.share += std::abs(1 - depth.known[k] / variance) / count;
    for (int lane = 0; lane < SampleBatch::count; ++lane) shares[lane] += rests[lane] / (variance * count);
    own_scatter += 2 * std::pow(rest / (variance * count), 2);
  }
  scatter_ = std::sqrt(std::max(0.0, std::pow(Rest::of(shares).scatter, 2) - own_scatter));
}

SamplingPlan Pilot::best(double work_per_sample) const {
  constexpr double margin = 1.15;  // For the pilot's own error, and for inexact solves.
  SamplingPlan best{.work = HUGE_VAL};
  for (const Depth& depth : depths_) {
    const Rest rest{depth.share, scatter_};
    double samples = SampleBatch::count;
    while (margin * rest.error(samples) > accuracy_ && std::isfinite(samples))
      samples += SampleBatch::count * std::ceil(samples / (16 * SampleBatch::count));
    const double passes = std::ceil(samples / samples_per_pass) + 0.15 * samples / SampleBatch::count;
    const double work = samples * work_per_sample + passes * depth.work;
    if (work <= best.work) best = {depth.threshold, samples, depth.work, work};
  }
  return best;
}

}  // namespace gabp
