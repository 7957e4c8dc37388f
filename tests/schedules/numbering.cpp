// Schedules that store the variables under other numbers, against the factor graph under the caller's.
#include "methods/stationary/numbering.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "gabp/factor_graph.hpp"
#include "gabp/generate.hpp"
#include "gabp/solver.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace gabp::test {
namespace {

/// A grid in random order, with holes, weights of both signs and explicit zeros.
Matrix scattered_grid(Index side, unsigned seed) {
  std::vector<Index> name(std::size_t{1} * side * side);
  std::iota(name.begin(), name.end(), 0);
  std::ranges::shuffle(name, std::mt19937(1));
  Dice dice(seed);
  std::vector<Entry> edges;
  for (Index i = side; i < side * side; ++i) {
    for (const Index j : {i - 1, i - side}) {
      const auto [low, high] = std::minmax(name[i], name[j]);
      if (i % 11 != 0 && j % 11 != 0) edges.push_back({high, low, i % 13 == 0 ? 0 : dice.real(-1, 1)});
    }
  }
  return with_diagonal(side * side, edges, 1.02);
}

}  // namespace

TEST_CASE("a scattered mesh gets near numbers, which keep each variable's turn") {
  const Matrix a = scattered_grid(230, 1);
  REQUIRE(is_scattered(csr_of(a)));
  const bool levelled = GENERATE(false, true);
  const auto other = renumber(csr_of(a), {.near = true, .in_turn = true, .levelled = levelled});
  REQUIRE(other);
  const Csr b = other->a.view();
  Index out_of_turn = 0;
  for (Index i = 0; i < b.size; ++i) {
    for (Index k = b.start[i]; k < b.start[i + 1]; ++k)
      out_of_turn += (i < b.column[k]) != (other->order[i] < other->order[b.column[k]]) ? 1 : 0;
  }
  CHECK(out_of_turn == 0);
  CHECK_FALSE(is_scattered(b));
}

TEST_CASE("a mesh in order, a small one and an expander are not scattered") {
  CHECK_FALSE(is_scattered(csr_of(generate("poisson3d", 64'000))));
  CHECK_FALSE(is_scattered(csr_of(scattered_grid(50, 1))));
  CHECK_FALSE(is_scattered(csr_of(generate("random_graph", 60'000))));
}

TEST_CASE("other numbers change no iterate, with new values too") {
  const Method method = GENERATE(Method::gabp_sync, Method::gabp_serial, Method::gabp_async);
  CAPTURE(name(method));
  constexpr int sweeps = 4;
  Solver solver(scattered_grid(230, 1), {.method = method, .threads = 1, .max_iterations = sweeps});
  for (const unsigned seed : {1, 2}) {
    const Matrix a = scattered_grid(230, seed);
    if (seed > 1) solver.update(a);
    const std::vector<double> b = Dice(3).vector(a.size());
    std::vector<double> x(b.size());
    REQUIRE(solver.solve(b, x).iterations == sweeps);
    FactorGraph graph(a, b);
    for (int sweep = 0; sweep < sweeps; ++sweep)
      REQUIRE((method == Method::gabp_sync ? graph.sweep_synchronous() : graph.sweep_serial()));
    CHECK(relative_error(x, graph.means()) < 1e-12);
    // The sweeps on the layout run one iterate ahead.
    if (method == Method::gabp_sync) REQUIRE(graph.sweep_synchronous());
    if (method == Method::gabp_serial) REQUIRE(graph.sweep_serial());
    CHECK(relative_error(solver.variances(), graph.variances()) < 1e-12);
  }
}

TEST_CASE("the residual schedule solves a system beyond the caches") {
  const Matrix a = with_diagonal(
      smallest_beyond_caches,
      [] {
        Dice dice(1);
        return random_edges(dice, smallest_beyond_caches, smallest_beyond_caches / 4);
      }(),
      2);
  const std::vector<double> truth = Dice(2).vector(a.size());
  std::vector<double> x(truth.size());
  CHECK(solve(a, times(a, truth), x, {.method = Method::gabp_residual, .tolerance = 1e-10}).success);
  CHECK(relative_error(x, truth) < 1e-8);
}

}  // namespace gabp::test
