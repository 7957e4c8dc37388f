// Whether the measurements determine x. A random d is corrected towards the solution of A d = 0, which
// removes all that they see. If something is left, and no measurement responds to it, it proves that they do
// not.
#pragma once

#include <functional>
#include <optional>

#include "methods/least_squares/objective.hpp"

namespace gabp {

struct Observability {
  Status status = Status::converged;  ///< Or `unobservable`, or `ill_conditioned` if it stayed open.
  std::optional<Index> undetermined;  ///< The unknown that moves most in what was left.
};

/// e ≈ A⁻¹g, for a g in A's range. Returns whether to go on.
using Correct = std::function<bool(std::span<const double> g, std::span<double> e)>;

Observability find_observability(const Objective& objective, const Correct& correct, int most_rounds);

}  // namespace gabp
