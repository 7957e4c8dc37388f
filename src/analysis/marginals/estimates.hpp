// The variances from the batches so far, and their error. A lane's samples may depend on one another, but the
// lanes are independent, so the error is measured from their scatter.
#pragma once

#include <functional>
#include <vector>

#include "analysis/marginals/sampling_plan.hpp"

namespace gabp {

class Estimates {
 public:
  /// Borrows the graph. `pause` is called now and then, and may throw.
  Estimates(const Neighbourhoods& graph, const SamplingPlan& plan, int threads, std::function<void()> pause);

  /// `is_fresh` says that the batch depends on no earlier one.
  void add(const SampleBatch& batch, bool is_fresh);

  [[nodiscard]] double samples() const { return samples_; }
  [[nodiscard]] Rest rest() const;
  /// Scaled, and by variable of the model.
  [[nodiscard]] std::vector<double> variances() const;

 private:
  using Lanes = SampleBatch::Lanes;

  /// The samples of one lane, from a fresh one on.
  struct Run {
    double shares = 0;  ///< The sum of each one's rest, as a mean share of the variances.
    double length = 0;
  };

  Lanes add_block(const SampleBatch& batch, Index block, int part);

  const Neighbourhoods& graph_;
  SamplingPlan plan_;
  std::function<void()> pause_;
  Index stride_;
  Index reported_;
  Index block_size_;
  std::vector<TermRows> kept_;  ///< The vectors w, by block of variables. Empty where there was no room.
  std::vector<Explorer> explorers_;
  std::vector<double> room_;  ///< For more terms, by thread.
  Vector<double> known_;
  Vector<Lanes> totals_;  ///< Of the rests.
  std::vector<Run> runs_;
  double samples_ = 0;
};

}  // namespace gabp
