#include "cli/solve_extras.hpp"

#include "cli/output.hpp"
#include "study/contest.hpp"
#include "study/output/figures.hpp"

namespace gabp::cli {

std::vector<Baseline> verify(const Problem& problem, std::span<const double> x, const Options& options) {
  const study::Settings settings = study::settled({.methods = {"jacobi", "gauss-seidel", "cg"},
                                                   .tolerance = options.aim(),
                                                   .time_limit = options.time_limit,
                                                   .threads = options.threads});
  const study::Contest contest(problem.a, problem.b.column(0), settings);
  std::vector<Baseline> baselines;
  for (const std::string& method : settings.methods) {
    const study::Trial trial = contest.once(method);
    baselines.push_back({method, study::outcome_of(trial), trial.answer.report.iterations});
    if (trial.is_solved) baselines.back().distance = study::relative_distance(trial.answer.x, x);
  }
  return baselines;
}

void save_plot(const std::string& path, const std::string& title, const Result& result) {
  study::Run run{std::string(name(result.method))};
  for (const HistoryPoint& point : result.history)
    run.history.push_back({point.iteration, point.seconds, point.residual});
  study::Chart chart = study::residual_by_iteration({.name = title, .runs = {run}});
  chart.x.is_log = false;
  save_text(path, study::svg_of(chart));
}

}  // namespace gabp::cli
