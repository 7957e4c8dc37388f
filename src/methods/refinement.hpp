// The one stopping rule. It drives any method, verifies on the true residual, and restarts the method on that
// residual when its own estimate has drifted or its precision is spent.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "gabp/options.hpp"
#include "gabp/result.hpp"
#include "methods/route.hpp"
#include "methods/system.hpp"
#include "sparse/stopwatch.hpp"

namespace gabp {

/// Whether the caller's own limit, callback or step rule ended the run, which says nothing against the
/// method.
inline bool is_interruption(Status status) {
  return status == Status::iteration_limit || status == Status::time_limit || status == Status::stopped ||
         status == Status::step_small;
}

/// Sees each iteration's estimated residual, and may end the attempt, which then counts as stalled.
class Supervisor {
 public:
  virtual bool gives_up(std::int64_t iterations, double residual, double tolerance) = 0;

 protected:
  ~Supervisor() = default;
};

/// One solve, which may pass through several methods. Vectors are on the host.
struct Task {
  std::span<const double> b;
  std::span<double> x;  ///< The guess, then the best iterate.
  bool x_is_zero;       ///< Stands for x = 0, whatever x holds.
  RightHandSideNorms norms;
  const Options& options;
  Stopwatch clock;
  Result result;  ///< Each attempt adds its iterations and sets the verdict.

  [[nodiscard]] double tolerance() const { return options.aim(); }
  [[nodiscard]] bool out_of_time() const {
    return options.time_limit && clock.seconds() >= *options.time_limit;
  }
};

/// Starts the variables that their own rows fix at those values, so that the rest is a symmetric system.
void set_known_values(const Matrix& a, Task& task);

/// The workspace of the stopping rule. Borrows the system.
class Refinement {
 public:
  explicit Refinement(const TrueSystem& system);

  [[nodiscard]] const TrueSystem& system() const { return *system_; }

  /// Improves task.x with one method until it is verified or cannot go on. `supervisor` may be null.
  void attempt(Task& task, const Route::Traits& traits, Iteration& iteration, Supervisor* supervisor);
  /// Ends the task with `status`, unless x as it stands is a solution.
  void conclude(Task& task, Status status);

  /// z = M⁻¹r by the method's linear preconditioner. Returns false if it has none.
  bool precondition(std::span<const double> r, double factor, Iteration& iteration, std::span<double> z);

 private:
  class Attempt;

  const TrueSystem* system_;
  kernels::Array<double> residual_;
  kernels::Array<double> trial_;
  kernels::Array<double> device_b_;  ///< These two are unused on the host.
  kernels::Array<double> device_x_;
  kernels::Array<kernels::ResidualSums> sums_;
  Vector<double> observed_;  ///< These two are allocated when a callback or the step rule first needs them.
  Vector<double> previous_;
};

}  // namespace gabp
