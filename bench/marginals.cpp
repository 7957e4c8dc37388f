// Times gabp::marginals beside its peers, and judges its errors.
#include "gabp/marginals.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <Eigen/CholmodSupport>
#include <algorithm>
#include <filesystem>
#include <numbers>
#include <random>

#include "gabp/generate.hpp"
#include "gabp/io.hpp"
#include "gabp/solver.hpp"
#include "methods/exact/blas_threads.hpp"
#include "methods/exact/columns.hpp"
#include "support/timing.hpp"

namespace gabp::bench {
namespace {

struct Settings {
  std::vector<std::string> inputs;
  std::string method = "auto";
  std::int64_t size = default_family_size;
  double accuracy = MarginalOptions().accuracy;
  int threads = 1;
  int seeds = 3;
  int columns = 0;
  bool against_exact = false;
  bool cholmod = false;
  bool monte_carlo = false;
};

/// The median of what `run` returns for each seed.
template <class Run>
double median_over(int seeds, const Run& run) {
  std::vector<double> values;
  for (int seed = 1; seed <= seeds; ++seed) values.push_back(run(seed));
  return median(values);
}

std::string time_cholmod(const Matrix& a, const Settings& settings) {
  const ThreadLimit limit(settings.threads);
  CompressedColumns<int> upper(csr_of(a), false);
  const Eigen::SparseMatrix<double> matrix = Eigen::Map<Eigen::SparseMatrix<double>>(
      a.size(), a.size(), std::ssize(upper.row), upper.start.data(), upper.row.data(), upper.value.data());
  std::vector<double> analysis;
  const double numeric = median_over(settings.seeds, [&](int /*seed*/) {
    Eigen::CholmodDecomposition<Eigen::SparseMatrix<double>, Eigen::Upper> factor;
    analysis.push_back(seconds_of([&] { factor.analyzePattern(matrix); }));
    return seconds_of([&] { factor.factorize(matrix); });
  });
  return fmt::format("\n  CHOLMOD {:.3g} + {:.3g} s", median(analysis), numeric);
}

/// Rao-Blackwellised Monte Carlo takes 1 / A_ii as known, and samples the rest of each variance. Its time is
/// projected from loose solves by gabp, and holds nothing else: no set-up, no noise and no log-determinant.
std::string project_monte_carlo(const Matrix& a, const Marginals& found, const Settings& settings) {
  constexpr double tolerance = 1e-3;
  const auto count = static_cast<double>(found.variances.size());
  double share = 0;
  for (std::size_t i = 0; i < found.variances.size(); ++i)
    share += (1 - 1 / (csr_of(a).diagonal[a.is_complex() ? 2 * i : i] * found.variances[i])) / count;
  const double samples = std::ceil(4 / std::numbers::pi * std::pow(share / settings.accuracy, 2));
  Solver solver(a, {.threads = settings.threads, .tolerance = tolerance});
  const double seconds = median_over(5, [&](int seed) {
    std::vector<double> x = normal_vector(a.size(), seed);
    return solver.solve(x, x).solve_seconds;
  });
  return fmt::format("\n  Monte Carlo, projected: {} solves, {:.3g} s", samples, samples * seconds);
}

/// Exact variances, of all variables or of a few.
struct Truth {
  std::vector<Index> variables;
  std::vector<double> variances;
  std::optional<double> log_determinant;
};

Truth find_truth(const Matrix& a, const Settings& settings) {
  Truth truth;
  if (settings.against_exact) {
    Marginals exact = marginals(a, {}, {.method = MarginalMethod::exact});
    if (!exact.success) throw InputError(exact.cause);
    for (Index i = 0; i < std::ssize(exact.variances); ++i) truth.variables.push_back(i);
    return {truth.variables, std::move(exact.variances), exact.log_determinant};
  }
  if (settings.columns == 0) return truth;
  Solver solver(a, {.threads = settings.threads});
  const Index stride = a.is_complex() ? 2 : 1;
  for (std::mt19937 random; std::ssize(truth.variables) < settings.columns;) {
    const auto i = static_cast<Index>(random() % (a.size() / stride));
    std::vector<double> column(a.size(), 0.0);
    column[i * stride] = 1;
    if (!solver.solve(column, column).success) throw InputError("a column of the inverse was not found");
    truth.variables.push_back(i);
    truth.variances.push_back(column[i * stride]);
  }
  return truth;
}

double true_error(const Marginals& found, const Truth& truth) {
  double sum = 0;
  for (std::size_t k = 0; k < truth.variables.size(); ++k)
    sum += std::abs(found.variances[truth.variables[k]] / truth.variances[k] - 1);
  return sum / static_cast<double>(truth.variables.size());
}

void measure(const std::string& input, const Settings& settings) {
  const Matrix a = std::filesystem::exists(input) ? read_matrix(input, {.allow_complex = true})
                                                  : generate(input, settings.size);
  const Truth truth = find_truth(a, settings);
  Marginals found;
  double worst_error = 0;
  int variance_misses = 0;
  int determinant_misses = 0;
  const double seconds = median_over(settings.seeds, [&](int seed) {
    found = marginals(a, {},
                      {.method = marginal_method_named(settings.method),
                       .accuracy = settings.accuracy,
                       .seed = static_cast<std::uint64_t>(seed),
                       .threads = settings.threads});
    if (!found.success) throw InputError(found.cause);
    if (!truth.variables.empty()) {
      worst_error = std::max(worst_error, true_error(found, truth));
      variance_misses += true_error(found, truth) > found.variance_error ? 1 : 0;
    }
    if (truth.log_determinant)
      determinant_misses +=
          std::abs(found.log_determinant - *truth.log_determinant) > found.log_determinant_error ? 1 : 0;
    return found.setup_seconds + found.solve_seconds;
  });
  const double solve_seconds = median_over(std::min(settings.seeds, 3), [&](int seed) {
    std::vector<double> x = normal_vector(a.size(), seed);
    const Result solved = solve(a, x, x, {.threads = settings.threads});
    return solved.setup_seconds + solved.solve_seconds;
  });

  fmt::print(
      "{} ({}): {} with {} samples, {:.3g} s or {:.1f} solves\n  stated error {:.2e}, log det {:.9g} +- "
      "{:.2g}",
      std::filesystem::path(input).filename().string(), a.size(), name(found.method), found.samples, seconds,
      seconds / solve_seconds, found.variance_error, found.log_determinant, found.log_determinant_error);
  if (!truth.variables.empty()) fmt::print("; worst true error {:.2e}", worst_error);
  if (truth.log_determinant)
    fmt::print("; stated errors exceeded {} and {} times in {}", variance_misses, determinant_misses,
               settings.seeds);
  fmt::print("{}{}\n", settings.cholmod ? time_cholmod(a, settings) : "",
             settings.monte_carlo ? project_monte_carlo(a, found, settings) : "");
  std::fflush(stdout);
}

}  // namespace
}  // namespace gabp::bench

