#include "gabp/factor_graph.hpp"

#include "graph/messages.hpp"
#include "graph/traversal.hpp"
#include "graph/variable_queue.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace gabp::test {
namespace {

/// Sweeps until the residual for b = 1 is under `tolerance`, and returns how many it took.
template <class Sweep>
int sweeps_to(double tolerance, const Matrix& a, double reweighting, const Sweep& sweep) {
  const std::vector<double> b(a.size(), 1);
  FactorGraph graph(a, b, reweighting);
  int sweeps = 0;
  while (sweeps < 1000 && !(relative_error(times(a, graph.means()), b) < tolerance)) {
    sweep(graph);
    ++sweeps;
  }
  return sweeps;
}

}  // namespace

TEST_CASE("a factor graph shows its factors, messages and beliefs") {
  FactorGraph graph(paper_matrix("shental_toy_tree"), std::vector<double>{-6, 0, 2});
  REQUIRE(graph.variables() == 3);
  CHECK(graph.neighbours(0).size() == 2);
  CHECK(graph.unary_factor(2).information == 2);
  REQUIRE(graph.pair_factors().size() == 2);
  CHECK(graph.pair_factors()[1].second == 2);
  CHECK(graph.pair_factors()[1].coupling == 3);

  REQUIRE(graph.send(2, 0));
  CHECK(graph.message(2, 0).precision == -9);
  CHECK(graph.message(2, 0).information == -6);
  CHECK(graph.message(0, 2).precision == 0);
  CHECK(graph.belief(0).precision == -8);
}

TEST_CASE("two synchronous sweeps solve the toy tree, with exact variances") {
  FactorGraph graph(paper_matrix("shental_toy_tree"), std::vector<double>{-6, 0, 2});
  REQUIRE((graph.sweep_synchronous() && graph.sweep_synchronous()));
  CHECK(relative_error(graph.means(), std::vector<double>{1, 2, -1}) < 1e-15);
  CHECK(relative_error(graph.variances(), std::vector<double>{-1.0 / 12, 2.0 / 3, 0.25}) < 1e-15);
}

TEST_CASE("a factor graph refuses misuse, and reports a zero pivot") {
  const Matrix a = paper_matrix("shental_toy_tree");
  const std::vector<double> b(3, 1);
  CHECK_THROWS_AS(FactorGraph(a, std::vector<double>(2)), InputError);
  CHECK_THROWS_AS(FactorGraph(a, std::vector<double>(3, NAN)), InputError);
  CHECK_THROWS_AS(FactorGraph(a, b, 0), InputError);
  FactorGraph graph(a, b);
  CHECK_THROWS_AS(graph.belief(3), InputError);
  CHECK_THROWS_AS(graph.send(1, 2), InputError);
  CHECK_THROWS_AS(graph.sweep_synchronous(1), InputError);

  FactorGraph hollow(changed(a, [](Index i, Index j, double value) { return i == j ? 0 : value; }), b);
  CHECK_FALSE(hollow.sweep_serial());
  CHECK(hollow.message(0, 1).precision == 0);
}

TEST_CASE("known values move into b") {
  const std::vector<Entry> entries{{0, 0, 2}, {1, 0, -1}, {1, 1, 4}};
  const FactorGraph graph(Matrix::from_entries(2, entries), std::vector<double>{6, 5});
  CHECK(graph.means() == std::vector<double>{3, 2});
}

TEST_CASE("a message that dwarfs the others does not spoil the reply") {
  const std::vector<Entry> lower{{0, 0, 1e-30}, {1, 0, 1}, {1, 1, 2}};
  FactorGraph graph(Matrix::from_entries(2, lower, Triangle::lower), std::vector<double>{1, 1});
  REQUIRE(graph.sweep_serial());
  CHECK(graph.message(1, 0).precision == -0.5);
}

TEST_CASE("reweighted messages take the computed sweeps on the chorded cycle") {
  const auto synchronous = [](FactorGraph& graph) { graph.sweep_synchronous(); };
  const auto serial = [](FactorGraph& graph) { graph.sweep_serial(); };
  CHECK(sweeps_to(1e-6, chorded_cycle(0.4), 2, synchronous) == 22);
  CHECK(sweeps_to(1e-6, chorded_cycle(0.4), 2, serial) == 15);
  CHECK(sweeps_to(1e-6, chorded_cycle(0.49), 3, synchronous) == 342);
  CHECK(sweeps_to(1e-6, chorded_cycle(0.49), 3, serial) == 177);
}

TEST_CASE("messages sent in any order, some far more seldom, solve a dominant system") {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    Dice dice(seed);
    const Matrix a = with_diagonal(20, random_edges(dice, 20, 40), 1.05);
    const std::vector<double> x = dice.vector(20);
    FactorGraph graph(a, times(a, x));
    for (int sent = 0; sent < 60'000; ++sent) {
      const Index from = dice.below(1 + dice.below(20));
      const auto neighbours = graph.neighbours(from);
      graph.send(from, neighbours[dice.below(static_cast<Index>(neighbours.size()))]);
    }
    CHECK(relative_error(graph.means(), x) < 1e-9);
  }
}

TEST_CASE("each entry finds its mirror image in unsorted rows") {
  const OwnedCsr triangle{{0, 2, 4, 6}, {2, 1, 0, 2, 1, 0}, {}, {1, 1, 1}};
  CHECK(reverse_entries(triangle.view()) == std::vector<Index>{5, 2, 1, 4, 3, 0});
}

TEST_CASE("a traversal counts components and cycles, and skips explicit zeros") {
  const auto cycle = [](double last) {
    return with_diagonal(5, {{1, 0, 1}, {2, 1, -1}, {2, 0, last}, {4, 3, 1}}, 2);
  };
  CHECK(Traversal(csr_of(cycle(1))).components() == 2);
  CHECK_FALSE(Traversal(csr_of(cycle(1))).is_forest());
  CHECK(Traversal(csr_of(cycle(0))).is_forest());
  CHECK(is_attractive(csr_of(cycle(1))));
  CHECK_FALSE(is_attractive(csr_of(cycle(-1))));
}

TEST_CASE("the queue always offers the variable of highest priority") {
  Dice dice(1);
  const Index size = GENERATE(1, 8, 9, 37, 64, 65, 600);
  std::vector<double> priority(size, 1);
  VariableQueue queue(size);
  queue.reset(1);
  for (int round = 0; round < 3000; ++round) {
    const Index raised = dice.below(size);
    const double amount = dice.below(3);
    queue.raise(raised, amount);
    priority[raised] += amount;
    REQUIRE(queue.top() == std::ranges::max_element(priority) - priority.begin());
    REQUIRE(queue.top_priority() == priority[queue.top()]);
    if (round % 3 == 0) continue;
    priority[queue.top()] = 0;
    queue.clear_top();
  }
}

}  // namespace gabp::test
