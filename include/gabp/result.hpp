#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "gabp/options.hpp"

namespace gabp {

enum class Status {
  converged,        ///< The true residual passes the tolerance.
  rounding_floor,   ///< Rounding stopped progress above the tolerance.
  step_small,       ///< The step rule was met.
  iteration_limit,  ///< Options::max_iterations was reached.
  time_limit,       ///< Options::time_limit was reached.
  stopped,          ///< The callback asked to stop.
  stalled,          ///< The residual stopped falling.
  diverged,         ///< The residual grew without bound.
  zero_pivot,       ///< A precision or a diagonal entry that the method divides by is zero.
  not_definite,     ///< The method needs a definite matrix, and this one is not.
  not_a_forest,     ///< gabp-tree was given a graph with a cycle.
  inconsistent,     ///< The matrix is singular to working precision, and b is outside its range.
  too_large,        ///< The factorisation would not fit in memory.
  unobservable,     ///< Least squares: the measurements do not determine every unknown.
  ill_conditioned,  ///< Least squares: they determine some too weakly for double precision.
};

/// The enumerator's name.
[[nodiscard]] std::string_view name(Status status);
/// One sentence on what the status means.
[[nodiscard]] std::string_view describe(Status status);

struct HistoryPoint {
  std::int64_t iteration;
  double residual;  ///< The true ‖b − Ax‖ / ‖b‖.
  double seconds;   ///< Since the solve began.
};

struct [[nodiscard]] Result {
  bool success = false;  ///< x is verified on the caller's system. Otherwise x is the best iterate found.
  Status status = Status::stalled;
  Method method = Method::automatic;  ///< The method that produced x; never `automatic`.
  std::string_view reason;            ///< Why that method ran. Static text.
  std::int64_t iterations = 0;
  double residual = 0;         ///< ‖b − Ax‖ / ‖b‖, recomputed in double.
  double scaled_residual = 0;  ///< The same with each row divided by its largest entry.
  double setup_seconds = 0;    ///< Set-up done since the previous solve, changes of course included.
  double solve_seconds = 0;
  int threads = 1;                    ///< Threads that the method used.
  std::vector<HistoryPoint> history;  ///< Empty unless Options::record_history.
};

}  // namespace gabp
