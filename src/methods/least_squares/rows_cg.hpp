// Conjugate gradients on A = HᵀWH, which is applied through the rows of H and never formed.
#pragma once

#include <functional>

#include "gabp/result.hpp"
#include "methods/least_squares/lanes.hpp"
#include "methods/least_squares/weighted_rows.hpp"

namespace gabp {

/// Asks for an e with ‖g − Ae‖ ≤ aim·‖g‖.
struct Correction {
  std::span<const double> g;
  std::span<double> e;
  double aim;
};

/// v = M⁻¹r.
template <class V>
using Preconditioner = std::function<void(std::span<const V> r, std::span<V> v)>;

/// Finds a correction in each lane of V, judged by the recurrence's residual alone. Of the options it heeds
/// the threads, the limits and the callback, which sees the last correction. It ends as `stalled` as soon as
/// the residual has fallen by less than the factor `pace` an iteration.
template <class V>
Result cg_on_rows(const WeightedRows& rows, const Preconditioner<V>& precondition,
                  std::span<const Correction> corrections, const Options& options, double pace = 1);

}  // namespace gabp
