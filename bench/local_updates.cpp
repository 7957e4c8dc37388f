// gabp-bench-updates: solving again after one small change, by LocalSolver and by a warm-started Solver.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>

#include "gabp/generate.hpp"
#include "gabp/local.hpp"
#include "gabp/solver.hpp"
#include "study/runner/judge.hpp"
#include "support/program.hpp"
#include "support/timing.hpp"

namespace gabp::bench {
namespace {

constexpr double first_tolerance = 1e-9;
constexpr double tolerance = 1e-8;

struct Settings {
  std::vector<std::string> families{"heat3d", "poisson2d"};
  Index size = 1'000'000;
  int updates = 1000;
  int compared = 9;
  int threads = 1;
  std::string method = "auto";
  bool edges = false;
};

/// Doubles b_i, or the weight of one of row i's edges.
Change doubling(const Matrix& a, const LocalSolver& solver, Index i, bool edge) {
  const Index k = a.row_start()[i];
  if (!edge || k == a.row_start()[i + 1]) return {Change::Kind::add_b, i, 0, solver.b()[i]};
  return {Change::Kind::connect, i, a.columns()[k], std::abs(a.values()[k])};
}

/// The first updates are also solved in full. They and the last are judged by a residual formed afresh.
void benchmark(const std::string& family, const Settings& settings) {
  const Matrix a = generate(family, settings.size);
  const std::vector<double> b = normal_vector(a.size());
  Options options{.threads = settings.threads, .tolerance = first_tolerance};
  LocalSolver local(a, b, options);
  options.method = method_named(settings.method);
  Solver full(a, options);
  std::vector<double> x(b.size());
  if (!local.solve().success || !full.solve(b, x).success)
    throw std::runtime_error(family + " is not solved");
  local.options().tolerance = full.options().tolerance = tolerance;

  std::mt19937 dice(1);
  std::vector<double> local_times;
  std::vector<double> full_times;
  std::vector<double> touched;
  int stayed = 0;
  double worst = 0;
  for (int step = 0; step < settings.updates; ++step) {
    const Change change = doubling(a, local, static_cast<Index>(dice() % a.size()), settings.edges);
    Update update;
    local_times.push_back(1e3 * seconds_of([&] {
                            local.apply(change);
                            update = local.solve();
                          }));
    stayed += int{update.local};
    touched.push_back(100.0 * update.touched / a.size());
    worst = std::max(worst, update.residual);
    if (step < settings.compared || step + 1 == settings.updates) {
      const Matrix now = local.matrix();
      worst = std::max(worst, study::relative_residual(now, local.b(), local.x()));
      if (step < settings.compared) {
        full_times.push_back(1e3 * seconds_of([&] {
                               if (settings.edges) full.update(now);
                               update.success = full.solve_from(local.b(), x).success && update.success;
                             }));
      }
    }
    if (!update.success || worst > tolerance) throw std::runtime_error(family + " missed the tolerance");
  }
  const double mean = std::reduce(local_times.begin(), local_times.end()) / settings.updates;
  const double first = median<double>({local_times.begin(), local_times.begin() + std::ssize(full_times)});
  fmt::print(
      "| {} | {} | {} of {} | {:.2f}% | {:.2f}% | {:.1e} | {:.3g} | {:.3g} | {:.3g} | {:.2f} | {:.2f} |\n",
      family, a.size(), stayed, settings.updates, median(touched), std::ranges::max(touched), worst, first,
      mean, median(full_times), median(full_times) / first, median(full_times) / mean);
  std::fflush(stdout);
}

}  // namespace
}  // namespace gabp::bench

int main(int argc, char** argv) {
  CLI::App app("Times local updates beside warm-started full solves. Each update doubles one entry of b.");
  gabp::bench::Settings settings;
  app.option_defaults()->always_capture_default();
  app.add_option("families", settings.families, "Families of gabp generate");
  app.add_option("--size", settings.size, "Unknowns");
  app.add_option("--updates", settings.updates, "Updates in a row")->check(CLI::PositiveNumber);
  app.add_option("--compared", settings.compared, "Those also solved in full")->check(CLI::PositiveNumber);
  app.add_option("--threads", settings.threads, "Threads of the full solves");
  app.add_option("--method", settings.method, "The method to compare with; junction-tree is CHOLMOD");
  app.add_flag("--edges", settings.edges, "Double the weight of an edge instead");
  return gabp::bench::run_program(app, argc, argv, [&] {
    fmt::print(
        "| Family | Unknowns | Local | Touched | At most | Worst residual | First, ms | Mean, ms | Full, ms "
        "| Full / first | Full / mean |\n");
    fmt::print("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    for (const std::string& family : settings.families) gabp::bench::benchmark(family, settings);
    return 0;
  });
}