int main(int argc, char** argv) {
  gabp::bench::Settings settings;
  CLI::App app("Times the marginals, and judges their errors.");
  app.option_defaults()->always_capture_default();
  app.add_option("INPUTS", settings.inputs, "Files, or families of gabp generate")->required();
  app.add_option("--size", settings.size, "Unknowns of each family");
  app.add_option("--method", settings.method, "As for gabp marginals");
  app.add_option("--accuracy", settings.accuracy, "As for gabp marginals");
  app.add_option("--threads", settings.threads, "For everything that is timed");
  app.add_option("--seeds", settings.seeds, "Runs, each with its own seed")->check(CLI::PositiveNumber);
  app.add_option("--columns", settings.columns, "Judge by this many random columns of the inverse");
  app.add_flag("--against-exact", settings.against_exact, "Judge by the exact method");
  app.add_flag("--cholmod", settings.cholmod, "Time CHOLMOD's analysis and factorisation too");
  app.add_flag("--monte-carlo", settings.monte_carlo,
               "Project the time of Rao-Blackwellised Monte Carlo too");
  CLI11_PARSE(app, argc, argv);
  int status = 0;
  for (const std::string& input : settings.inputs) {
    try {
      gabp::bench::measure(input, settings);
    } catch (const gabp::InputError& error) {
      fmt::print(stderr, "{}: {}\n", input, error.what());
      status = 1;
    }
  }
  return status;
}
