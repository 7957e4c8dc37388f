// Runs methods by name on one system, each in a new process of this very program.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "study/record.hpp"
#include "study/runner/runner.hpp"

namespace gabp::study {

/// A program that holds contests must pass `PROGRAM --worker SOLVER FOLDER` on to work().
inline constexpr std::string_view worker_flag = "--worker";
[[noreturn]] void work(std::string_view solver, const std::filesystem::path& folder);

/// The methods that are not ours, which this build has.
[[nodiscard]] std::vector<std::string> peer_names();

/// Throws InputError for an unknown or repeated method, or a value out of range. Settles the thread count.
[[nodiscard]] Settings settled(Settings settings);

/// Thrown when `cancelled` says yes.
struct Cancelled : std::exception {};

class Contest {
 public:
  Contest(const Matrix& a, std::vector<double> b, const Settings& settings, std::function<bool()> cancelled);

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
  [[nodiscard]] Trial run(const Entrant& entrant) const;
  [[nodiscard]] Trial run_fairly(Entrant& entrant) const;
  [[nodiscard]] std::vector<Sample> history(Entrant entrant, const std::vector<double>& true_x) const;

  Runner runner_;
  Settings settings_;
  double time_limit_;
  std::function<bool()> cancelled_;
};

/// As in Run::outcome.
[[nodiscard]] std::string outcome_of(const Trial& trial);

}  // namespace gabp::study
