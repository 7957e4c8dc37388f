// The iteration counts that the textbook methods give on the papers' matrices, with b all ones.
#include "gabp/solver.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace gabp::test {
namespace {

constexpr int fails = -1;

/// The iterations, or `fails`.
std::int64_t count(const Matrix& a, const Options& options, double start = 0) {
  const std::vector<double> b(a.size(), 1);
  std::vector<double> x(a.size(), start);
  const Result result = Solver(a, options).solve_from(b, x);
  CHECK(std::ranges::all_of(x, [](double value) { return std::isfinite(value); }));
  if (result.status != Status::converged && result.status != Status::step_small) return fails;
  CHECK(relative_error(times(a, x), b) < (options.stop == StopRule::step ? 1e-3 : *options.tolerance));
  return result.iterations;
}

}  // namespace

TEST_CASE("iterations to a small step, as Shental and others count them") {
  struct Row {
    const char* name;
    int jacobi, gauss_seidel, sor, synchronous, serial, cg;
  };
  for (const Row& row : {Row{"shental_R3", 111, 26, 17, 23, 16, 3}, Row{"shental_R4", 24, 26, 14, 24, 13, 2},
                         Row{"shental_indefinite", fails, fails, fails, 38, 25, 3},
                         Row{"poisson_p10", 254, 136, 30, 134, 73, 15}}) {
    CAPTURE(row.name);
    const Matrix a = paper_matrix(row.name);
    const auto by_step = [](Method method) {
      return Options{.method = method, .tolerance = 1e-6, .stop = StopRule::step};
    };
    CHECK(count(a, by_step(Method::jacobi), 1) == row.jacobi);
    CHECK(count(a, by_step(Method::gauss_seidel), 1) == row.gauss_seidel);
    CHECK(count(a, by_step(Method::sor), 1) == row.sor);
    CHECK(count(a, by_step(Method::gabp_sync)) == row.synchronous);
    CHECK(count(a, by_step(Method::gabp_serial)) == row.serial);
    CHECK(count(a, {.method = Method::cg_plain, .tolerance = 1e-8}) == row.cg);
  }
}

TEST_CASE("sweeps to a residual of 1e-8 in each class of convergence") {
  struct Row {
    const char* name;
    int synchronous, damped, serial;
  };
  for (const Row& row :
       {Row{"a_dominant", 23, 48, 16}, Row{"b_walksummable", 34, 64, 24},
        Row{"c_not_walksummable", 136, 152, 166}, Row{"c2_sync_yes_serial_no", 349, 221, fails},
        Row{"d_needs_damping", fails, 56, 84}, Row{"d2_needs_damping", fails, 22, 37},
        Row{"suwu_20_z050", fails, 60, 25}, Row{"e_no_variance_fixed_point", fails, fails, fails},
        Row{"e2_chord_040", fails, fails, fails}, Row{"e3_cycle5_055", fails, fails, fails}}) {
    CAPTURE(row.name);
    const Matrix a = paper_matrix(row.name);
    CHECK(count(a, {.method = Method::gabp_sync, .tolerance = 1e-8}) == row.synchronous);
    CHECK(count(a, {.method = Method::gabp_damped, .damping = 0.5, .tolerance = 1e-8}) == row.damped);
    CHECK(count(a, {.method = Method::gabp_serial, .tolerance = 1e-8}) == row.serial);
    CHECK((count(a, {.method = Method::gabp_damped, .tolerance = 1e-8}) == fails) == (row.damped == fails));
  }
}

TEST_CASE("two synchronous sweeps solve the toy tree") {
  Solver solver(paper_matrix("shental_toy_tree"), {.method = Method::gabp_sync});
  std::vector<double> x(3);
  CHECK(solver.solve(std::vector<double>{-6, 0, 2}, x).iterations == 2);
  CHECK(relative_error(x, std::vector<double>{1, 2, -1}) < 1e-14);
  CHECK(relative_error(solver.variances(), std::vector<double>{-1.0 / 12, 2.0 / 3, 0.25}) < 1e-14);
}

TEST_CASE("variances on the Poisson matrix are 17.5% too small on average") {
  const Matrix a = paper_matrix("poisson_p10");
  Solver exact(a, {.method = Method::junction_tree});
  std::vector<double> x(a.size());
  std::vector<double> truth;
  for (Index i = 0; i < a.size(); ++i) {
    std::vector<double> unit(a.size());
    unit[i] = 1;
    REQUIRE(exact.solve(unit, x).success);
    truth.push_back(x[i]);
  }
  for (const Method method : {Method::gabp_sync, Method::gabp_damped, Method::gabp_serial, Method::gabp_async,
                              Method::gabp_residual}) {
    Solver solver(a, {.method = method});
    REQUIRE(solver.solve(std::vector<double>(a.size(), 1), x).success);
    const std::vector<double> variances = solver.variances();
    double shortfall = 0;
    for (Index i = 0; i < a.size(); ++i) shortfall += (1 - variances[i] / truth[i]) / a.size();
    CHECK(shortfall == Approx(0.175).margin(5e-4));
  }
}

TEST_CASE("gabp-reweighted is the serial reweighted schedule") {
  CHECK(count(chorded_cycle(0.4), {.method = Method::gabp_reweighted, .reweighting = 2, .tolerance = 1e-6}) ==
        15);
  CHECK(count(chorded_cycle(0.49),
              {.method = Method::gabp_reweighted, .reweighting = 3, .tolerance = 1e-6}) == 177);
}

TEST_CASE("both repairs solve the matrices whose precisions never settle") {
  for (const char* name : {"e_no_variance_fixed_point", "e2_chord_040", "e3_cycle5_055"}) {
    CAPTURE(name);
    CHECK(count(paper_matrix(name), {.method = Method::gabp_reweighted, .tolerance = 1e-12}) != fails);
    CHECK(count(paper_matrix(name), {.method = Method::gabp_loaded, .tolerance = 1e-12}) != fails);
  }
}

}  // namespace gabp::test
