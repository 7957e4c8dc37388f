// The true residual of a changing system, and its norms, kept up to date row by row.
//
// Nothing here is a running sum, so nothing drifts or cancels: a row is recomputed from A, b and x, and the
// norms stand in a tree whose nodes are recomputed from their children.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "methods/local/changing_system.hpp"
#include "methods/system.hpp"

namespace gabp {

/// Borrows the system.
class ResidualLedger {
 public:
  struct Row {
    double residual;
    double bound;  ///< |residual| plus the most that rounding can have hidden.
    double inverse_row_max;
  };

  explicit ResidualLedger(const ChangingSystem& system);

  void measure_all(int threads);
  /// `rows` must name every row whose entries, b or unknowns have changed since it was last measured.
  void measure(std::span<const Index> rows);
  void will_measure(Index i) const {
    __builtin_prefetch(&system_->b[i]);
    __builtin_prefetch(&system_->x[i]);
  }

  [[nodiscard]] const Row& row(Index i) const { return rows_[i]; }
  [[nodiscard]] Norms b_norms() const { return {root()[0], root()[1]}; }
  /// Upper bounds on the residual's norms, relative to b's. NaN if b's are zero or out of range.
  [[nodiscard]] Norms relative_residual() const;

 private:
  /// The plain and scaled norms of b, then of the residual, over the rows below a node.
  using Node = std::array<double, 4>;
  struct Level {
    Vector<Node> nodes;
    std::vector<std::uint8_t> is_listed;  ///< In stale_.
  };

  [[nodiscard]] const Node& root() const { return levels_.back().nodes[0]; }
  void measure_row(Index i);
  void will_measure_node(std::size_t level, Index node) const;
  void measure_node(std::size_t level, Index node);

  const ChangingSystem* system_;
  Vector<Row> rows_;
  std::vector<Level> levels_;  ///< From the blocks of rows up to the root.
  std::vector<Index> stale_;
};

}  // namespace gabp
