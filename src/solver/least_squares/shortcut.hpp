// Corrections with next to no set-up, for as long as they are cheaper than those of the default solver: CG on
// the rows of H, preconditioned by the diagonal or by an envelope factorisation. Like the planner, it counts
// work and never seconds.
#pragma once

#include <optional>
#include <string>

#include "methods/least_squares/envelope.hpp"
#include "methods/least_squares/objective.hpp"
#include "methods/least_squares/rows_cg.hpp"

namespace gabp {

class Shortcut {
 public:
  /// Borrows the objective. The default solver would keep the rows `dense` out of its matrix.
  Shortcut(const Objective& objective, std::span<const Index> dense);

  [[nodiscard]] bool is_promising() const { return budget_ > 0 || may_factorise_; }

  /// Finds up to four corrections for about the cost of one. Gives nothing once it is of no more use.
  std::optional<Result> correct(std::span<const Correction> corrections, const Options& options);

  [[nodiscard]] std::string summary() const;

 private:
  template <class V>
  Result iterate(std::span<const Correction> corrections, const Options& options) const;
  /// Returns whether that is worth its cost, and has worked.
  bool change_to_factor();

  const Objective* objective_;
  EnvelopeFactor factor_;
  bool may_factorise_;
  bool is_factorised_ = false;
  double budget_;           ///< The diagonal's iterations that cost as much as the next best way, or 0.
  std::int64_t spent_ = 0;  ///< Iterations with this preconditioner.
};

}  // namespace gabp
