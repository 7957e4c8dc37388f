// The asynchronous schedule on real threads. The route is driven directly, because a Solver would give a
// matrix of this size one thread, and a larger one OpenMP's threads as well.
#include "methods/stationary/routes.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace gabp::test {
namespace {

/// Returns the last step.
Step run(Iteration& iteration, const std::vector<double>& b, std::vector<double>& x) {
  iteration.start(b.data(), 1, false);
  Step step;
  for (int batch = 0; batch < 200 && step.residual > 1e-12 && !step.failure; ++batch) {
    step = iteration.step({1e-12, 1000});
  }
  std::ranges::fill(x, 0);
  iteration.add_to(x.data(), x.data());
  return step;
}

}  // namespace

TEST_CASE("threads that never wait for each other solve a dominant system") {
  const int threads = GENERATE(1, 2, 3, 8);  // More threads than cores delay each other at random.
  CAPTURE(threads);
  Dice dice(threads);
  const Matrix a = with_diagonal(600, random_edges(dice, 600, 1500), 1.02);
  const auto route = asynchronous_route(csr_of(a), threads);
  const auto iteration = route->iteration();
  std::vector<double> x(600);
  for (int solve = 0; solve < 3; ++solve) {
    const std::vector<double> truth = dice.vector(600);
    CHECK(run(*iteration, times(a, truth), x).residual <= 1e-12);
    CHECK(relative_error(x, truth) < 1e-10);
  }
  const auto serial_route = asynchronous_route(csr_of(a), 1);
  const auto serial = serial_route->iteration();
  run(*serial, dice.vector(600), x);
  CHECK(relative_error(iteration->variances(), serial->variances()) < 1e-10);
}

TEST_CASE("a step keeps to its limit, with more threads than variables") {
  const Matrix a = chorded_cycle(0.3);
  const auto route = asynchronous_route(csr_of(a), 6);
  const auto iteration = route->iteration();
  const std::vector<double> b(4, 1);
  iteration->start(b.data(), 1, false);
  for (int step = 0; step < 10; ++step) CHECK(iteration->step({1e-12, 1}).iterations == 1);
}

TEST_CASE("a zero pivot on any thread ends the run") {
  Dice dice(1);
  const Matrix a = changed(with_diagonal(100, random_edges(dice, 100, 0), 2),
                           [](Index i, Index j, double value) { return i == 99 && j == 99 ? 0 : value; });
  const auto route = asynchronous_route(csr_of(a), 4);
  std::vector<double> x(100);
  CHECK(run(*route->iteration(), dice.vector(100), x).failure == Status::zero_pivot);
}

}  // namespace gabp::test
