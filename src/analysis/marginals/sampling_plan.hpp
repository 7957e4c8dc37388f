// How deep to explore and how many samples to draw. Deeper neighbourhoods leave a smaller rest, and the error
// from N samples is about √(2/N) of the rest.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/marginals/neighbourhoods.hpp"

namespace gabp {

/// How much of the variances is left to the samples.
struct Rest {
  double share = 0;    ///< Of a variance, on average.
  double scatter = 0;  ///< The standard deviation of that average between single samples.

  /// From the average that each sample gives.
  static Rest of(std::span<const double> shares);
  /// A bound on the mean relative error that seldom fails.
  [[nodiscard]] double error(double samples) const;
};

struct SamplingPlan {
  float threshold = 0;
  double samples = 0;           ///< Whole batches.
  double exploration_work = 0;  ///< Of one pass over the variables.
  double work = 0;              ///< Of all.
};

/// Tries ever deeper neighbourhoods on a few random variables.
class Pilot {
 public:
  /// The samples that one pass over the variables serves, which bounds their memory.
  static constexpr int samples_per_pass = 4 * SampleBatch::count;

  Pilot(const GaussianModel& model, const Neighbourhoods& graph, double accuracy, std::uint64_t seed);

  /// Adds a depth. Returns false, instead, if that one alone would cost more than the best plan.
  bool deepen(double work_per_sample);
  /// Starts again from the shallowest, as when the known parts have changed.
  void forget() { depths_.clear(); }
  /// Until this is called, the deepest neighbourhoods stand for the truth, so that plans are too hopeful.
  /// The batch is borrowed for later calls of deepen().
  void learn(const SampleBatch& batch);
  [[nodiscard]] SamplingPlan best(double work_per_sample) const;

 private:
  struct Depth {
    float threshold;
    std::vector<double> known;  ///< By pilot variable.
    double work;                ///< For all the model's variables.
    double share = 0;
  };

  void find_shares();

  Explorer explorer_;
  double accuracy_;
  double reported_;  ///< The number of variables.
  std::vector<Index> variables_;
  std::vector<Depth> depths_;
  const SampleBatch* batch_ = nullptr;
  double scatter_ = 0;
};

}  // namespace gabp
