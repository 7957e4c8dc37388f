#pragma once

#include <span>
#include <vector>

#include "gabp/matrix.hpp"

namespace gabp {

/// exp(−precision·x²/2 + information·x): a unary factor, a message or a belief.
struct Gaussian {
  double precision = 0;
  double information = 0;

  [[nodiscard]] double mean() const { return information / precision; }
  [[nodiscard]] double variance() const { return 1 / precision; }
};

/// exp(−coupling·x_first·x_second), with first < second.
struct PairFactor {
  Index first;
  Index second;
  double coupling;
};

/// Ax = b as the Gaussian exp(−xᵀAx/2 + bᵀx), with its messages, for study and for schedules of your own.
/// Solver runs the same schedules much faster. Variables are numbered from 0, and a number out of range
/// throws InputError.
///
/// The functions that send return false at a zero pivot, and leave the message that needed it unsent.
class FactorGraph {
 public:
  /// All messages start at zero. A reweighting c other than 1 gives the messages of Ruozzi and Tatikonda.
  /// Known-value entries are moved into b.
  FactorGraph(Matrix a, std::span<const double> b, double reweighting = 1);

  [[nodiscard]] Index variables() const { return a_.size(); }
  [[nodiscard]] std::span<const Index> neighbours(Index variable) const;
  /// (A_ii, b_i).
  [[nodiscard]] Gaussian unary_factor(Index variable) const;
  /// One for each stored pair A_ij = A_ji.
  [[nodiscard]] std::vector<PairFactor> pair_factors() const;

  /// Throws InputError unless the two are neighbours.
  [[nodiscard]] Gaussian message(Index from, Index to) const;
  /// The unary factor times all incoming messages.
  [[nodiscard]] Gaussian belief(Index variable) const;
  [[nodiscard]] std::vector<double> means() const;
  [[nodiscard]] std::vector<double> variances() const;

  /// Updates one message.
  bool send(Index from, Index to);
  /// Updates all the messages that a variable sends.
  bool send_from(Index variable);
  /// Updates every message from the old ones. `damping` is the weight of the old information value.
  bool sweep_synchronous(double damping = 0);
  /// Lets each variable in turn send.
  bool sweep_serial();

 private:
  void require_variable(Index variable) const;
  [[nodiscard]] Index slot(Index from, Index to) const;
  template <class Deliver>
  bool compute_messages(Index variable, const Deliver& deliver);

  Matrix a_;
  std::vector<double> b_;
  double reweighting_;
  std::vector<Index> reverse_;
  std::vector<Gaussian> incoming_;  // By the receiver's entry in a_.
  std::vector<Gaussian> scratch_;
};

}  // namespace gabp
