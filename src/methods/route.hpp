// What every method offers. A method only ever solves A e = r for a correction from e = 0; the true residual,
// the stopping rule and the restarts belong to Refinement.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gabp/options.hpp"
#include "gabp/result.hpp"
#include "kernels/layout.hpp"
#include "sparse/csr.hpp"

namespace gabp {

/// For methods that do many iterations in one step.
struct Goal {
  double reduction;             ///< Of the residual since start(), at which the solve would end.
  std::int64_t max_iterations;  ///< At least 1.
};

struct Step {
  double residual = 1;  ///< An estimate of ‖r − Ae‖ / ‖r‖.
  double scaled = 1;    ///< The same with rows divided by about their size; `residual` if that is not known.
  double size = 0;      ///< ‖e‖ in the units of `scaled`, or 0 if that is not known.
  std::int64_t iterations = 1;
  bool exhausted = false;         ///< Further steps would gain nothing before a new start.
  std::optional<Status> failure;  ///< The method cannot go on.
};

/// A method's workspace. It allocates when it is made and never after, and borrows its route.
/// Vectors are in the route's back end, in the matrix's own order.
class Iteration {
 public:
  virtual ~Iteration() = default;

  /// Copies r and sets e = 0. factor·r has a norm near 1. With `resume`, r is the true residual after
  /// the steps so far and the factor is unchanged, so a Krylov method may keep its direction.
  virtual void start(const double* r, double factor, bool resume) = 0;
  virtual Step step(const Goal& goal) = 0;
  /// out = x + e, leaving the iteration as it is. out may be x.
  virtual void add_to(const double* x, double* out) = 0;

  /// Straight after start(): sets e = M⁻¹r for a fixed linear M. Returns false if the method has none.
  virtual bool precondition() { return false; }

  /// 1 / P_i for the message schedules, on the host.
  [[nodiscard]] virtual std::vector<double> variances() const { return {}; }
};

/// A method's set-up. It is immutable, so threads share it. It may borrow the matrix that it was made from.
class Route {
 public:
  struct Traits {
    Method method = Method::automatic;
    const kernels::Backend* backend = &kernels::cpu_backend();
    int threads = 1;
    double work = 0;        ///< Of one iteration, in matrix entries swept.
    bool descends = false;  ///< Each step lowers some norm of the error, even if the residual rises.
    bool exact = false;     ///< One step solves the system, but for rounding.
  };

  virtual ~Route() = default;

  [[nodiscard]] virtual Traits traits() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Iteration> iteration() const = 0;
  /// The same method for new values on the same pattern, reusing all that depends on the pattern alone.
  [[nodiscard]] virtual std::unique_ptr<Route> with_values(const Csr& a) const = 0;
  /// Lines for the summary, each ending in a newline.
  [[nodiscard]] virtual std::string describe() const = 0;
};

/// For a route that turns the system into an easier one: sets up that matrix's route, which it outlives.
using RouteMaker = std::function<std::unique_ptr<Route>(const Csr&)>;

}  // namespace gabp
