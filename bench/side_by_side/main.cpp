// gabp-bench: gabp and its peers side by side.
#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "gabp/generate.hpp"
#include "gabp/io.hpp"
#include "side_by_side/race.hpp"
#include "side_by_side/table.hpp"
#include "support/program.hpp"

namespace gabp::bench {
namespace {

struct Settings {
  std::vector<std::string> inputs;
  std::vector<std::string> solvers = default_solvers();
  std::int64_t size = default_family_size;
  std::uint64_t seed = 1;
  std::string rhs;
  int threads = 1;
  double memory_gb = 0.8e-9 * static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  Rules rules;
  bool verbose = false;
};

bool is_family(const std::string& input) {
  return std::any_of(families().begin(), families().end(),
                     [&](const FamilyInfo& f) { return f.name == input; });
}

void declare_options(CLI::App& app, Settings& settings) {
  const auto family_or_file = [](const std::string& input) {
    return is_family(input) || std::filesystem::exists(input) ? ""
                                                              : input + " is neither a family nor a file";
  };
  app.option_defaults()->always_capture_default();
  app.add_option("inputs", settings.inputs, "Families or Matrix Market files; all families if none")
      ->check(family_or_file);
  app.add_option("--solvers", settings.solvers, "Separated by commas; also gabp:METHOD and cholmod-amd")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--size", settings.size, "Unknowns of each family");
  app.add_option("--seed", settings.seed, "For the families and for b");
  app.add_option("--rhs", settings.rhs,
                 "Normal random b (for families), or A times a normal random x (for files)")
      ->check(CLI::IsMember({"normal", "product"}));
  app.add_option("--threads", settings.threads, "Threads or ranks, for every solver")
      ->check(CLI::Range(1, 4096));
  app.add_option("--repetitions", settings.rules.repetitions, "Runs of gabp and of the leading peers")
      ->check(CLI::Range(1, 1000));
  app.add_option("--time-limit", settings.rules.time_limit, "Seconds for one run")
      ->check(CLI::Range(1e-3, 1e6));
  app.add_option("--memory-limit", settings.memory_gb, "GB for one process")->check(CLI::Range(1e-3, 1e6));
  app.add_option("--cutoff", settings.rules.cutoff,
                 "Stop a peer at this multiple of the fastest peer's time; 0 runs and repeats them all")
      ->check(CLI::Range(1.0, 1e6) | CLI::Range(0.0, 0.0));
  app.add_flag("-v,--verbose", settings.verbose, "Describe every run on standard error");
}

std::vector<double> right_hand_side(const Matrix& a, bool normal, std::uint64_t seed) {
  std::vector<double> random = normal_vector(a.size(), seed);
  if (normal) return random;
  std::vector<double> product(random.size());
  a.multiply(random, product);
  return product;
}

std::vector<Standing> race_on(const Matrix& a, bool normal_rhs, const std::vector<Entrant>& entrants,
                              const Settings& settings) {
  const Arena arena(a, right_hand_side(a, normal_rhs, settings.seed), settings.threads,
                    static_cast<std::size_t>(settings.memory_gb * 1e9));
  const Runner runner = [&](const Entrant& entrant, double seconds, int restarts) {
    Run run = arena.run(entrant, seconds, restarts);
    if (settings.verbose || run.outcome == Outcome::failed)
      fmt::print(stderr, "  {}\n", describe(entrant, run));
    return run;
  };
  const double ample_for_a_good_peer = 1 + 2e-6 * static_cast<double>(a.nonzeros());
  return race(entrants, settings.rules, runner, favourite(a), ample_for_a_good_peer);
}

/// Whether gabp solved every system.
bool benchmark(const Settings& settings) {
  std::vector<Entrant> entrants;
  for (const std::string& solver : settings.solvers) {
    for (Entrant& entrant : entrants_named(solver)) entrants.push_back(std::move(entrant));
  }
  Table table(entrants);
  fmt::print(
      "Seconds for set-up and solve to a relative residual of {:g}; threads: {}; repetitions: {}.\n\n{}",
      tolerance, settings.threads, settings.rules.repetitions, table.header());
  bool all_solved = true;
  for (const std::string& input : settings.inputs) {
    std::fflush(stdout);
    const Matrix a = is_family(input) ? generate(input, settings.size, settings.seed) : read_matrix(input);
    const bool normal_rhs = settings.rhs.empty() ? is_family(input) : settings.rhs == "normal";
    const std::vector<Standing> standings = race_on(a, normal_rhs, entrants, settings);
    const std::string file = std::filesystem::path(input).filename();
    fmt::print("{}", table.add(file.substr(0, file.find(".mtx")), a, standings));
    for (const Standing& standing : standings) {
      all_solved &= standing.entrant.is_peer() || standing.median().outcome == Outcome::solved;
    }
  }
  fmt::print("{}", table.footer());
  return all_solved;
}

}  // namespace
}  // namespace gabp::bench

int main(int argc, char** argv) {
  CLI::App app("Times gabp beside Eigen, hypre, AMGCL and CHOLMOD, and prints a Markdown table.");
  gabp::bench::Settings settings;
  gabp::bench::declare_options(app, settings);
  return gabp::bench::run_program(app, argc, argv, [&] {
    if (settings.inputs.empty()) {
      for (const gabp::FamilyInfo& family : gabp::families()) settings.inputs.emplace_back(family.name);
    }
    return gabp::bench::benchmark(settings) ? 0 : 1;
  });
}
