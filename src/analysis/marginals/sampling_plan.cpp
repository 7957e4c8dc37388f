#include "analysis/marginals/sampling_plan.hpp"

#include <numbers>
#include <numeric>

#include "sparse/noise.hpp"

namespace gabp {
namespace {

constexpr int lanes = SampleBatch::count;

double mean_product(const SampleBatch::Lanes& a, const SampleBatch::Lanes& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / lanes;
}

}  // namespace

/// Independent errors average to their expectation, √(2/π) standard deviations. Those that many variables
/// have in common, as from one smooth mode, do not. They show in the scatter, which few runs may understate.
double Rest::error() const {
  return 1.03 * std::sqrt(2 / std::numbers::pi) * own + 2.5 * (1 + 16 / runs) * common;
}

Pilot::Pilot(const Neighbourhoods& graph, double accuracy, std::uint64_t seed)
    : graph_(graph), explorer_(graph), accuracy_(accuracy) {
  const GaussianModel& model = graph.model();
  const Index reported = model.given().size / model.stride();
  reported_ = reported;
  variables_.resize(std::clamp(reported / 400, 16, 1024));
  for (std::size_t k = 0; k < variables_.size(); ++k)
    variables_[k] = model.stride() * static_cast<Index>(random_word(~seed, k) % reported);
}

bool Pilot::deepen(BatchWork work) {
  constexpr float least_threshold = 1e-14F;
  constexpr double most_work_per_variable = 1e6;
  if (!depths_.empty() && depths_.back().work > most_work_per_variable * reported_) return false;
  const float threshold = depths_.empty() ? 0.125F : depths_.back().threshold / 2;
  if (threshold < least_threshold) return false;
  // Without samples a depth is judged by deeper ones, so those must go well beyond the best.
  if (!depths_.empty() && depths_.back().work > (batch_ != nullptr ? 1 : 4) * best(work).work) return false;
  Depth depth{.threshold = threshold};
  if (!depths_.empty()) depth.memory = depths_.back().memory;
  const double each = reported_ / static_cast<double>(variables_.size());
  for (const Index i : variables_) {
    depth.known.push_back(explorer_.explore(i, threshold));
    depth.work += each * explorer_.work();
    depth.terms += each * static_cast<double>(explorer_.w().size());
  }
  depths_.push_back(std::move(depth));
  find_shares();
  return true;
}

void Pilot::learn(const SampleBatch& batch) {
  batch_ = &batch;
  find_shares();
}

std::vector<SampleBatch::Lanes> Pilot::errors(const Depth& depth, const SampleBatch& batch) {
  std::vector<SampleBatch::Lanes> result;
  for (const Index i : variables_) {
    explorer_.explore(i, depth.threshold);
    result.push_back(explorer_.error(batch));
  }
  return result;
}

void Pilot::find_shares() {
  const auto count = static_cast<double>(variables_.size());
  const auto found = batch_ != nullptr ? errors(depths_.back(), *batch_)
                                       : std::vector<SampleBatch::Lanes>(variables_.size());
  for (Depth& depth : depths_) depth.share = 0;
  std::array<double, lanes> shares{};
  double square = 0;  // Less what so few variables would show if they were independent.
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    const double rest = mean_product(found[k], found[k]);
    const double variance = depths_.back().known[k] + rest;
    if (variance == 0) continue;
    for (Depth& depth : depths_) depth.share += std::abs(1 - depth.known[k] / variance) / count;
    for (int lane = 0; lane < lanes; ++lane) shares[lane] += std::pow(found[k][lane], 2) / (variance * count);
    square -= 2 * std::pow(rest / (variance * count), 2);
  }
  const double mean = std::reduce(shares.begin(), shares.end()) / lanes;
  for (const double share : shares) square += (share - mean) * (share - mean) / (lanes - 1);
  scatter_ = std::sqrt(std::max(0.0, square));
}

/// The squares of normal variables are correlated as the square of their own correlation.
void Pilot::try_chains(Chains& chains, SampleBatch& batch) {
  constexpr int cycles = 3;
  constexpr double least_measurable = 0.004;
  std::vector<std::vector<SampleBatch::Lanes>> before;
  for (const Depth& depth : depths_) before.push_back(errors(depth, batch));
  chains.advance(batch, cycles);
  for (std::size_t d = 0; d < depths_.size(); ++d) {
    const auto after = errors(depths_[d], batch);
    double kept = 0;
    double shares = 0;
    for (std::size_t k = 0; k < after.size(); ++k) {
      const double rest =
          std::sqrt(mean_product(before[d][k], before[d][k]) * mean_product(after[k], after[k]));
      if (rest == 0) continue;
      const double share = rest / (depths_[d].known[k] + rest);
      kept += share * (lanes * std::pow(mean_product(before[d][k], after[k]) / rest, 2) - 1) / (lanes - 1);
      shares += share;
    }
    depths_[d].memory =
        std::pow(std::clamp(shares > 0 ? kept / shares : 0, least_measurable, 0.99), 1.0 / cycles);
  }
}

SamplingPlan Pilot::plan(const Depth& depth, BatchWork work, int cycles) const {
  constexpr double margin = 1.15;  // For the pilot's own error, and for inexact solves.
  const double memory = cycles > 0 ? std::pow(depth.memory, cycles) : 0;
  const auto error = [&](double batches) {
    const double independent = lanes * (1 + (batches - 1) * (1 - memory) / (1 + memory));
    return Rest{.own = std::sqrt(2 / independent) * depth.share,
                .common = scatter_ / std::sqrt(independent),
                .runs = cycles > 0 ? lanes : independent}
        .error();
  };
  double batches = 1;
  while (margin * error(batches) > accuracy_ && std::isfinite(batches)) batches += std::ceil(batches / 16);

  const double tally = graph_.batch_work(reported_, depth.terms);
  const double unkept = std::max(0.0, 1 - most_kept_terms(reported_) / depth.terms);
  const double later = (cycles > 0 ? cycles * work.cycle : work.fresh) + tally + unkept * depth.work;
  return {depth.threshold, depth.terms, lanes * batches,
          cycles,          later,       work.fresh + depth.work + tally + (batches - 1) * later};
}

SamplingPlan Pilot::best(BatchWork work) const {
  const auto rank = [](const SamplingPlan& plan) {
    return std::pair(plan.samples > most_samples, plan.work);
  };
  SamplingPlan best{.samples = HUGE_VAL};
  for (const Depth& depth : depths_) {
    for (int cycles = 0; cycles == 0 || cycles * work.cycle < work.fresh / 2; cycles += 1 + cycles / 3)
      best = std::ranges::min(best, plan(depth, work, cycles), {}, rank);
  }
  return best;
}

}  // namespace gabp
