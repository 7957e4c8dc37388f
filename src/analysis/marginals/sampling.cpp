#include "analysis/marginals/sampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "analysis/marginals/conditioning.hpp"
#include "analysis/marginals/modes.hpp"
#include "analysis/marginals/sampling_plan.hpp"
#include "sparse/parallel.hpp"

namespace gabp {
namespace {

constexpr double most_samples = 50'000;
/// The neighbourhoods and the samples are kept in float.
constexpr double float_error = 2e-7;
/// So are the global modes, whose roundings are alike at all variables.
constexpr double mode_float_error = 5e-7;

/// Forming the noise and storing the sample.
double handling_work(const Csr& a) { return a.entries() + 12.0 * a.size; }
/// With the shortest solve that such a matrix is likely to take.
double least_sample_work(const GaussianModel& model) {
  const Csr a = model.given();
  return (model.is_strongly_held() ? 10.0 : 30.0) * static_cast<double>(a.nonzeros()) + handling_work(a);
}

class Sampling {
 public:
  Sampling(const GaussianModel& model, const SamplingSettings& settings)
      : model_(model),
        a_(model.given()),
        settings_(settings),
        graph_(model),
        pilot_(model, graph_, settings.accuracy, settings.seed),
        reported_(a_.size / model.stride()),
        work_per_sample_(least_sample_work(model)) {}

  Findings run() {
    make_plan();
    variances_.assign(a_.size, 0.0);
    rest_.assign(reported_, 0.0);
    for (double error = HUGE_VAL; error > settings_.accuracy;) {
      announce();
      if (plan_.samples > most_samples) refuse_accuracy();
      while (used() + held() < plan_.samples && held() < Pilot::samples_per_pass) draw_batch();
      use_batches();
      error = variance_error();
      const double needed = used() * std::pow(error / (0.97 * settings_.accuracy), 2);
      plan_.samples = std::clamp(needed, used() + 1, std::max(plan_.samples, 2 * used()));
    }
    return conclude();
  }

 private:
  [[nodiscard]] double used() const { return static_cast<double>(common_.size()); }
  [[nodiscard]] double held() const { return static_cast<double>(batches_.size() * SampleBatch::count); }

  void announce() const {
    const double passes = std::ceil((plan_.samples - used()) / Pilot::samples_per_pass);
    settings_.announce((plan_.samples - used() - held()) * work_per_sample_ +
                       passes * plan_.exploration_work);
  }

  void replan() {
    do {
      plan_ = pilot_.best(work_per_sample_);
      if (std::isfinite(plan_.work)) announce();
    } while (pilot_.deepen(work_per_sample_));
  }

  void make_plan() {
    replan();
    sampler_ = make_sampler(model_, settings_, [this](double work) {
      work_per_sample_ = work + handling_work(a_);
      if (!is_planned_) plan_ = pilot_.best(work_per_sample_);
      announce();
    });
    draw_batch();
    pilot_.learn(batches_.front());
    replan();
    is_planned_ = true;
  }

  [[noreturn]] void refuse_accuracy() const {
    throw Refusal{Status::iteration_limit,
                  fmt::format("an accuracy of {} would take about {:.0e} samples; ask for less",
                              settings_.accuracy, plan_.samples)};
  }

  void draw_batch() {
    x_.resize(a_.size);
    y_.resize(a_.size);
    SampleBatch batch(a_.size);
    for (int lane = 0; lane < SampleBatch::count; ++lane) {
      sampler_->draw(x_, y_);
      if (!modes_) find_modes();  // The first draw has shown that the model is definite.
      modes_->remove(x_, y_);
      graph_.store(x_, y_, lane, batch);
    }
    batches_.push_back(std::move(batch));
  }

  void find_modes() {
    modes_.emplace(model_, settings_, model_.is_strongly_held() ? 0 : SampleBatch::count);
    int lane = 0;
    for (const auto& [x, y] : modes_->modes()) graph_.add_mode(x, y, lane++);
    if (lane == 0) return;
    pilot_.forget();
    replan();
  }

