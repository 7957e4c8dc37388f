// Corrections come from the normal equations, by the shortcut while it serves and then by the default solver,
// and the true gradient judges them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "methods/least_squares/observability.hpp"
#include "solver/least_squares/fit.hpp"
#include "solver/least_squares/formed_equations.hpp"
#include "solver/least_squares/shortcut.hpp"

namespace gabp {

class NormalRoute {
 public:
  /// Borrows the objective and the options.
  NormalRoute(const Objective& objective, const Options& options);

  /// Shows, once, that x is determined and that this route finds it. Gives `converged`, or what went wrong.
  Observability certify(const Fit& fit);
  /// Straight after that has succeeded: improves x until it passes or cannot go on.
  Status refine(Fit& fit);

  /// Sets the method, the reason and the threads.
  void credit(Result& result) const;
  [[nodiscard]] std::string summary() const;
  /// HᵀWH, if it has been formed whole.
  [[nodiscard]] const Matrix* whole_matrix() const { return formed_ ? formed_->whole_matrix() : nullptr; }

 private:
  /// What the shortcut has found in one run. All are empty if it has not.
  struct HeadStart {
    Vector<double> first_probe;
    Vector<double> second_probe;
    Vector<double> correction;  ///< Of x.
  };

  struct Found {
    Vector<double> e;
    std::int64_t iterations = 0;
  };

  void form();
  /// Gives nothing, and forms the equations, once the shortcut is of no more use.
  std::optional<Result> by_shortcut(std::span<const Correction> corrections, const Options& options);
  Result correct(std::span<const double> g, std::span<double> e, const Options& options);
  /// Returns an interruption, if there was one.
  std::optional<Status> find_head_start(const Fit& fit, HeadStart& found);
  /// Starts from e, if given. Gives nothing if it was watched, and broke off at the first sign of a null
  /// vector.
  std::optional<Status> solve_probe(const Fit& fit, bool is_watched, Vector<double> e = {});
  Status solve_second_probe(const Fit& fit, Vector<double> y);
  void keep_probe(Vector<double> y, std::span<const double> load);
  Observability diagnose(const Fit& fit);
  [[nodiscard]] double error_of(const Fit& fit) const;

  const Objective* objective_;
  const Options* options_;
  std::vector<Index> dense_;
  std::optional<Shortcut> shortcut_;  ///< Exactly one of these two is there.
  std::optional<FormedEquations> formed_;
  Result latest_;  ///< Of a correction.
  bool is_certified_ = false;
  std::vector<Vector<double>> probes_;  ///< A⁻¹p for random p. None if the priors bound the error instead.
  Found first_correction_;              ///< From certify() to refine(), if the probes brought one along.
};

}  // namespace gabp
