#include "study/contest.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "gabp/result.hpp"
#include "io/numbers.hpp"
#include "methods/exact/blas_threads.hpp"
#include "study/runner/system_of.hpp"
#include "study/solvers/solvers.hpp"

namespace gabp::study {
namespace {

struct Peer {
  std::string_view name;
  Solve* solve;
  const char* variant;
};

constexpr std::array peers{
    Peer{"eigen-cg", solve_by_eigen, "diagonal"},
    Peer{"eigen-ic", solve_by_eigen, "natural"},
    Peer{"eigen-ic-amd", solve_by_eigen, "amd"},
#ifdef GABP_HAS_CHOLMOD
    Peer{"cholmod", solve_by_cholmod, "default"},
#endif
};

const Peer* peer_named(std::string_view name) {
  const auto* found = std::ranges::find(peers, name, &Peer::name);
  return found == peers.end() ? nullptr : found;
}

Task task_named(const std::string& method) {
  if (const Peer* peer = peer_named(method)) return {peer->variant};
  const std::size_t colon = method.find(':');
  Task task{method.substr(0, colon)};
  if (colon == std::string::npos) return task;
  task.parameter = io::parse_number(std::string_view(method).substr(colon + 1));
  if (!task.parameter)
    throw InputError("the method " + method + " needs a number after its colon, as in sor:1.5");
  return task;
}

Answer solve_by(const std::string& method, const Matrix& a, std::span<const double> b, const Task& task) {
  const Peer* peer = peer_named(method);
  if (peer == nullptr) return answer_of_gabp(a, b, task);
  require_fit_for_peers(a);
  return peer->solve(system_of(a, {b.begin(), b.end()}), task).value_or(Answer{});
}

/// A new process takes a fault on each page of code and stack that it first touches, which would be most of
/// a small solve's time.
void warm_up(const std::string& method) {
  const std::vector<Entry> triangle{{0, 0, 4}, {1, 1, 5}, {2, 2, 6}, {1, 0, -1}, {2, 0, -1}, {2, 1, -1}};
  Task task = task_named(method);
  task.seconds = 1e-3;  // A bad parameter can make even this solve long.
  task.grace_seconds = 60;
  solve_by(method, Matrix::from_entries(3, triangle, Triangle::lower), std::vector{1.0, 2.0, 3.0}, task);
}

double bytes_of(const Matrix& a) {
  return static_cast<double>(a.diagonal().size_bytes() + a.row_start().size_bytes() +
                             a.columns().size_bytes() + a.values().size_bytes());
}

Number finite(double value) { return std::isfinite(value) ? Number(value) : std::nullopt; }

template <class Measure>
Spread spread_of(const std::vector<Report>& reports, Measure measure) {
  std::vector<double> values(reports.size());
  std::ranges::transform(reports, values.begin(), measure);
  std::ranges::sort(values);
  return {(values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2, values.front(), values.back()};
}

Number observed_rate(const std::vector<Sample>& history) {
  if (history.size() < 4) return {};
  const Sample& last = history.back();
  const Sample& middle = *std::find_if(history.rbegin(), history.rend() - 1,
                                       [&](const Sample& s) { return 2 * s.iteration <= last.iteration; });
  return finite(
      std::pow(last.residual / middle.residual, 1 / static_cast<double>(last.iteration - middle.iteration)));
}

/// Fills in the numbers from the last trial and the reports of all.
void summarise(const Trial& last, const std::vector<Report>& reports, const std::vector<double>& true_x,
               Run& run) {
  const Report& report = last.answer.report;
  if (run.method == name(Method::automatic)) run.detail = report.method;
  run.repetitions = static_cast<int>(reports.size());
  run.iterations = report.iterations;
  run.passes = report.passes;
  run.setup_seconds = spread_of(reports, &Report::setup_seconds);
  run.solve_seconds = spread_of(reports, &Report::solve_seconds);
  run.seconds = spread_of(reports, &Report::seconds);
  run.peak_bytes = spread_of(reports, &Report::peak_bytes).most;
  run.residual = finite(last.judgement.residual);
  run.backward_error = finite(last.judgement.backward_error);
  if (!true_x.empty()) run.forward_error = finite(relative_distance(last.answer.x, true_x));
}

}  // namespace

std::vector<std::string> peer_names() {
  std::vector<std::string> names(peers.size());
  std::ranges::transform(peers, names.begin(), &Peer::name);
  return names;
}

Settings settled(Settings settings) {
  for (const std::string& method : settings.methods) {
    if (peer_named(method) == nullptr) static_cast<void>(options_for(task_named(method)));
    if (std::ranges::count(settings.methods, method) > 1)
      throw InputError(method + " is named twice; name it once");
  }
  validate({.tolerance = settings.tolerance, .time_limit = settings.time_limit});
  if (settings.threads == 0) settings.threads = omp_get_max_threads();
  return settings;
}

std::string outcome_of(const Trial& trial) {
  if (trial.is_solved) return "solved";
  if (trial.exit.code == out_of_time || trial.exit.timed_out) return std::string(name(Status::time_limit));
  if (trial.exit.code != 0) return trial.exit.code > 128 ? "crashed" : "failed";
  const std::string& status = trial.answer.report.status;
  return status.empty() || status == name(Status::converged) ? "inaccurate" : status;
}

struct Contest::Entrant {
  std::string method;
  bool is_peer;
  Task task;
};

Contest::Contest(Matrix a, std::span<const double> b, const Settings& settings)
    : a_(std::move(a)),
      b_(b),
      settings_(settings),
      // The default is a few thousand passes over a matrix that is too large for the caches.
      time_limit_(
          std::min(settings.time_limit.value_or(1 + 2e-6 * static_cast<double>(a_.nonzeros())), 1e8)) {}

Contest::Entrant Contest::entrant(const std::string& method) const {
  Entrant entrant{method, peer_named(method) != nullptr, task_named(method)};
  entrant.task.threads = settings_.threads;
  entrant.task.seconds = time_limit_;
  entrant.task.tolerance = settings_.tolerance;
  if (!entrant.is_peer) entrant.task.grace_seconds = 2 + time_limit_;
  return entrant;
}

/// The life of a copy. Of the data that it inherits, it is charged only for what its solver uses.
Answer Contest::answer(const Entrant& entrant) const {
  const double inherited = data_memory();
  omp_set_num_threads(settings_.threads);
  std::optional<ThreadLimit> limit;
  if (entrant.method == "cholmod") limit.emplace(settings_.threads);
  warm_up(entrant.method);
  Answer answer = solve_by(entrant.method, a_, b_, entrant.task);
  answer.report.peak_bytes -= inherited;
  if (!entrant.is_peer) answer.report.peak_bytes += bytes_of(a_) + static_cast<double>(b_.size_bytes());
  return answer;
}

Trial Contest::run(const Entrant& entrant) const {
  Trial trial{.exit = run_copy([&] { return packed(answer(entrant)); }, entrant.task.life_seconds())};
  if (trial.exit.code == 0)
    trial.receive(unpacked(std::exchange(trial.exit.output, {})), a_, b_, entrant.task);
  return trial;
}

Trial Contest::run_fairly(Entrant& entrant) const {
  for (;; ++entrant.task.restarts) {
    Trial trial = run(entrant);
    if (!entrant.is_peer || !deserves_restart(trial.judgement.residual, entrant.task)) return trial;
  }
}

Trial Contest::once(const std::string& method) const {
  Entrant only = entrant(method);
  return run_fairly(only);
}

std::vector<double> Contest::reference_solution() const {
  if (peer_named("cholmod") == nullptr) return {};
  Entrant cholmod = entrant("cholmod");
  cholmod.task.restarts = 1;
  cholmod.task.seconds *= 10;
  Trial trial = run(cholmod);
  return trial.judgement.backward_error < 1e-14 ? std::move(trial.answer.x) : std::vector<double>();
}

std::vector<Sample> Contest::history(Entrant entrant, const std::vector<double>& true_x) const {
  if (!entrant.is_peer) {
    entrant.task.wants_history = true;
    entrant.task.true_x = true_x;
    return run(entrant).answer.history;
  }
  // A peer cannot be watched, so it solves afresh for each decade.
  std::vector<Sample> samples;
  for (double aim = 0.1; samples.empty() || samples.back().residual > settings_.tolerance; aim /= 10) {
    const bool is_last = aim < std::max(2 * settings_.tolerance, 1e-16);
    Entrant partial = entrant;
    if (!is_last) partial.task.tolerance = aim;
    if (!is_last) partial.task.restarts = 0;
    const Trial trial = run(partial);
    if (!std::isfinite(trial.judgement.residual)) break;
    const Report& report = trial.answer.report;
    samples.push_back({report.iterations, report.seconds(), trial.judgement.residual,
                       true_x.empty() ? Number() : finite(relative_distance(trial.answer.x, true_x))});
    if (is_last) break;
  }
  // A shorter solve that took longer was disturbed.
  for (auto k = std::ssize(samples) - 1; k > 0; --k)
    samples[k - 1].seconds = std::min(samples[k - 1].seconds, samples[k].seconds);
  return samples;
}

Run Contest::measure(const std::string& method, const std::vector<double>& true_x) const {
  Entrant timed = entrant(method);
  std::vector<Report> reports;
  Trial trial;
  do {
    trial = run_fairly(timed);
    if (!trial.is_solved) reports.clear();  // A method that fails once has failed.
    reports.push_back(trial.answer.report);
  } while (trial.is_solved && std::ssize(reports) < settings_.repetitions);

  Run result{method, outcome_of(trial)};
  if (trial.exit.code == 0) {
    summarise(trial, reports, true_x, result);
  } else if (result.outcome != name(Status::time_limit)) {
    result.detail = cause_of(trial.exit);
  }
  if (result.outcome == "failed" || result.outcome == "crashed") return result;
  result.history = history(timed, true_x);
  result.observed_rate = observed_rate(result.history);
  if (trial.is_solved && !result.history.empty() && result.history.back().residual <= settings_.tolerance) {
    const double stretch =
        result.seconds->median / result.history.back().seconds;  // To end as the timed runs do.
    for (Sample& sample : result.history) sample.seconds *= stretch;
  }
  return result;
}

}  // namespace gabp::study
