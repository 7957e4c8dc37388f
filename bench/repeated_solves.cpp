// gabp-bench-repeated: a time-stepping loop on mesh2d, gabp against Eigen's SimplicialLDLT, on one thread.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "gabp/generate.hpp"
#include "gabp/solver.hpp"
#include "study/runner/judge.hpp"
#include "study/runner/system_of.hpp"
#include "support/program.hpp"
#include "support/timing.hpp"

namespace gabp::bench {
namespace {

const double tolerance = study::Task{}.tolerance;

struct Loop {
  Index size = 100'000;
  int steps = 200;
  int repetitions = 3;
};

/// A step's system, in the own form of each solver.
struct Step {
  Matrix a;
  Eigen::SparseMatrix<double> eigen_a;
  std::vector<double> b;
  bool new_values = true;
};

/// Solves step after step, keeping what it can, and returns the name of its method.
using Stepper = std::function<std::string_view(const Step&, std::vector<double>& x)>;

Stepper eigen_stepper() {
  auto ldlt = std::make_shared<Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>>();
  return [ldlt, analysed = false](const Step& step, std::vector<double>& x) mutable {
    if (!std::exchange(analysed, true)) ldlt->analyzePattern(step.eigen_a);
    if (step.new_values) ldlt->factorize(step.eigen_a);
    const Index n = step.a.size();
    Eigen::VectorXd::Map(x.data(), n) = ldlt->solve(Eigen::VectorXd::Map(step.b.data(), n));
    return "SimplicialLDLT";
  };
}

Stepper gabp_stepper(int expected_solves) {
  auto solver = std::make_shared<std::optional<Solver<>>>();
  return [solver, expected_solves](const Step& step, std::vector<double>& x) {
    if (!*solver) {
      solver->emplace(step.a, Options{.threads = 1, .expected_solves = expected_solves});
    } else if (step.new_values) {
      (*solver)->update(step.a);
    }
    return name((*solver)->solve(step.b, x).method);
  };
}

/// A wave of conductivity, ±30% high, crosses the mesh: edge ij is scaled by (c_i + c_j) / 2, and the
/// row sums stay.
study::CsrSystem with_wave(study::CsrSystem system, int step) {
  std::vector<double> c(system.size());
  for (int i = 0; i < system.size(); ++i) c[i] = 1 + 0.3 * std::sin(20.0 * i / system.size() + 0.1 * step);
  for (int i = 0; i < system.size(); ++i) {
    double* diagonal = nullptr;
    double change = 0;
    for (int k = system.row_start[i]; k < system.row_start[i + 1]; ++k) {
      if (system.column[k] == i) {
        diagonal = &system.value[k];
        continue;
      }
      const double scaled = system.value[k] * (c[i] + c[system.column[k]]) / 2;
      change += std::exchange(system.value[k], scaled) - scaled;
    }
    *diagonal += change;
  }
  return system;
}

void set_matrix(Step& step, const study::CsrSystem& system) {
  step.a = Matrix::from_csr(CsrView<Index>{system.row_start, system.column, system.value});
  step.eigen_a = Eigen::Map<const Eigen::SparseMatrix<double>>(
      system.size(), system.size(), system.row_start.back(), system.row_start.data(), system.column.data(),
      system.value.data());
}

struct Timing {
  double seconds = 0;
  std::string_view last_method;
};

/// Each step has a fresh random b, so no solver gains from the previous x. Assembly and judging are not
/// timed.
Timing time_loop(const study::CsrSystem& mesh, int steps, bool changing, const Stepper& solve) {
  Timing timing;
  Step step;
  std::vector<double> x(mesh.size());
  for (int k = 0; k < steps; ++k) {
    step.new_values = k == 0 || changing;
    if (step.new_values) set_matrix(step, changing ? with_wave(mesh, k) : mesh);
    step.b = normal_vector(x.size(), k);
    const Stopwatch clock;
    timing.last_method = solve(step, x);
    timing.seconds += clock.seconds();
    if (study::relative_residual(step.a, step.b, x) > tolerance) {
      throw std::runtime_error(fmt::format("{} missed the tolerance at step {}", timing.last_method, k));
    }
  }
  return timing;
}

void benchmark(const Loop& loop) {
  const Matrix a = generate("mesh2d", loop.size);
  const study::CsrSystem mesh = study::system_of(a, std::vector<double>(a.size()));
  fmt::print("{} solves with {} unknowns; median of {}.\n\n", loop.steps, a.size(), loop.repetitions);
  fmt::print("| Values | Solver | Last method | Seconds | Time over Eigen's |\n|---|---|---|--:|--:|\n");
  for (const bool changing : {false, true}) {
    const auto typical = [&](const auto& make_stepper) {
      std::vector<Timing> all(loop.repetitions);
      for (Timing& timing : all) timing = time_loop(mesh, loop.steps, changing, make_stepper());
      return median(all, &Timing::seconds);
    };
    const Timing eigen = typical(eigen_stepper);
    const auto print = [&](const std::string& solver, const Timing& timing) {
      fmt::print("| {} | {} | {} | {:.2f} | {:.2f} |\n", changing ? "changing" : "fixed", solver,
                 timing.last_method, timing.seconds, timing.seconds / eigen.seconds);
      std::fflush(stdout);
    };
    print("Eigen", eigen);
    print("gabp", typical([] { return gabp_stepper(1); }));
    if (changing) continue;  // One solve for each set of values is already the default.
    print(fmt::format("gabp, expected_solves = {}", loop.steps),
          typical([&] { return gabp_stepper(loop.steps); }));
  }
}

}  // namespace
}  // namespace gabp::bench

int main(int argc, char** argv) {
  CLI::App app("Times successive solves on mesh2d by gabp and by Eigen's SimplicialLDLT.");
  gabp::bench::Loop loop;
  app.option_defaults()->always_capture_default();
  app.add_option("--size", loop.size, "Unknowns");
  app.add_option("--steps", loop.steps, "Solves in the loop")->check(CLI::PositiveNumber);
  app.add_option("--repetitions", loop.repetitions, "Runs of each loop")->check(CLI::PositiveNumber);
  return gabp::bench::run_program(app, argc, argv, [&] {
    gabp::bench::benchmark(loop);
    return 0;
  });
}
