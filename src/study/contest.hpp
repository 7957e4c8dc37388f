// Runs methods by name on one system, each run in a new copy of this process.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "study/record.hpp"
#include "study/runner/runner.hpp"

namespace gabp::study {

/// The methods that are not ours, which this build has.
[[nodiscard]] std::vector<std::string> peer_names();

/// Throws InputError for an unknown or repeated method, or a value out of range. Settles the thread count.
[[nodiscard]] Settings settled(Settings settings);

class Contest {
 public:
  /// Borrows b.
  Contest(Matrix a, std::span<const double> b, const Settings& settings);

  [[nodiscard]] double time_limit() const { return time_limit_; }

  /// One run of a method, spelt NAME or NAME:PARAMETER.
  [[nodiscard]] Trial once(const std::string& method) const;
  /// Timed runs, repeated while they succeed, and an untimed one for the history. `true_x` may be empty.
  [[nodiscard]] Run measure(const std::string& method, const std::vector<double>& true_x) const;
  /// CHOLMOD's solution, refined once. Empty if there is none.
  [[nodiscard]] std::vector<double> reference_solution() const;

 private:
  struct Entrant;
  [[nodiscard]] Entrant entrant(const std::string& method) const;
  [[nodiscard]] Answer answer(const Entrant& entrant) const;
  [[nodiscard]] Trial run(const Entrant& entrant) const;
  [[nodiscard]] Trial run_fairly(Entrant& entrant) const;
  [[nodiscard]] std::vector<Sample> history(Entrant entrant, const std::vector<double>& true_x) const;

  Matrix a_;
  std::span<const double> b_;
  Settings settings_;
  double time_limit_;
};

/// As in Run::outcome.
[[nodiscard]] std::string outcome_of(const Trial& trial);

}  // namespace gabp::study
