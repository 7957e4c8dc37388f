#include "analysis/marginals/sampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "analysis/marginals/conditioning.hpp"
#include "analysis/marginals/estimates.hpp"
#include "analysis/marginals/log_sum.hpp"
#include "analysis/marginals/modes.hpp"
#include "sparse/noise.hpp"

namespace gabp {
namespace {

/// The neighbourhoods and the samples are kept in float.
constexpr double float_error = 2e-7;
/// So are the global modes, whose roundings are alike at all variables.
constexpr double mode_float_error = 5e-7;
/// What the chains' float matrix adds to Â. Times ‖Â⁻¹‖, it is the relative change of a variance.
constexpr double chain_rounding = 3e-8;

/// What the known parts may lose to float. Those that would lose more are summed again in double.
double known_rounding(const SamplingSettings& settings) { return settings.accuracy / 1000; }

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
        graph_(model, known_rounding(settings)),
        pilot_(graph_, settings.accuracy, settings.seed),
        work_{SampleBatch::count * least_sample_work(model),
              model.floating().count() == 0 ? Chains::likely_work(graph_) : HUGE_VAL} {}

  Findings run() {
    make_plan();
    if (plan_.samples > most_samples) refuse_accuracy(plan_.samples);
    Estimates estimates(graph_, plan_, settings_.threads, [this] { settings_.announce(0); });
    estimates.add(batch_, true);
    for (;;) {
      const Rest rest = estimates.rest();
      const double error = variance_error(rest);
      if (!(error > settings_.accuracy)) return conclude(estimates, error);
      const double used = estimates.samples();
      const double needed = used * std::pow(error / (0.98 * settings_.accuracy), 2);
      // Chains may need several times their forecast, and their samples cost little.
      if (used >= (plan_.cycles > 0 ? 10 : 1) * most_samples) refuse_accuracy(needed);
      settings_.announce((needed - used) / SampleBatch::count * plan_.later_work);
      judge_run_length(rest);
      while (estimates.samples() < std::min(needed, 2 * used)) add_batch(estimates);
    }
  }

 private:
  void add_batch(Estimates& estimates) {
    const bool is_fresh = plan_.cycles == 0 || run_length_ >= longest_run_;
    is_fresh ? draw_batch() : chains_->advance(batch_, plan_.cycles);
    run_length_ = is_fresh ? 1 : run_length_ + 1;
    estimates.add(batch_, is_fresh);
  }

  /// Before the first batch is drawn, or used.
  void announce_plan() {
    plan_ = pilot_.best(work_);
    if (std::isfinite(plan_.work)) settings_.announce(plan_.work - drawn_ * work_.fresh / SampleBatch::count);
  }

  void replan() {
    do {
      announce_plan();
    } while (pilot_.deepen(work_));
  }

  void make_plan() {
    replan();
    sampler_ = make_sampler(model_, settings_, [this](double work) {
      work_.fresh = SampleBatch::count * (work + handling_work(a_));
      is_planned_ ? settings_.announce(0) : announce_plan();
    });
    draw_batch();
    pilot_.learn(batch_);
    replan();
    if (plan_.cycles > 0) start_chains();
    is_planned_ = true;
  }

  void start_chains() {
    const auto norm = modes_->inverse_norm() ? modes_->inverse_norm() : model_.inverse_norm_bound();
    chain_error_ = chain_rounding * (norm ? *norm : estimate_inverse_norm(model_, settings_));
    work_.cycle = HUGE_VAL;
    if (chain_error_ < settings_.accuracy / 10) {
      chains_.emplace(graph_, random_word(settings_.seed, 1), settings_.threads);
      work_.cycle = chains_->work();
      pilot_.try_chains(*chains_, batch_);
    }
    replan();
  }

