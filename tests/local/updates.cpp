// Local updates, judged on a copy of the system that the tests change themselves.
#include <Eigen/LU>
#include <map>

#include "gabp/generate.hpp"
#include "gabp/local.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/oracle.hpp"

namespace gabp::test {
namespace {

using Kind = Change::Kind;
using Complex = std::complex<double>;

/// A solver, and its real system entry by entry.
struct Twin {
  Twin(const Matrix& matrix, std::vector<double> rhs, const Options& options = {.tolerance = 1e-8})
      : solver(matrix, rhs, options), b(std::move(rhs)) {
    for (const Entry& entry : entries_of(matrix)) a[{entry.row, entry.column}] = entry.value;
    REQUIRE(solver.solve().success);
  }

  void apply(Kind kind, Index i, Index j, double value) {
    solver.apply({kind, i, j, value});
    if (kind == Kind::disconnect) value = a[{i, j}];
    if (kind == Kind::set_b || kind == Kind::add_b) {
      b[i] = value + (kind == Kind::add_b ? b[i] : 0);
    } else if (kind == Kind::set_a || kind == Kind::add_a) {
      a[{j, i}] = a[{i, j}] = value + (kind == Kind::add_a ? a[{i, j}] : 0);
    } else {
      a[{j, i}] = a[{i, j}] -= value;
      a[{i, i}] += value;
      a[{j, j}] += value;
    }
  }

  [[nodiscard]] double residual() const {
    std::vector<Entry> entries;
    for (const auto& [at, value] : a) entries.push_back({at.first, at.second, value});
    return true_residual(Matrix::from_entries(static_cast<Index>(b.size()), entries), b, solver.x());
  }

  Update verified() {
    Update update = solver.solve();
    REQUIRE(update.success);
    const double truth = residual();
    REQUIRE(truth <= *solver.options().tolerance);
    REQUIRE(std::max(update.residual, update.scaled_residual) == Approx(truth).margin(1e-13).epsilon(1e-3));
    return update;
  }

  [[nodiscard]] double error() const {
    const auto n = std::ssize(b);
    Eigen::MatrixXd dense = Eigen::MatrixXd::Zero(n, n);
    for (const auto& [at, value] : a) dense(at.first, at.second) = value;
    const Eigen::VectorXd x = dense.partialPivLu().solve(Eigen::VectorXd::Map(b.data(), n));
    return relative_error(solver.x(), {x.data(), b.size()});
  }

