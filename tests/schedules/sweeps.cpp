// The tuned sweeps against textbook versions, iterate by iterate, on every instruction set.
#include "methods/stationary/sweeps.hpp"

#include <hwy/targets.h>

#include <functional>

#include "gabp/factor_graph.hpp"
#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace gabp::test {
namespace {

using kernels::Ordering;
using Textbook = std::function<std::vector<double>()>;

/// Has slices with padding, single rows, a hub, an explicit zero and a lone variable.
Matrix irregular_matrix(Index size) {
  Dice dice(7);
  std::vector<Entry> edges = random_edges(dice, size - 1, 2 * size);
  for (Index i = 20; i < 120; ++i) edges.push_back({i, 10, dice.real(-1, 1)});
  edges.push_back({size - 2, 3, 0});
  for (Entry& edge : edges) edge.value = -std::abs(edge.value);  // Keeps the convergence slow.
  return with_diagonal(size, edges, 1.02);
}

/// Calls body(hardware, matrix) for each instruction set, and then with threads on each back end.
void on_all_hardware(const std::function<void(kernels::Hardware, const Matrix&)>& body) {
  const Matrix small = irregular_matrix(403);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    INFO(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body({}, small);
  }
  hwy::SetSupportedTargetsForTest(0);
  for (const kernels::Backend* backend : backends()) body({backend, 2}, irregular_matrix(7000));
}

void compare(Iteration& tuned, const kernels::Backend& backend, const Matrix& a, const std::vector<double>& b,
             const Textbook& next_iterate) {
  const kernels::Mirror<double> device_b(backend, b.data(), b.size());
  const auto iterate = [&] {
    kernels::Array<double> x(backend, b.size());
    x.zero();
    tuned.add_to(x.data(), x.data());
    const Vector<double> values = x.download();
    return std::vector<double>(values.begin(), values.end());
  };
  tuned.start(device_b.data(), 0.25, false);
  REQUIRE(iterate() == std::vector<double>(b.size()));
  for (int sweep = 1; sweep <= 30; ++sweep) {
    CAPTURE(sweep);
    const Step step = tuned.step({0, 1});
    const std::vector<double> x = iterate();
    REQUIRE(relative_error(x, next_iterate()) < 1e-10);
    REQUIRE(step.residual == Approx(relative_error(times(a, x), b)).epsilon(1e-9));
  }
}

/// One sweep of SOR in place, or of Jacobi from `old`.
void relax(const Matrix& a, const std::vector<double>& b, double omega, const std::vector<double>& old,
           std::vector<double>& x) {
  for (Index i = 0; i < a.size(); ++i) {
    double rest = b[i];
    for (Index k = a.row_start()[i]; k < a.row_start()[i + 1]; ++k)
      rest -= a.values()[k] * old[a.columns()[k]];
    x[i] = (1 - omega) * old[i] + omega * rest / a.diagonal()[i];
  }
}

void check_frozen_solve(SweepIteration& tuned, const Matrix& a, const std::vector<double>& b) {
  REQUIRE(tuned.frozen());
  std::vector<double> x(b.size());
  tuned.start(b.data(), 1, false);
  for (int sweep = 0; sweep < 5000 && tuned.step({0, 1}).residual > 1e-13; ++sweep) continue;
  tuned.add_to(x.data(), x.data());
  CHECK(relative_error(times(a, x), b) < 1e-12);
}

}  // namespace

TEST_CASE("Jacobi and SOR sweeps match the textbook") {
  on_all_hardware([](kernels::Hardware hardware, const Matrix& a) {
    const std::vector<double> b = Dice(1).vector(a.size());
    std::vector<double> x(b.size());
    compare(*jacobi_iteration(SweptMatrix(csr_of(a), Ordering::none, hardware)), *hardware.backend, a, b,
            [&] {
              relax(a, b, 1, std::vector<double>(x), x);
              return x;
            });
    std::ranges::fill(x, 0);
    compare(*sor_iteration(SweptMatrix(csr_of(a), Ordering::natural, hardware), 1.3), *hardware.backend, a, b,
            [&] {
              relax(a, b, 1.3, x, x);
              return x;
            });
  });
}

TEST_CASE("synchronous and damped sweeps match the factor graph, before and after freezing") {
  const double damping = GENERATE(0.0, 0.3);
  on_all_hardware([&](kernels::Hardware hardware, const Matrix& a) {
    const std::vector<double> b = Dice(1).vector(a.size());
    const SweptMatrix swept(csr_of(a), Ordering::none, hardware);
    const auto tuned = synchronous_iteration(swept, damping, {});
    FactorGraph graph(a, b);
    compare(*tuned, *hardware.backend, a, b, [&] {
      graph.sweep_synchronous(damping);
      return graph.means();
    });
    CHECK(tuned->frozen());
    CHECK(relative_error(tuned->variances(), graph.variances()) < 1e-10);
  });
}

TEST_CASE("serial and reweighted sweeps match the factor graph, before and after freezing") {
  const double reweighting = GENERATE(1.0, 2.5);
  on_all_hardware([&](kernels::Hardware hardware, const Matrix& a) {
    const std::vector<double> b = Dice(1).vector(a.size());
    const SweptMatrix swept(csr_of(a), Ordering::natural, hardware);
    const auto tuned = serial_iteration(swept, reweighting, {});
    FactorGraph graph(a, b, reweighting);
    compare(*tuned, *hardware.backend, a, b, [&] {
      graph.sweep_serial();
      return graph.means();
    });
    CHECK(tuned->frozen());
    CHECK(relative_error(tuned->variances(), graph.variances()) < 1e-10);
  });
}

TEST_CASE("precisions frozen far too early still lead to the solution") {
  const Matrix a = irregular_matrix(403);
  const std::vector<double> b = Dice(1).vector(a.size());
  const Freezing early{.change = 0.1, .kept = true};
  check_frozen_solve(*synchronous_iteration(SweptMatrix(csr_of(a), Ordering::none, {}), 0, early), a, b);
  check_frozen_solve(*synchronous_iteration(SweptMatrix(csr_of(a), Ordering::none, {}), 0.3, early), a, b);
  check_frozen_solve(*serial_iteration(SweptMatrix(csr_of(a), Ordering::natural, {}), 2, early), a, b);
}

}  // namespace gabp::test