  /// The chains may keep some part of the rest for long. Once the first run gains less for its work than a
  /// shorter one did, all runs end at its length.
  void judge_run_length(const Rest& rest) {
    if (std::isfinite(longest_run_)) return;
    const double cost = std::pow(rest.error(), 2) * (work_.fresh + (run_length_ - 1) * plan_.later_work);
    if (cost > 1.2 * least_run_cost_) longest_run_ = run_length_;
    least_run_cost_ = std::min(least_run_cost_, cost);
  }

  [[noreturn]] void refuse_accuracy(double samples) const {
    throw Refusal{Status::iteration_limit,
                  fmt::format("an accuracy of {} would take about {:.0e} samples; ask for less",
                              settings_.accuracy, samples)};
  }

  void draw_batch() {
    Vector<double> x(a_.size);
    Vector<double> y(a_.size);
    batch_.x.resize(a_.size);
    batch_.y.resize(a_.size);
    for (int lane = 0; lane < SampleBatch::count; ++lane, ++drawn_) {
      sampler_->draw(x, y);
      if (!modes_) find_modes();  // The first draw has shown that the model is definite.
      modes_->remove(x, y);
      graph_.store(x, y, lane, batch_);
    }
  }

  void find_modes() {
    modes_.emplace(model_, settings_, SampleBatch::count);
    for (const auto& [x, y] : modes_->modes()) graph_.add_mode(x, y);
    if (graph_.mode_count() == 0) return;
    pilot_.forget();
    replan();
  }

  [[nodiscard]] double variance_error(const Rest& rest) const {
    const double rounding = float_error + known_rounding(settings_) +
                            (graph_.mode_count() > 0 ? mode_float_error : 0) + (chains_ ? chain_error_ : 0);
    const double inexact = sampler_->square_error();
    return rest.error() + 2 * std::sqrt(rest.share * inexact) + inexact + rounding;
  }

  Findings conclude(const Estimates& estimates, double error) {
    std::vector<double> variances = estimates.variances();
    batch_ = SampleBatch(0);
    // The least eigenvalue of Â is over 1 / tr Â⁻¹. Grounding adds to each variance about the anchor's own.
    const double trace = model_.stride() * std::accumulate(variances.begin(), variances.end(), 1.0);
    const double floor = 1 / (trace * (model_.floating().count() > 0 ? 4.0 * a_.size : 2.0));
    const double known_floor = 1 / model_.inverse_norm_bound().value_or(1e15);
    // Global modes skew the probes' scatter, so that an interval needs more of them.
    const double work = plan_.work * (graph_.mode_count() == 0 ? 0.5 : 1);
    const LogTrace found = sampler_->log_trace(std::max(floor, known_floor), work);
    LogSum log_diagonal;
    for (Index i = 0; i < a_.size; ++i) {
      log_diagonal.add(model_.grounded().diagonal[i]);
      if (a_.diagonal[i] > 0) variances[i] /= a_.diagonal[i];
    }
    const double log_determinant = found.value + log_diagonal.value();
    const double rounding = 1e-11 * a_.size + entry_rounding * (trace + std::abs(log_determinant));
    return {.variances = std::move(variances),
            .variance_error = error,
            .log_determinant = log_determinant,
            .log_determinant_error = found.noise + found.truncation + rounding,
            .samples = static_cast<std::int64_t>(estimates.samples())};
  }

  const GaussianModel& model_;
  Csr a_;
  const SamplingSettings& settings_;
  Neighbourhoods graph_;
  Pilot pilot_;
  BatchWork work_;
  SamplingPlan plan_;
  bool is_planned_ = false;
  std::unique_ptr<Sampler> sampler_;
  std::optional<GlobalModes> modes_;
  std::optional<Chains> chains_;
  double chain_error_ = 0;
  SampleBatch batch_{0};
  double drawn_ = 0;       ///< Fresh samples.
  double run_length_ = 1;  ///< Batches, from the latest fresh one on.
  double longest_run_ = HUGE_VAL;
  double least_run_cost_ = HUGE_VAL;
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