  LocalSolver solver;
  std::map<std::pair<Index, Index>, double> a;
  std::vector<double> b;
};

/// A square grid on which a change fades within a few edges.
Matrix screened_grid(Index size, double scale = 1) {
  return changed(generate("poisson2d", size),
                 [=](Index i, Index j, double value) { return scale * (i == j ? 40 : value); });
}

std::vector<Entry> ring(Index size, double diagonal) {
  std::vector<Entry> lower;
  for (Index i = 0; i < size; ++i) {
    lower.push_back({i, i, diagonal});
    lower.push_back({std::max(i, (i + 1) % size), std::min(i, (i + 1) % size), -1});
  }
  return lower;
}

void change_at_random(Twin& twin, Dice& dice, double scale = 1) {
  const auto n = static_cast<Index>(twin.b.size());
  const Index i = dice.below(n - 1);
  const Index j = dice.below(2) == 0 ? i + 1 : (i + 1 + dice.below(n - 1)) % n;
  const auto kind = static_cast<Kind>(dice.below(6));
  const double value = scale * dice.real(0.1, 0.5);
  if (kind == Kind::disconnect && twin.a[{i, j}] == 0) return twin.apply(Kind::add_a, i, i, value);
  twin.apply(kind, i, j, kind == Kind::set_a && dice.below(2) == 0 ? 0 : value);
}

TEST_CASE("every kind of change agrees with a dense solve, definite or not") {
  Dice dice(1);
  int local = 0;
  for (int model = 0; model < 12; ++model) {
    const double flipped = model % 2 == 0 ? 1 : -1;
    const Matrix a = changed(
        with_diagonal(80, random_edges(dice, 80, 10 * (model % 3)), 2), [&](Index i, Index j, double value) {
          return i != j ? value / (model < 6 ? 1 : 3000) : (3 + value) * (i % 3 == 0 ? flipped : 1);
        });
    Twin twin(a, dice.vector(80), {.tolerance = 1e-10});
    for (int step = 0; step < 10; ++step) {
      for (int k = 0; k <= step % 2; ++k) change_at_random(twin, dice);
      local += int{twin.verified().local};
      REQUIRE(twin.error() < 1e-8);
    }
  }
  CHECK(local > 10);
  CHECK(local < 110);
}

TEST_CASE("every kind of change stays local where it fades, at any scale") {
  const double scale = GENERATE(1.0, 1e200, 1e-200);
  Dice dice(2);
  std::vector<double> b = dice.vector(10'000);
  for (double& value : b) value *= scale;
  Twin twin(screened_grid(10'000, scale), b);
  for (int step = 0; step < 20; ++step) {
    const std::vector<double> before(twin.solver.x().begin(), twin.solver.x().end());
    change_at_random(twin, dice, scale);
    const Update update = twin.verified();
    REQUIRE(update.local);
    CHECK(update.method == Method::gabp_residual);
    CHECK(update.touched < 400);
    REQUIRE(std::ssize(twin.solver.touched()) == update.touched);
    std::vector<double> patched = before;
    for (const Index i : twin.solver.touched()) patched[i] = twin.solver.x()[i];
    CHECK(std::ranges::equal(patched, twin.solver.x()));
  }
  CHECK(true_residual(twin.solver.matrix(), twin.solver.b(), twin.solver.x()) <= 1e-8);
}

TEST_CASE("what thousands of updates leave behind does not add up") {
  Dice dice(3);
  Twin twin(screened_grid(4900), dice.vector(4900));
  int local = 0;
  for (int step = 1; step <= 3000; ++step) {  // Each row is touched some forty times.
    twin.apply(Kind::set_b, dice.below(4900), 0, dice.real(-1, 1));
    local += int{(step % 300 == 0 ? twin.verified() : twin.solver.solve()).local};
  }
  CHECK(local == 3000);
}

TEST_CASE("a large region of short loops goes to SOR, and its rims do not add up") {
  constexpr Index n = 27'000;
  Dice dice(13);
  Twin twin(generate("heat3d", n), dice.vector(n), {.tolerance = 1e-4});
  for (int step = 1; step <= 600; ++step) {  // Each row is touched some thirty times.
    twin.apply(Kind::add_b, dice.below(n), 0, step % 2 == 0 ? 1 : -1);
    const Update update = step % 200 == 0 ? twin.verified() : twin.solver.solve();
    REQUIRE(update.local);
    if (update.touched > 1000) REQUIRE(update.method == Method::sor);
  }
}

TEST_CASE("a large region stays with GaBP where the diagonal has both signs") {
  constexpr Index n = 27'000;
  const Matrix a = changed(generate("heat3d", n), [](Index i, Index j, double value) {
    return i == j && i % 2 == 1 ? -2 * value : value;
  });
  Twin twin(a, Dice(14).vector(n), {.tolerance = 1e-6});
  twin.apply(Kind::add_b, 13'965, 0, 1);
  const Update update = twin.verified();
  CHECK(update.local);
  CHECK(update.touched > 500);
  CHECK(update.method == Method::gabp_residual);
}

TEST_CASE("a huge entry comes and goes without a trace") {
  const double huge = GENERATE(1e12, 1e30, 1e250);
  Dice dice(4);
  Twin twin(screened_grid(4900), dice.vector(4900));
  for (const Kind kind : {Kind::set_b, Kind::set_a}) {
    twin.apply(kind, 2000, 2000, huge);
    (void)twin.verified();
    twin.apply(Kind::add_b, 100, 0, 1);
    (void)twin.verified();
    twin.apply(kind, 2000, 2000, 40);
    (void)twin.verified();
  }
}

TEST_CASE("a penalty row does not hide a change elsewhere") {
  Dice dice(5);
  Twin twin(screened_grid(4900), dice.vector(4900));
  twin.apply(Kind::set_a, 7, 7, 1e30);
  twin.apply(Kind::set_b, 7, 0, 1e30);
  (void)twin.verified();
  twin.apply(Kind::add_b, 3000, 0, 1);
  CHECK(twin.verified().local);
}

TEST_CASE("a change that spreads is solved in full, and local updates resume afterwards") {
  Dice dice(6);
  // The first half of the grid is screened, and the second is not.
  Twin twin(changed(generate("poisson2d", 6400),
                    [](Index i, Index j, double value) { return i == j && i < 3200 ? 40 : value; }),
            dice.vector(6400), {.method = Method::gabp_cg, .tolerance = 1e-8});
  for (int step = 0; step < 4; ++step) {
    twin.apply(Kind::connect, 5000, 5003 + step, 1);
    const Update update = twin.verified();
    CHECK(!update.local);
    CHECK(update.method == Method::gabp_cg);
    CHECK(update.touched == 6400);
  }
  bool local = false;
  for (int step = 0; step < 4; ++step) {
    twin.apply(Kind::add_b, 1000, 0, 1);
    local = twin.verified().local;
  }
  CHECK(local);
}

TEST_CASE("a change stays local where it fades and GaBP diverges") {
  constexpr Index n = 30'000;
  std::vector<Entry> lower;  // A smoothing spline: I plus the squared second difference.
  for (Index i = 0; i < n; ++i) {
    lower.push_back({i, i, 7});
    if (i > 0) lower.push_back({i, i - 1, -4});
    if (i > 1) lower.push_back({i, i - 2, 1});
  }
  Twin twin(Matrix::from_entries(n, lower, Triangle::lower), Dice(12).vector(n));
  for (const Index i : {100, 20'000}) {
    twin.apply(Kind::add_b, i, 0, 1);
    const Update update = twin.verified();
    CHECK(update.local);
    CHECK(update.method == Method::sor);
  }
}

TEST_CASE("each solve reads the options") {
  Dice dice(7);
  Twin twin(screened_grid(4900), dice.vector(4900), {.tolerance = 1e-4});
  CHECK(twin.verified().touched == 0);
  twin.solver.options().tolerance = 1e-12;
  CHECK(!twin.verified().local);
  twin.apply(Kind::add_b, 5, 0, 1);
  twin.solver.options().max_iterations = 0;
  CHECK(twin.solver.solve().status == Status::iteration_limit);
  twin.solver.options().max_iterations.reset();
  (void)twin.verified();
  twin.apply(Kind::add_b, 5, 0, 1);
  twin.solver.options().tolerance = 1e-20;
  CHECK(!twin.solver.solve().success);
}

TEST_CASE("b may start at zero and return to it") {
  Twin twin(screened_grid(900), std::vector<double>(900));
  twin.apply(Kind::set_b, 450, 0, 1);
  (void)twin.verified();
  twin.apply(Kind::set_b, 450, 0, 0);
  (void)twin.verified();
  CHECK(std::ranges::count(twin.solver.x(), 0.0) == 900);
}

TEST_CASE("a loaded island is inconsistent, and solved again once it is balanced or tied back") {
  std::vector<Entry> lower = ring(500, 30);
  for (const Index i : {500, 501}) lower.push_back({i, i, 0});
  Twin twin(Matrix::from_entries(502, lower, Triangle::lower), std::vector<double>(502));
  for (const double weight : {100.0, 0.1, 0.7}) twin.apply(Kind::connect, 500, 3, weight);
  twin.apply(Kind::connect, 500, 501, 0.3);
  twin.apply(Kind::set_b, 501, 0, 1);
  (void)twin.verified();

  twin.apply(Kind::disconnect, 3, 500, 0);
  for (int again = 0; again < 2; ++again) {
    const Update cut = twin.solver.solve();
    CHECK(!cut.success);
    CHECK(cut.status == Status::inconsistent);
  }
  twin.apply(Kind::set_b, 500, 0, -1);
  (void)twin.verified();
  CHECK(twin.solver.x()[501] - twin.solver.x()[500] == Approx(1 / 0.3));
  twin.apply(Kind::connect, 501, 9, 2);
  twin.apply(Kind::set_b, 500, 0, 5);
  (void)twin.verified();
}

TEST_CASE("a zero or negative diagonal entry is solved") {
  Dice dice(8);
  Twin twin(Matrix::from_entries(100, ring(100, 30), Triangle::lower), dice.vector(100));
  for (const double diagonal : {0.0, -30.0, 1.0 / 30}) {
    twin.apply(Kind::set_a, 50, 50, diagonal);
    (void)twin.verified();
    CHECK(twin.error() < 1e-5);
  }
}

TEST_CASE("a known value changes through its own row") {
  std::vector<Entry> entries = entries_of(screened_grid(4900));
  std::erase_if(entries, [](const Entry& entry) { return entry.row == 2000 && entry.column != 2000; });
  const Matrix a = Matrix::from_entries(4900, entries);
  REQUIRE(a.known_value_entries().size() == 4);
  Twin twin(a, Dice(9).vector(4900));
  twin.apply(Kind::set_b, 2000, 0, 80);
  twin.apply(Kind::add_a, 2001, 2002, 0.5);
  CHECK(twin.verified().local);
  twin.apply(Kind::set_a, 2000, 2000, 8);
  CHECK(twin.verified().local);
  CHECK(twin.solver.x()[2000] == 10);
  CHECK_THROWS_AS(twin.solver.set_a(2001, 2000, 1), InputError);
  CHECK_THROWS_AS(twin.solver.set_a(2000, 2000, 0), InputError);
  twin.solver.options().tolerance = 1e-13;
  CHECK(!twin.verified().local);
}

TEST_CASE("a complex system takes complex changes") {
  constexpr Index n = 3000;
  LocalSolver solver(Matrix::from_entries(n, ring(n, 9), Triangle::lower).as_complex(),
                     Dice(10).vector(2 * n));
  REQUIRE(solver.solve().success);
  solver.set_b(10, {1, 2});
  solver.add_b(10, {0, 1});
  solver.set_a(10, 500, {1, -2});
  solver.add_a(500, 10, {0, 1});
  solver.connect(10, 11, 0.5);
  REQUIRE(solver.solve().local);
  const auto x = [&](Index i) { return Complex(solver.x()[2 * i], solver.x()[2 * i + 1]); };
  const Complex b_500(solver.b()[1000], solver.b()[1001]);
  CHECK(std::abs(9.5 * x(10) - x(9) - 1.5 * x(11) + Complex(1, -3) * x(500) - Complex(1, 3)) < 1e-6);
  CHECK(std::abs(9.0 * x(500) - x(499) - x(501) + Complex(1, 3) * x(10) - b_500) < 1e-6);
  CHECK(true_residual(solver.matrix(), solver.b(), solver.x()) <= 1e-8);
  CHECK_THROWS_AS(solver.set_a(3, 3, {1, 1}), InputError);
  CHECK_THROWS_AS(solver.disconnect(10, 500), InputError);
  CHECK_THROWS_AS(solver.set_b(n, 1), InputError);
}

TEST_CASE("a refused change leaves the system as it was") {
  const Matrix a = screened_grid(100);
  CHECK_THROWS_AS(LocalSolver(a, std::vector<double>(99)), InputError);
  CHECK_THROWS_AS(LocalSolver(a, std::vector<double>(100, NAN)), InputError);
  CHECK(LocalSolver(Matrix(), {}).solve().success);
  Twin twin(a, Dice(11).vector(100));
  twin.apply(Kind::set_a, 1, 1, 1.7e308);
  const std::vector<Change> refused{
      {Kind::set_b, -1, 0, 1},   {Kind::set_a, 0, 100, 1},     {Kind::set_b, 0, 0, INFINITY},
      {Kind::add_a, 0, 1, NAN},  {Kind::set_b, 0, 0, {0, 1}},  {Kind::connect, 4, 4, 1},
      {Kind::disconnect, 0, 50}, {Kind::connect, 0, 1, 1e308}, {Kind::add_a, 1, 1, 1e308}};
  for (const Change& change : refused) CHECK_THROWS_AS(twin.solver.apply(change), InputError);
  twin.apply(Kind::set_a, 1, 1, 50);
  (void)twin.verified();
}

}  // namespace
}  // namespace gabp::test
