// Splits a variance into a part that local messages find and a rest that samples estimate. For any vector w,
//
//     (A⁻¹)_ii = (2 w_i − wᵀA w) + E (x_i − wᵀA x)²,
//
// and the rest shrinks with the square of w's distance from column i of the inverse. All values here are
// those of the matrix scaled to a unit diagonal.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "analysis/marginals/model.hpp"

namespace gabp {

/// Sixteen samples side by side, scaled, so that a variable's values fill one cache line.
struct SampleBatch {
  static constexpr int count = 16;
  using Lanes = std::array<float, count>;

  explicit SampleBatch(Index size) : x(size), y(size) {}

  Vector<Lanes> x;
  Vector<Lanes> y;  ///< A x.
};

/// The scaled matrix, which threads share. Borrows the model.
class Neighbourhoods {
 public:
  explicit Neighbourhoods(const GaussianModel& model);

  /// Scales one sample into a lane.
  void store(std::span<const double> x, std::span<const double> y, int lane, SampleBatch& batch) const;
  /// From now on the known parts hold this mode, which the samples must lack. Each has a lane of its own.
  void add_mode(std::span<const double> x, std::span<const double> y, int lane);

 private:
  friend class Explorer;
  struct Edge {
    Index neighbour;
    float coupling;
  };

  const GaussianModel& model_;
  Vector<double> unit_;  ///< 1 / √A_ii, or 0 for an empty row.
  Vector<Edge> edges_;
  std::optional<SampleBatch> modes_;
  double work_per_entry_;
};

/// One thread's workspace. It builds w by relaxing the large entries of the residual e_i − A w, and each
/// relaxation moves about the square of that entry from the rest to the known part.
class Explorer {
 public:
  explicit Explorer(const Neighbourhoods& graph);

  /// Returns the known part. Takes the relaxations that gain over `threshold` times the part so far.
  double explore(Index i, float threshold);
  /// (x_i − wᵀA x)² for the latest variable.
  [[nodiscard]] SampleBatch::Lanes rest(const SampleBatch& batch) const;
  /// Of the latest variable, in matrix entries swept.
  [[nodiscard]] double work() const { return work_; }

 private:
  using Edge = Neighbourhoods::Edge;
  struct Relaxation {
    Index variable;
    float step;
  };

  /// Adds to w_j, and queues the variables whose residuals then pass the threshold. Returns what it added.
  float relax(Index j, float threshold, std::size_t& tail);
  [[nodiscard]] double centred(double known) const;

  const Neighbourhoods* graph_;
  Csr a_;
  float long_row_;  ///< A longer row must gain more, in proportion.
  Vector<float> residual_;
  Vector<Index> queue_;
  std::vector<Relaxation> relaxations_;
  Index variable_ = 0;
  double work_ = 0;
};

}  // namespace gabp
