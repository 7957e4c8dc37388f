// Splits a variance into a part that local messages find and a rest that samples estimate. For any vector w,
//
//     (A⁻¹)_ii = (2 w_i − wᵀA w) + E (x_i − wᵀA x)²,
//
// and the rest shrinks with the square of w's distance from column i of the inverse. All values here are
// those of the matrix scaled to a unit diagonal.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/marginals/batches.hpp"
#include "analysis/marginals/model.hpp"

namespace gabp {

/// The scaled matrix, which threads share. Borrows the model.
class Neighbourhoods {
 public:
  /// Working in float may change a known part by `rounding` of itself.
  Neighbourhoods(const GaussianModel& model, double rounding);

  /// Scales one sample into a lane.
  void store(std::span<const double> x, std::span<const double> y, int lane, SampleBatch& batch) const;
  /// From now on the known parts hold this mode, which the samples must lack. Each has a lane of its own.
  void add_mode(std::span<const double> x, std::span<const double> y);

  [[nodiscard]] const GaussianModel& model() const { return model_; }
  [[nodiscard]] const TermRows& couplings() const { return couplings_; }
  [[nodiscard]] int mode_count() const { return mode_count_; }
  [[nodiscard]] const SampleBatch& modes() const { return modes_; }
  /// Of a batch's product with rows that reach as far as the matrix's do, in matrix entries swept.
  [[nodiscard]] double batch_work(double rows, double terms) const { return 10 * rows + entry_work_ * terms; }
  [[nodiscard]] double batch_work(const Csr& a) const { return batch_work(a.size, a.entries()); }

 private:
  friend class Explorer;

  const GaussianModel& model_;
  double rounding_;
  Vector<double> unit_;
  TermRows couplings_;
  SampleBatch modes_{0};
  int mode_count_ = 0;
  bool misses_cache_;
  double entry_work_;
};

/// One thread's workspace. It builds w by relaxing the large entries of the residual e_i − A w, and each
/// relaxation moves about the square of that entry from the rest to the known part.
class Explorer {
 public:
  explicit Explorer(const Neighbourhoods& graph);

  /// Returns the known part. Takes the relaxations that gain over `threshold` times the part so far.
  double explore(Index i, float threshold);
  /// For the latest variable.
  [[nodiscard]] std::span<const Term> w() const { return w_; }
  /// x_i − wᵀA x for the same.
  [[nodiscard]] SampleBatch::Lanes error(const SampleBatch& batch) const;
  /// Of the latest variable, in matrix entries swept.
  [[nodiscard]] double work() const { return work_; }

 private:
  /// Adds to w_j, and queues the variables whose residuals then pass the threshold. Returns what it added.
  float relax(Index j, float threshold, std::size_t& tail);
  void look_ahead(Index i) const;
  void join_steps();
  /// 2 w_i − wᵀA w, from the matrix itself. The residuals are zero, before and after.
  double known_in_double();
  [[nodiscard]] double centred(double known) const;

  const Neighbourhoods* graph_;
  Csr a_;
  float long_row_;  ///< A longer row must gain more, in proportion.
  Vector<float> residual_;
  Vector<Index> queue_;
  std::vector<Term> w_;
  Index variable_ = 0;
  double work_ = 0;
};

}  // namespace gabp
