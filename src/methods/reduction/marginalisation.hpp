// Exact marginalisation of variables with at most three neighbours, which adds no edges on balance.
// It is Gaussian elimination, and leaves the Schur complement on the other variables: the core.
#pragma once

#include <array>

#include "sparse/csr.hpp"
#include "sparse/facts.hpp"

namespace gabp {

/// Whether errors travel far, and enough variables have few neighbours to repay their removal.
inline bool suits_marginalising(const Facts& facts) {
  return !is_strong(facts) && facts.low_degree_rows > facts.size / 4;
}

/// A third neighbour shrinks a planar network tenfold, but does little for the graphs that one level suits.
inline int neighbours_to_marginalise(bool multilevel) { return multilevel ? 3 : 2; }

class Marginalisation {
 public:
  /// For a matrix with sorted rows and a positive diagonal. A variable whose precision vanishes stays in the
  /// core. `neighbours` is at most most_neighbours. Unless `most_stages` is 0, no chain of removals that each
  /// await the one before is longer than that.
  Marginalisation(const Csr& a, int neighbours, int most_stages, int threads);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Csr core() const { return core_.view(); }
  [[nodiscard]] bool same_core_pattern(const Marginalisation& other) const {
    return core_.same_pattern(other.core_);
  }

  /// Sends the information messages of b, in place, and copies out the core's right-hand side.
  void send(double* b, double* core_b) const;
  /// The solution, from the b that send() left and the core's solution. x may be `sent`.
  void substitute(const double* sent, const double* core_x, double* x) const;

  static constexpr int most_neighbours = 3;
  /// Whether only rounding is left of a diagonal entry.
  static bool has_vanished(double precision, double diagonal) { return !(precision > 1e-13 * diagonal); }

  /// x_v = b_v / P_v + Σ gain·x_neighbour. Unused places name v itself, with no gain.
  struct Removal {
    Index variable;
    std::array<Index, most_neighbours> neighbour;
    double inverse_precision;
    std::array<double, most_neighbours> gain;
  };

  [[nodiscard]] const Vector<Removal>& removals() const { return removals_; }
  [[nodiscard]] const Vector<Index>& core_variables() const { return core_variables_; }

 private:
  Index size_;
  Vector<Removal> removals_;
  Vector<Index> core_variables_;
  OwnedCsr core_;
};

}  // namespace gabp
