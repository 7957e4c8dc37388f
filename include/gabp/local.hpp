// Solving again after small changes, at a cost that depends on how far they reach and not on the size of A.
#pragma once

#include <complex>
#include <memory>
#include <span>
#include <string>

#include "gabp/change.hpp"
#include "gabp/matrix.hpp"
#include "gabp/options.hpp"
#include "gabp/result.hpp"

namespace gabp {

struct [[nodiscard]] Update : Result {
  bool local = false;  ///< Messages near the changes were enough. Otherwise the whole system was solved.
  Index touched = 0;   ///< The entries of x that took part: all of them unless `local`.
};

/// Keeps A, b and x, takes changes to A and b, and brings x up to date by residual-driven messages from the
/// changed rows. When those spread far it solves the whole system, from the old x. Either way x is verified
/// on the whole changed system, by the same rule as Solver's. One thread uses it at a time.
class LocalSolver {
 public:
  using Value = std::complex<double>;

  /// Copies b, and the guess if there is one. The first solve() is a full one.
  LocalSolver(Matrix a, std::span<const double> b, Options options = {}, std::span<const double> guess = {});
  LocalSolver(LocalSolver&& other) noexcept;
  LocalSolver& operator=(LocalSolver&& other) noexcept;
  ~LocalSolver();

  /// Costs the length of the rows concerned. Throws InputError, and changes nothing, if the change is not
  /// possible.
  void apply(const Change& change);

  void set_b(Index i, Value value) { apply({Change::Kind::set_b, i, 0, value}); }
  void add_b(Index i, Value value) { apply({Change::Kind::add_b, i, 0, value}); }
  void set_a(Index i, Index j, Value value) { apply({Change::Kind::set_a, i, j, value}); }
  void add_a(Index i, Index j, Value value) { apply({Change::Kind::add_a, i, j, value}); }
  void connect(Index i, Index j, double weight) { apply({Change::Kind::connect, i, j, weight}); }
  void disconnect(Index i, Index j) { apply({Change::Kind::disconnect, i, j, 0}); }

  /// Solves the system with all the changes so far.
  Update solve();

  /// These two stay at the same address for the solver's life.
  [[nodiscard]] std::span<const double> x() const;
  [[nodiscard]] std::span<const double> b() const;
  /// After a local solve, the places of x outside which it is as before. Empty after a full one.
  [[nodiscard]] std::span<const Index> touched() const;
  /// A with all the changes so far. Forming it costs a copy.
  [[nodiscard]] Matrix matrix() const;

  /// The options that each solve reads may be changed between solves. The method, the callback, the time
  /// limit and the history concern the full solves.
  [[nodiscard]] Options& options();

  /// Solver::summary() of the full solves.
  [[nodiscard]] std::string summary() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gabp
