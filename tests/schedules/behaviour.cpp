// What every stationary method must do through the public Solver.
#include <array>

#include "gabp/solver.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace gabp::test {
namespace {

constexpr std::array loopy_methods{Method::gabp_sync,   Method::gabp_damped,   Method::gabp_serial,
                                   Method::gabp_async,  Method::gabp_residual, Method::gabp_reweighted,
                                   Method::gabp_loaded, Method::jacobi,        Method::gauss_seidel,
                                   Method::sor};

Matrix dominant_matrix(unsigned seed) {
  Dice dice(seed);
  return with_diagonal(150, random_edges(dice, 150, 300), 1.1);
}

void check_solves(const Matrix& a, const std::vector<double>& truth, double accuracy) {
  for (const Method method : loopy_methods) {
    CAPTURE(name(method));
    std::vector<double> x(truth.size());
    CHECK(solve(a, times(a, truth), x, {.method = method, .tolerance = 1e-12}).success);
    CHECK(relative_error(x, truth) < accuracy);
  }
}

Status status_of(const Matrix& a, Method method) {
  std::vector<double> x(a.size());
  const Result result = solve(a, Dice(1).vector(a.size()), x, {.method = method});
  CHECK(std::ranges::all_of(x, [](double value) { return std::isfinite(value); }));
  return result.status;
}

}  // namespace

TEST_CASE("stationary methods solve at any scale and of either sign") {
  const double scale = GENERATE(1.0, -1.0, 1e200, 1e-200);
  CAPTURE(scale);
  check_solves(changed(dominant_matrix(1), [&](Index, Index, double value) { return scale * value; }),
               Dice(2).vector(150), 1e-10);
}

TEST_CASE("stationary methods solve with penalty rows, mixed units, mixed signs and a hub") {
  const Matrix a = dominant_matrix(3);
  const std::vector<double> x = Dice(4).vector(150);
  check_solves(
      changed(a, [](Index i, Index j, double value) { return i == j && i % 10 == 0 ? 1e30 : value; }), x,
      1e-10);
  check_solves(
      changed(a, [](Index i, Index j, double value) { return i == j && i % 3 == 0 ? -value : value; }), x,
      1e-10);

  const auto unit = [](Index i) { return std::pow(10.0, i % 7 - 3); };
  std::vector<double> in_units = x;
  for (Index i = 0; i < 150; ++i) in_units[i] /= unit(i);
  check_solves(changed(a, [&](Index i, Index j, double value) { return unit(i) * value * unit(j); }),
               in_units, 1e-8);

  Dice dice(5);
  std::vector<Entry> edges = random_edges(dice, 2000, 0);
  for (Index i = 1; i < 2000; ++i) edges.push_back({i, 0, dice.real(-1, 1)});
  check_solves(with_diagonal(2000, edges, 1.1), dice.vector(2000), 1e-9);
}

TEST_CASE("stationary methods solve the smallest systems") {
  check_solves(with_diagonal(1, {}, 3), {2}, 1e-12);
  check_solves(with_diagonal(20, {}, 3), Dice(1).vector(20), 1e-12);
  for (const Method method : loopy_methods) CHECK(status_of(Matrix(), method) == Status::converged);
  CHECK(status_of(Matrix(), Method::gabp_tree) == Status::converged);
}

TEST_CASE("a repeated solve gives the same bits, and new values are used") {
  const std::int64_t expected_solves = GENERATE(1, 5);
  const Matrix a = dominant_matrix(6);
  const Matrix other =
      changed(a, [](Index i, Index j, double value) { return i == j ? 7 * value : -6 * value; });
  const std::vector<double> b = Dice(7).vector(150);
  for (const Method method : loopy_methods) {
    CAPTURE(name(method));
    Solver solver(a, {.method = method, .expected_solves = expected_solves});
    std::vector<double> first(150);
    std::vector<double> x(150);
    REQUIRE(solver.solve(b, first).success);
    REQUIRE(solver.solve(Dice(8).vector(150), x).success);
    REQUIRE(solver.solve(b, x).success);
    CHECK(x == first);
    solver.update(other);
    REQUIRE(solver.solve(b, x).success);
    CHECK(relative_error(times(other, x), b) < 1e-8);
  }
}

TEST_CASE("a tolerance that rounding forbids ends at the floor") {
  const Matrix a = paper_matrix("poisson_p10");
  for (const Method method : loopy_methods) {
    CAPTURE(name(method));
    std::vector<double> x(100);
    const Result result = solve(a, Dice(1).vector(100), x, {.method = method, .tolerance = 1e-30});
    CHECK(result.status == Status::rounding_floor);
    CHECK(result.residual < 1e-14);
  }
}

