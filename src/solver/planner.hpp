// The choice of method: the first from cheap facts, and later ones from how the run goes. It counts work in
// matrix entries swept and never in seconds, so that its choices repeat.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "methods/refinement.hpp"
#include "solver/courses.hpp"

namespace gabp {

/// One solver's own record. A named method only ever moves between its own variants.
class Planner final : public Supervisor {
 public:
  Planner(const Problem& problem, const Options& options);

  [[nodiscard]] const Decision& decision() const { return decision_; }

  /// The time spent on finding the junction tree since the last call, which counts as set-up.
  double take_setup_seconds() { return std::exchange(setup_seconds_, 0); }

  /// Moves to new values on the same pattern. Returns whether the course stays.
  bool carry_over(const Problem& problem);
  /// After a solve in which every course failed, goes back to the one before it. Returns whether that
  /// differs.
  bool recover();
  /// Returns whether the solves so far, and those expected, call for another course.
  bool before_solve();
  void before_attempt(const Route::Traits& traits);
  bool gives_up(std::int64_t iterations, double residual, double tolerance) override;
  /// Returns whether there is another course to try after this failure.
  bool after_failure(const Task& task);
  /// Whether that course is the first, as if nothing had been tried.
  [[nodiscard]] bool starts_afresh() const { return this_solve_.starts_afresh; }
  void after_solve(std::int64_t iterations);

 private:
  void forget();

  /// For a run that has taken `done` iterations and is predicted to need `left` more.
  std::optional<Decision> better_course(double done, double left);
  std::optional<Decision> fallback(const Task& task);
  [[nodiscard]] std::optional<Decision> next_factorisation(Status status) const;
  /// Moves to a factorisation if the repeated solves repay it.
  bool repeats_repay();
  /// Whether factorising takes less than `work` and fits. `spent` may justify finding out exactly.
  [[nodiscard]] bool factorising_beats(double work, double spent) const;
  [[nodiscard]] double solves_ahead() const;

  struct Checkpoint {
    std::int64_t iterations = 0;
    double residual = 1;
  };

  Courses courses_;
  std::int64_t expected_solves_;

  bool blocks_considered_ = false;
  Decision decision_;
  Course first_course_;
  Decision before_solve_;
  bool exhausted_ = false;  ///< The latest solve ran out of courses.
  bool inherited_ = false;  ///< The course was chosen for earlier values, and has solved nothing with these.
  struct {
    bool minres_tried = false;
    bool factorising_is_futile = false;
    bool starts_afresh = false;
  } this_solve_;
  std::optional<Decision> proposal_;  ///< Why gives_up ended the attempt.

  std::int64_t solves_ = 0;            ///< With these values.
  std::int64_t solves_with_last_ = 0;  ///< With the values before.
  std::int64_t solves_to_repay_ = 0;   ///< If the repeats chose the factorisation: how many it took.
  double solve_work_ = 0;              ///< Of the latest solve.

  std::int64_t first_iterations_ = 0;  ///< Of the first and the latest solve on the present regions.
  std::int64_t latest_iterations_ = 0;
  mutable double setup_seconds_ = 0;

  double iteration_work_ = 0;
  double spent_ = 0;
  double least_residual_ = 1;
  double least_unrefuted_ = 1;             ///< The least estimate since the true residual last refuted one.
  std::array<Checkpoint, 2> checkpoints_;  ///< The older first.
};

}  // namespace gabp