  /// One pass over the variables, in slabs so that the caller can stop it.
  void use_batches() {
    const int parts = threads_for(static_cast<std::int64_t>(plan_.exploration_work / 100), settings_.threads);
    std::vector<Explorer> explorers(parts, Explorer(graph_));
    std::vector<std::vector<double>> common(parts,
                                            std::vector<double>(batches_.size() * SampleBatch::count, 0.0));
    const int slabs = static_cast<int>(std::min<double>(1 + plan_.exploration_work / 2e8, reported_));
    for (int slab = 0; slab < slabs; ++slab) {
      settings_.announce(0);
      const Index first = part_begin(reported_, slab, slabs);
      for_each_range(
          part_begin(reported_, slab + 1, slabs) - first, parts, [&](int part, Index begin, Index end) {
            Explorer explorer = std::move(explorers[part]);  // Off the cache lines of the other threads'.
            for (Index k = first + begin; k < first + end; ++k) estimate(k, explorer, common[part]);
            explorers[part] = std::move(explorer);
          });
    }
    for (std::size_t sample = 0; sample < common[0].size(); ++sample) {
      common_.push_back(0);
      for (const std::vector<double>& part : common) common_.back() += part[sample] / reported_;
    }
    batches_.clear();
  }

  void estimate(Index k, Explorer& explorer, std::vector<double>& common) {
    const Index i = k * model_.stride();
    const double known = explorer.explore(i, plan_.threshold);
    std::array<float, Pilot::samples_per_pass> rests;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    float* end = rests.data();
    for (const SampleBatch& batch : batches_) end = std::ranges::copy(explorer.rest(batch), end).out;
    rest_[k] += std::reduce(rests.data(), end, 0.0);
    variances_[i] = known + rest_[k] / (used() + held());
    const double weight = variances_[i] > 0 ? 1 / variances_[i] : 0;
    for (std::size_t sample = 0; sample < common.size(); ++sample) common[sample] += weight * rests[sample];
  }

  [[nodiscard]] double variance_error() const {
    const Rest rest = Rest::of(common_);
    const double rounding = float_error + (modes_->modes().empty() ? 0 : mode_float_error);
    const double inexact = sampler_->square_error();
    return rest.error(used()) + 2 * std::sqrt(rest.share * inexact) + inexact + rounding;
  }

  Findings conclude() {
    // The least eigenvalue of Â is over 1 / tr Â⁻¹. Grounding adds to each variance about the anchor's own.
    const double trace = model_.stride() * std::accumulate(variances_.begin(), variances_.end(), 1.0);
    const double floor = 1 / (trace * (model_.floating().count() > 0 ? 4.0 * a_.size : 2.0));
    // Global modes skew the probes' scatter, so that an interval needs more of them.
    const double work = plan_.work * (modes_->modes().empty() ? 0.5 : 2);
    const LogTrace found = sampler_->log_trace(std::max(floor, 1e-15), work);
    long double log_diagonal = 0;
    for (Index i = 0; i < a_.size; ++i) {
      log_diagonal += std::log(model_.grounded().diagonal[i]);
      if (a_.diagonal[i] > 0) variances_[i] /= a_.diagonal[i];
    }
    const double log_determinant = found.value + static_cast<double>(log_diagonal);
    const double rounding = 1e-11 * a_.size + entry_rounding * (trace + std::abs(log_determinant));
    return {.variances = std::move(variances_),
            .variance_error = variance_error(),
            .log_determinant = log_determinant,
            .log_determinant_error = found.noise + found.truncation + rounding,
            .samples = std::ssize(common_)};
  }

  const GaussianModel& model_;
  Csr a_;
  const SamplingSettings& settings_;
  Neighbourhoods graph_;
  Pilot pilot_;
  Index reported_;
  double work_per_sample_;
  SamplingPlan plan_;
  bool is_planned_ = false;  ///< The threshold is fixed.
  std::unique_ptr<Sampler> sampler_;
  std::optional<GlobalModes> modes_;
  Vector<double> x_;
  Vector<double> y_;
  std::deque<SampleBatch> batches_;  ///< Drawn, and not yet used.
  std::vector<double> variances_;    ///< Scaled until the end.
  Vector<double> rest_;              ///< Summed over the samples used.
  std::vector<double> common_;       ///< By sample used: the mean over the variables of its rest's share.
};

}  // namespace

double least_sampling_work(const GaussianModel& model) {
  return 2 * SampleBatch::count * least_sample_work(model);
}

Findings sampled_findings(const GaussianModel& model, const SamplingSettings& settings) {
  if (settings.accuracy < 5 * float_error) {
    throw Refusal{
        Status::rounding_floor,
        fmt::format("sampling reaches no accuracy under {:.0e}; use the exact method", 5 * float_error)};
  }
  return Sampling(model, settings).run();
}

}  // namespace gabp
