// Systems that the default must solve, or refuse with the right status, and the routes that it picks.
#include <numeric>

#include "solver/planner.hpp"
#include "systems.hpp"

namespace gabp::test {
namespace {

/// The two matrices side by side.
Matrix block_diagonal(const Matrix& first, const Matrix& second) {
  std::vector<Entry> entries = entries_of(first);
  for (const Entry& entry : entries_of(second))
    entries.push_back({entry.row + first.size(), entry.column + first.size(), entry.value});
  return Matrix::from_entries(first.size() + second.size(), entries);
}

bool mentions(const Matrix& a, const std::string& words) {
  return Solver(a).summary().find(words) != std::string::npos;
}

Options on_each_device() { return {.device = GENERATE(from_range(devices()))}; }

TEST_CASE("the first choice follows from the matrix") {
  CHECK(Solver(generate("poisson2d", 20'000)).summary().starts_with("gabp-multilevel"));
  CHECK(Solver(generate("heat3d", 20'000)).summary().starts_with("gabp-cg"));
  CHECK(Solver(generate("social_graph", 100'000)).summary().starts_with("gabp-cg"));
  CHECK(mentions(generate("poisson2d", 20'000), "level 3"));
  CHECK(mentions(generate("power_grid", 20'000), "marginalised exactly"));
}

TEST_CASE("multilevel iterations hardly grow with the grid") {
  for (const Index size : {10'000, 90'000}) {
    const Matrix a = generate("poisson2d", size);
    CHECK(verified(a, random_b(a)).result.iterations <= 20);
  }
}

TEST_CASE("a stencil with many weak links still gets its levels") {
  constexpr Index side = 70;
  std::vector<Entry> lower;
  for (Index i = 0; i < side * side; ++i) {
    lower.push_back({i, i, 48});
    for (Index j = std::max(0, i - 3 * side - 3); j < i; ++j) {
      if (i / side - j / side <= 3 && std::abs(i % side - j % side) <= 3) lower.push_back({i, j, -1});
    }
  }
  CHECK(mentions(Matrix::from_entries(side * side, lower, Triangle::lower), "level 3"));
}

TEST_CASE("a slow iteration gives way to a factorisation, unless it was named") {
  const Matrix a =
      changed(beam(3000), [](Index i, Index j, double value) { return i == j ? value + 1e-6 : value; });
  const Result automatic = verified(a, random_b(a)).result;
  CHECK(automatic.method == Method::junction_tree);
  CHECK(automatic.iterations < 100);
  CHECK_FALSE(automatic.reason.empty());
  const Result named = solved(a, random_b(a), {.method = Method::gabp_cg, .max_iterations = 150}).result;
  CHECK(named.method == Method::gabp_cg);
  CHECK(named.status == Status::iteration_limit);
}

TEST_CASE("junction-tree takes two passes on a definite forest, and pivots on any other") {
  Dice dice(1);
  const Options exact{.method = Method::junction_tree};
  const Matrix tree = with_diagonal(300, random_edges(dice, 300, 0), 1.01);
  const Matrix loopy = with_diagonal(300, random_edges(dice, 300, 2), 1.01);
  const auto takes_two_passes = [&](const Matrix& a) {
    const Result result = verified(a, random_b(a), exact).result;
    CHECK((result.method == Method::junction_tree && result.iterations == 1));
    return Solver(a, exact).summary().find("Two passes") != std::string::npos;
  };
  CHECK(takes_two_passes(tree));
  CHECK_FALSE(takes_two_passes(loopy));
  const Matrix indefinite =
      changed(tree, [](Index i, Index j, double value) { return i == j ? value / 3 : value; });
  CHECK(verified(indefinite, random_b(tree), exact).result.method == Method::junction_tree);
}

TEST_CASE("the pass is exact on a tree ordered leaves first, and marginalisation on any tree") {
  Dice dice(5);
  std::vector<Entry> edges = random_edges(dice, 5000, 0);
  const Matrix tree = with_diagonal(5000, edges, 1.001);
  CHECK(verified(tree, random_b(tree)).result.iterations == 1);
  for (Entry& edge : edges) edge = {4999 - edge.column, 4999 - edge.row, edge.value};
  CHECK(verified(with_diagonal(5000, edges, 1.001), random_b(tree), {.method = Method::gabp_cg})
            .result.iterations == 1);
}

TEST_CASE("blocks undo strong coupling between the unknowns of a node") {
  // Three fields on a grid, mixed at each node by a nearly singular matrix of its own.
  const Matrix grid = generate("poisson2d", 400);
  Dice dice(6);
  std::vector<std::vector<double>> mixing(3 * grid.size());
  for (auto& row : mixing)
    row = {1 + dice.real(-0.1, 0.1), 1 + dice.real(-0.1, 0.1), 1 + dice.real(-0.1, 0.1)};
  std::vector<Entry> entries;
  for (const Entry& entry : entries_of(grid)) {
    for (Index i = 3 * entry.row; i < 3 * entry.row + 3; ++i) {
      for (Index j = 3 * entry.column; j < 3 * entry.column + 3; ++j) {
        entries.push_back(
            {i, j,
             entry.value * std::inner_product(mixing[i].begin(), mixing[i].end(), mixing[j].begin(), 0.0)});
      }
    }
  }
  const Matrix a = Matrix::from_entries(3 * grid.size(), entries);
  Solver solver(shifted(a, 1), {.method = Method::gabp_cg});
  CHECK(solver.summary().find("in 400 blocks") != std::string::npos);
  solver.update(a);
  const std::vector<double> b = times(a, random_b(a));
  std::vector<double> x(b.size());
  CHECK(solver.solve(b, x).iterations < 40);
  CHECK(true_residual(a, b, x) <= 1e-8);
  CHECK_FALSE(solved(a, b, {.method = Method::cg, .max_iterations = 400}).result.success);
}

TEST_CASE("a band is solved exactly at once") {
  const Matrix a = shifted(beam(5000), 1e-4);
  CHECK(verified(a, random_b(a)).result.iterations == 1);
}

TEST_CASE("negative definite, indefinite and saddle-point systems are solved") {
  const Options options = on_each_device();
  const Matrix grid = generate("poisson2d", 4900);
  const Matrix negative = changed(grid, [](Index, Index, double value) { return -value; });
  CHECK(verified(negative, random_b(grid), options).result.method == Method::gabp_multilevel);
  verified(shifted(grid, -0.5), random_b(grid), options);
  verified(shifted(grid, -4.01), random_b(grid), options);
  verified(changed(grid, [](Index i, Index j,
                            double value) { return i == j && i % 3 == 0 ? -9 : value * (i == j ? 2 : 1); }),
           random_b(grid), options);

  std::vector<Entry> entries = entries_of(grid);
  for (Index k = 0; k < 500; ++k) {
    for (const Index i : {9 * k, 9 * k + 4})
      entries.insert(entries.end(), {{4900 + k, i, 1}, {i, 4900 + k, 1}});
  }
  const Matrix saddle = Matrix::from_entries(5400, entries);
  verified(saddle, random_b(saddle), options);
}

TEST_CASE("singular systems are solved when consistent, and otherwise said not to be") {
  const Options options = on_each_device();
  const Matrix laplacian =
      block_diagonal(generate("mesh2d", 5000).laplacian(0), generate("social_graph", 500).laplacian(0));
  std::vector<double> s(laplacian.size());
  Dice dice(2);
  for (double& value : s) value = dice.real(0.5, 2);
  const Matrix with_empty_row = block_diagonal(generate("poisson2d", 100), Matrix::from_entries(1, {}));
  // After rescaling, the null vectors are no longer constants that a glance at the row sums finds.
  for (const Matrix& a : {laplacian, block_diagonal(laplacian, generate("poisson2d", 900)),
                          rescaled(laplacian, s), with_empty_row}) {
    CAPTURE(a.size());
    verified(a, times(a, random_b(a)), options);
    const Result result = solved(a, random_b(a), options).result;
    CHECK_FALSE(result.success);
    CHECK(result.status == Status::inconsistent);
    CHECK(result.iterations < 1000);
  }
}

/// I − D^(−1/2) W D^(−1/2), whose null vector is the root of the degrees.
Matrix normalised_laplacian(const Matrix& graph, std::vector<double>& null_vector) {
  const Matrix laplacian = graph.laplacian(0);
  std::vector<double> s;
  for (const double degree : laplacian.diagonal()) {
    null_vector.push_back(std::sqrt(degree));
    s.push_back(1 / std::sqrt(degree));
  }
  return rescaled(laplacian, s);
}

TEST_CASE("a null vector that is not constant ends a run soon, and stays out of x") {
  const Options options = on_each_device();
  for (const Matrix& graph : {generate("social_graph", 20'000), generate("mesh2d", 2500)}) {
    std::vector<double> null_vector;
    const Matrix a = normalised_laplacian(graph, null_vector);
    Solver solver(a, options);
    const std::string course = solver.summary();
    std::vector<double> x(a.size());
    const Result refused = solver.solve(random_b(a), x);
    CHECK(refused.status == Status::inconsistent);
    CHECK(refused.iterations < 1000);
    REQUIRE(solver.solve(std::vector(x.size(), 0.0), x).success);
    CHECK(solver.summary() == course);

    std::vector<double> b = times(a, random_b(a));
    for (Index i = 0; i < a.size(); ++i) b[i] += 3e-9 * null_vector[i];
    CHECK(std::ranges::max(verified(a, b, options).x) < 1e3);
  }
}

TEST_CASE("a Laplacian with weights twelve orders apart is solved") {
  const auto strong = [](Index i) { return i / 20 % 2 == 0; };
  const Matrix a = changed(generate("poisson2d", 6400), [&](Index i, Index j, double) {
                     return strong(i) && strong(j) ? 1e12 : 1.0;
                   }).laplacian(0);
  verified(a, times(a, random_b(a)), on_each_device());
}

TEST_CASE("a network's Laplacian needs one level, though its grounded variable collects every residual") {
  for (const char* family : {"social_graph", "random_graph"}) {
    const Matrix network = generate(family, 20'000).laplacian(0);
    // One constant cannot correct two components, so the estimate stays hopeful.
    for (const Matrix& a : {network, block_diagonal(network, network)}) {
      Options options = on_each_device();
      options.method = Method::gabp_cg;
      CHECK(verified(a, times(a, random_b(a)), options).result.iterations < 200);
    }
  }
}

TEST_CASE("correcting the constant saves iterations on a weakly held network") {
  const Matrix a = generate("social_graph", 20'000).laplacian(0.01);
  const Result automatic = verified(a, random_b(a)).result;
  CHECK(automatic.method == Method::gabp_cg);
  CHECK(4 * automatic.iterations <
        3 * verified(a, random_b(a), {.method = Method::gabp_cg}).result.iterations);
}

TEST_CASE("a Laplacian that rounding has made indefinite keeps its levels") {
  const Matrix a = changed(generate("poisson3d", 20'000).laplacian(0), [](Index i, Index j, double value) {
    return i == j ? value * (1 - 1e-7) : value;
  });
  const std::vector<double> b = times(a, random_b(a));
  CHECK(solved(a, b, {.method = Method::gabp_multilevel}).result.status == Status::not_definite);
  const Result result = verified(a, b, on_each_device()).result;
  CHECK(result.method == Method::gabp_multilevel);
  CHECK(result.iterations < 100);

  // Another library's MINRES needs a positive preconditioner, also along the negative direction.
  std::vector<double> z(a.size(), 1.0);
  Solver(a, on_each_device()).precondition(z, z);
  CHECK(std::accumulate(z.begin(), z.end(), 0.0) > 0);
}

TEST_CASE("a residual that ignores its estimate altogether is not taken for a sign of a singular matrix") {
  constexpr Index n = 8000;
  Dice dice(GENERATE(range(0, 8)));
  std::vector<Entry> edges;
  for (Index k = 0; k < n * 6 / 5; ++k) {  // So few that they leave small components.
    const Index i = dice.below(n);
    const Index j = dice.below(n);
    if (i != j) edges.push_back({std::max(i, j), std::min(i, j), -std::exp(dice.real(-2, 2))});
  }
  const Matrix a =
      changed(with_diagonal(n, edges, 1).laplacian(0),
              [](Index /*i*/, Index /*j*/, double value) { return double{static_cast<float>(value)}; });
  const Result result = verified(a, times(a, random_b(a)), {.tolerance = 1e-12}).result;
  CHECK(result.reason.find("singular") == std::string::npos);
}

TEST_CASE("the planner gives up a run that stands still, also after an estimate under the tolerance") {
  constexpr double tolerance = 1e-8;
  const Problem problem(generate("poisson2d", 10'000), {});
  Planner planner(problem, {});
  planner.before_attempt(problem.route(planner.decision().course)->traits());
  const double dip = GENERATE(2.0, 0.5);
  std::int64_t iterations = 1;
  while (iterations < 1000 &&
         !planner.gives_up(iterations, (iterations == 3 ? dip : 3) * tolerance, tolerance))
    ++iterations;
  CHECK(iterations < 100);
}

TEST_CASE("such a network, which factorises with much fill, goes to MINRES when CG stalls") {
  const Matrix a = changed(generate("random_graph", 8000).laplacian(0), [](Index i, Index j, double value) {
    return i == j ? value * (1 - 1e-7) : value;
  });
  CHECK(verified(a, times(a, random_b(a)), {.tolerance = 1e-12}).result.method != Method::junction_tree);
}

TEST_CASE("a Laplacian's solution has no mean") {
  const Matrix a = generate("poisson2d", 6400).laplacian(0);
  const std::vector<double> x = verified(a, times(a, random_b(a))).x;
  CHECK(std::abs(std::accumulate(x.begin(), x.end(), 0.0)) < 1e-8);
}

TEST_CASE("a normalised Laplacian keeps its levels, though its diagonal hides its units") {
  std::vector<double> null_vector;
  const Matrix a = shifted(normalised_laplacian(generate("power_grid", 20'000), null_vector), 1e-8);
  const Result result = verified(a, times(a, random_b(a)), on_each_device()).result;
  CHECK(result.method == Method::gabp_multilevel);
  CHECK(result.iterations < 100);
}

TEST_CASE("flipped signs and mixed units cost few iterations") {
  const Options options = on_each_device();
  const Matrix grid = generate("poisson2d", 10'000);
  Dice dice(4);
  std::vector<double> s(grid.size());
  for (double& value : s) value = (dice.below(2) == 0 ? 1 : -1) * std::pow(10, dice.real(-6, 6));
  const Matrix a = rescaled(grid, s);
  std::vector<double> b = random_b(a);
  for (Index i = 0; i < a.size(); ++i) b[i] *= s[i];
  const Result result = verified(a, b, options).result;
  CHECK(result.method == Method::gabp_multilevel);
  CHECK(result.iterations <= 25);
}

TEST_CASE("scales near the ends of double's range change nothing") {
  const Matrix grid = generate("poisson2d", 4900);
  const std::vector<double> reference = verified(grid, random_b(grid), {.tolerance = 1e-12}).x;
  for (const Method method : {Method::automatic, Method::gabp_cg, Method::junction_tree, Method::cg,
                              Method::cg_plain, Method::minres}) {
    for (const auto& [of_a, of_b] :
         {std::pair{1e200, 1e200}, {1e-200, 1e-200}, {1e200, 1.0}, {1.0, 1e-200}}) {
      CAPTURE(name(method), of_a, of_b);
      std::vector<double> b = random_b(grid);
      for (double& value : b) value *= of_b;
      std::vector<double> x =
          verified(changed(grid, [factor = of_a](Index, Index, double value) { return factor * value; }), b,
                   {.method = method})
              .x;
      for (double& value : x) value *= of_a / of_b;
      CHECK(relative_error(x, reference) < 1e-5);
    }
  }
}

TEST_CASE("boundary values hold, by penalty rows or by identity rows whose columns stay") {
  const Options options = on_each_device();
  const Matrix grid = generate("poisson2d", GENERATE(400, 6400));
  const auto fixed = [](Index i) { return i % 37 == 0; };
  const std::vector<double> truth = random_b(grid);
  std::vector<Entry> entries = entries_of(grid);
  std::erase_if(entries, [&](const Entry& entry) { return fixed(entry.row) && entry.row != entry.column; });
  const Matrix identity_rows = Matrix::from_entries(grid.size(), entries);
  REQUIRE_FALSE(identity_rows.known_value_entries().empty());
  const Matrix penalty =
      changed(grid, [&](Index i, Index j, double value) { return i == j && fixed(i) ? 1e30 : value; });
  for (const Matrix& a : {identity_rows, penalty})
    CHECK(relative_error(verified(a, times(a, truth), options).x, truth) < 1e-6);
}

TEST_CASE("the smallest systems") {
  const Options options = on_each_device();
  CHECK(solved(Matrix(), {}, options).result.success);
  CHECK(verified(Matrix::from_entries(1, std::vector<Entry>{{0, 0, -4}}), {2}, options).x[0] == Approx(-0.5));
  CHECK(verified(Matrix::from_entries(2, std::vector<Entry>{{0, 1, 2}, {1, 0, 2}}), {2, 4}, options).x[0] ==
        Approx(2));
  CHECK(solved(Matrix::from_entries(2, {}), {0, 1}, options).result.status == Status::inconsistent);
}

}  // namespace
}  // namespace gabp::test
