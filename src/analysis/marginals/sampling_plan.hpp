// How deep to explore and how many samples to draw. Deeper neighbourhoods leave a smaller rest, and the error
// from N independent samples is about √(2/N) of the rest.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "analysis/marginals/chains.hpp"

namespace gabp {

inline constexpr double most_samples = 50'000;
/// Of the vectors w, which spare later batches the exploration.
inline double most_kept_terms(double variables) { return std::max(64 * variables, 8e6); }

/// What is left to the samples, and how well they give it. All are relative to the variances.
struct Rest {
  double share = 0;   ///< The mean over the variables.
  double own = 0;     ///< The mean of each variable's standard error.
  double common = 0;  ///< The standard error of `share`.
  double runs = 0;    ///< The independent values that `common` was measured from.

  /// A bound on the mean relative error that seldom fails.
  [[nodiscard]] double error() const;
};

/// The work of a batch of fresh samples, and of a cycle of the chains.
struct BatchWork {
  double fresh = 0;
  double cycle = HUGE_VAL;
};

struct SamplingPlan {
  float threshold = 0;
  double terms = 0;        ///< Of all the vectors w.
  double samples = 0;      ///< Whole batches.
  int cycles = 0;          ///< From one batch to the next, or 0 if each is fresh.
  double later_work = 0;   ///< Of each batch after the first.
  double work = HUGE_VAL;  ///< Of all.
};

/// Tries ever deeper neighbourhoods on a few random variables.
class Pilot {
 public:
  Pilot(const Neighbourhoods& graph, double accuracy, std::uint64_t seed);

  /// Adds a depth. Returns false, instead, if that one alone would cost more than the best plan.
  bool deepen(BatchWork work);
  /// Starts again from the shallowest, as when the known parts have changed.
  void forget() { depths_.clear(); }
  /// Until this is called, the deepest neighbourhoods stand for the truth, so that plans are too hopeful.
  /// The batch is borrowed for later calls of deepen().
  void learn(const SampleBatch& batch);
  /// Measures how soon the chains forget each depth's rest, by advancing the batch.
  void try_chains(Chains& chains, SampleBatch& batch);
  [[nodiscard]] SamplingPlan best(BatchWork work) const;

 private:
  struct Depth {
    float threshold = 0;
    std::vector<double> known;  ///< By pilot variable.
    double work = 0;            ///< Of exploring all the model's variables.
    double terms = 0;           ///< Likewise.
    double share = 0;
    double memory = 0.5;  ///< The correlation of a rest with itself a cycle later.
  };

  void find_shares();
  /// x_i − wᵀA x, by pilot variable.
  std::vector<SampleBatch::Lanes> errors(const Depth& depth, const SampleBatch& batch);
  [[nodiscard]] SamplingPlan plan(const Depth& depth, BatchWork work, int cycles) const;

  const Neighbourhoods& graph_;
  Explorer explorer_;
  double accuracy_;
  double reported_;  ///< The number of variables.
  std::vector<Index> variables_;
  std::vector<Depth> depths_;
  const SampleBatch* batch_ = nullptr;
  double scatter_ = 0;  ///< The standard deviation of the mean share between single samples.
};

}  // namespace gabp