TEST_CASE("a zero pivot and divergence have their own statuses") {
  const std::vector<Entry> hollow{{1, 0, 1}};
  const std::vector<Entry> singular{{0, 0, 1}, {1, 0, 1}, {1, 1, 1}};
  for (const Method method : loopy_methods) {
    CAPTURE(name(method));
    CHECK(status_of(Matrix::from_entries(2, hollow, Triangle::lower), method) == Status::zero_pivot);
  }
  for (Method method = Method::gabp_sync; method <= Method::gabp_tree; method = Method(int(method) + 1)) {
    CAPTURE(name(method));
    CHECK(status_of(Matrix::from_entries(2, singular, Triangle::lower), method) == Status::zero_pivot);
  }
  CHECK(status_of(paper_matrix("d_needs_damping"), Method::gabp_sync) == Status::diverged);
  CHECK(status_of(paper_matrix("shental_indefinite"), Method::gabp_loaded) == Status::diverged);
  CHECK(status_of(paper_matrix("poisson_p3"), Method::gabp_tree) == Status::not_a_forest);
}

TEST_CASE("on a forest, definite or not, means and variances are exact") {
  const double dominance = GENERATE(1.01, 0.37);
  Dice dice(9);
  std::vector<Entry> edges = random_edges(dice, 60, 0);
  edges[20].value = 0;
  const Matrix a = with_diagonal(60, edges, dominance);
  Solver exact(a, {.method = Method::junction_tree});
  std::vector<double> x(60);
  std::vector<double> inverse_diagonal;
  for (Index i = 0; i < 60; ++i) {
    std::vector<double> unit(60);
    unit[i] = 1;
    REQUIRE(exact.solve(unit, x).success);
    inverse_diagonal.push_back(x[i]);
  }
  const std::vector<double> truth = dice.vector(60);
  for (const Method method :
       {Method::gabp_tree, Method::gabp_sync, Method::gabp_serial, Method::gabp_residual}) {
    CAPTURE(name(method), dominance);
    Solver solver(a, {.method = method, .tolerance = 1e-12});
    const Result result = solver.solve(times(a, truth), x);
    CHECK(result.success);
    CHECK(relative_error(x, truth) < 1e-9);
    CHECK(relative_error(solver.variances(), inverse_diagonal) < 1e-9);
    if (method == Method::gabp_tree) CHECK(result.iterations == 1);
  }
}

TEST_CASE("the chosen damping finds one small unstable patch in a large matrix") {
  constexpr Index side = 200;
  std::vector<Entry> lower;
  for (Index i = 0; i < side * side; ++i) {
    const double coupling = std::abs(i % side - 150) < 10 && std::abs(i / side - 120) < 10 ? 0.2 : 0.1;
    lower.push_back({i, i, 1});
    if (i % side > 0) lower.push_back({i, i - 1, coupling});
    if (i >= side) lower.push_back({i, i - side, coupling});
    if (i % side > 0 && i >= side) lower.push_back({i, i - side - 1, coupling});
  }
  const Matrix a = Matrix::from_entries(side * side, lower, Triangle::lower);
  CHECK(status_of(a, Method::gabp_sync) == Status::diverged);
  std::vector<double> x(a.size());
  CHECK(solve(a, Dice(1).vector(a.size()), x, {.method = Method::gabp_damped, .max_iterations = 50}).success);
}

TEST_CASE("the estimated ω is as good as Young's, and is not misled by a mass matrix") {
  const auto sweeps = [](const Matrix& a, std::optional<double> omega) {
    std::vector<double> x(a.size());
    const Result result = solve(a, Dice(1).vector(a.size()), x, {.method = Method::sor, .relaxation = omega});
    REQUIRE(result.success);
    return static_cast<double>(result.iterations);
  };
  std::vector<Entry> grid;
  std::vector<Entry> triangles;
  constexpr Index side = 60;
  for (Index i = 0; i < side * side; ++i) {
    grid.push_back({i, i, 4});
    if (i % side > 0) grid.push_back({i, i - 1, -1});
    if (i >= side) grid.push_back({i, i - side, -1});
    if (i % side > 0 && i >= side) triangles.push_back({i, i - side - 1, -1});
  }
  const Matrix poisson = Matrix::from_entries(side * side, grid, Triangle::lower);
  CHECK(sweeps(poisson, {}) <= 1.1 * sweeps(poisson, 2 / (1 + std::sin(std::acos(-1.0) / (side + 1)))));

  grid.insert(grid.end(), triangles.begin(), triangles.end());
  for (Entry& entry : grid) entry.value = entry.row == entry.column ? 6 : 1;
  const Matrix mass = Matrix::from_entries(side * side, grid, Triangle::lower);
  CHECK(sweeps(mass, {}) <= 1.2 * sweeps(mass, 1));
}

}  // namespace gabp::test
