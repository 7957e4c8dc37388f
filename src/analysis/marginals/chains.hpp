// Turns a batch of samples into another, for a few passes over the matrix: multigrid Monte Carlo (Goodman and
// Sokal), with one Markov chain in each lane. A cycle redraws single variables, and shifts whole regions,
// each given all else. That keeps the model's covariance exactly. So a chain that starts from a true sample
// has no bias, however slowly it forgets; and the lanes stay independent, so their scatter shows what is
// left.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/marginals/neighbourhoods.hpp"

namespace gabp {

class Chains {
 public:
  /// Borrows the graph, of a positive definite model.
  Chains(const Neighbourhoods& graph, std::uint64_t key, int threads);

  /// The samples lack the graph's modes, before and after.
  void advance(SampleBatch& batch, int cycles);

  /// Of a cycle, in matrix entries swept.
  [[nodiscard]] double work() const;
  /// The same before any set-up.
  static double likely_work(const Neighbourhoods& graph);

 private:
  using Lanes = SampleBatch::Lanes;

  /// The rows that each thread may redraw alone, and last those that lie between the threads.
  using Schedule = std::vector<Vector<Index>>;

  /// The shifts of the regions of the level before, as a model of their own.
  struct Level {
    TermRows couplings;
    Schedule schedule;
    TermRows gather;  ///< Pᵀ, from the level before.
    TermRows spread;  ///< P.
    Vector<Lanes> load;
    SampleBatch shifts;  ///< Its y includes the load.
    int visits;
  };

  void coarsen(bool at_once);
  [[nodiscard]] Schedule schedule_of(const TermRows& couplings) const;
  void multiply(const BatchProduct& product) const;
  void sweep(const TermRows& couplings, const Schedule& schedule, const Lanes* load, Lanes* x);
  void shift_regions(std::size_t depth, SampleBatch& above);
  void change_modes(SampleBatch& batch, bool draw);

  const Neighbourhoods& graph_;
  std::uint64_t key_;
  std::uint64_t keys_used_ = 0;
  int threads_;
  float omega_ = 1.4F;
  Schedule schedule_;
  std::vector<Level> levels_;
};

}  // namespace gabp
