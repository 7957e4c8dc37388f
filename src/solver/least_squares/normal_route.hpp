// The normal equations go to the default solver for corrections, and the true gradient judges those.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gabp/solver.hpp"
#include "methods/least_squares/deflated_cg.hpp"
#include "methods/least_squares/observability.hpp"
#include "solver/least_squares/fit.hpp"

namespace gabp {

class NormalRoute {
 public:
  /// Borrows the objective.
  NormalRoute(const Objective& objective, const Options& options);
  NormalRoute(const NormalRoute&) = delete;
  NormalRoute& operator=(const NormalRoute&) = delete;
  ~NormalRoute() = default;

  /// Shows, once, that x is determined and that this route finds it. Gives `converged`, or what went wrong.
  Observability certify(const Fit& fit);
  /// After it has succeeded: improves x until it passes or cannot go on.
  Status refine(Fit& fit);

  /// Sets the method, the reason and the threads.
  void credit(Result& result) const;
  [[nodiscard]] std::string summary() const;
  /// HᵀWH, unless dense rows were kept out of it.
  [[nodiscard]] const Matrix* whole_matrix() const { return dense_.empty() ? &solver_.matrix() : nullptr; }

 private:
  Result correct(std::span<const double> g, std::span<double> e, const Options& options);
  /// Gives nothing if it was watched, and broke off at the first sign of a null vector.
  std::optional<Status> solve_probe(const Fit& fit, bool is_watched);
  Status solve_second_probe(const Fit& fit);
  void keep_probe(Vector<double> y, std::span<const double> load);
  Observability diagnose(const Fit& fit);
  [[nodiscard]] double error_of(const Fit& fit) const;

  const Objective* objective_;
  std::vector<Index> dense_;
  Solver<> solver_;
  Result latest_;                       ///< Of solver_.
  std::optional<DeflatedCg> deflated_;  ///< Over solver_, if there are dense rows.
  bool is_certified_ = false;
  std::vector<Vector<double>> probes_;  ///< A⁻¹p for random p. None if the priors bound the error instead.
};

}  // namespace gabp
