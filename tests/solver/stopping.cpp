// The stopping rule and the options that each solve reads.
#include "systems.hpp"

namespace gabp::test {
namespace {

const Matrix& grid() {
  static const Matrix a = generate("poisson2d", 4900);
  return a;
}

TEST_CASE("the reported residuals are the true ones") {
  const Matrix a = generate("porous3d", 2000);
  const Solved out = verified(a, random_b(a), {.tolerance = 1e-5});
  CHECK(std::max(out.result.residual, out.result.scaled_residual) ==
        Approx(true_residual(a, random_b(a), out.x)));
  CHECK(out.result.residual > 1e-8);
  CHECK(out.result.history.empty());
}

TEST_CASE("b = 0 gives x = 0 whatever the guess, and a solution needs no iteration") {
  Solver solver(grid());
  std::vector<double> x(grid().size(), 5);
  const std::vector<double> zero(x.size());
  const Result trivial = solver.solve_from(zero, x);
  CHECK((trivial.success && trivial.iterations == 0 && x == zero));
  const std::int64_t cold = solver.solve(random_b(grid()), x).iterations;
  CHECK(solver.solve_from(random_b(grid()), x).iterations == 0);
  x[7] += 1e-4;
  const Result warm = solver.solve_from(random_b(grid()), x);
  CHECK((warm.success && warm.iterations > 0 && warm.iterations < cold));
}

TEST_CASE("b may be overwritten by x") {
  std::vector<double> v = random_b(grid());
  CHECK(solve(grid(), v, v).success);
  CHECK(true_residual(grid(), random_b(grid()), v) <= 1e-8);
}

TEST_CASE("limits and the callback end a run with their own status") {
  const std::vector<double> b = random_b(grid());
  const Solved limited = solved(grid(), b, {.max_iterations = 3});
  CHECK((limited.result.status == Status::iteration_limit && !limited.result.success &&
         limited.result.iterations == 3));
  CHECK(true_residual(grid(), b, limited.x) == Approx(limited.result.residual));
  CHECK(solved(grid(), b, {.time_limit = 1e-12}).result.status == Status::time_limit);

  std::vector<double> seen;
  const auto stop_at_three = [&](const Progress& progress) {
    seen.assign(progress.x().begin(), progress.x().end());
    return progress.iteration < 3;
  };
  const Solved stopped = solved(grid(), b, {.callback = stop_at_three});
  CHECK((stopped.result.status == Status::stopped && !stopped.result.success));
  CHECK((stopped.x == seen && stopped.x == limited.x));
}

TEST_CASE("a history holds each iteration's true residual and changes nothing") {
  const std::vector<double> b = random_b(grid());
  const Solved out = verified(grid(), b, {.record_history = true});
  REQUIRE(std::ssize(out.result.history) == out.result.iterations + 1);
  CHECK(out.result.history[0].residual == 1);
  CHECK(out.result.history[4].residual ==
        Approx(true_residual(grid(), b, solved(grid(), b, {.max_iterations = 4}).x)));
  CHECK(out.x == solved(grid(), b).x);
}

TEST_CASE("the rounding floor is a success only while the tolerance is unset and the residual is small") {
  const Matrix a = beam(700);
  const std::vector<double> b(700, 1.0);
  const Solved floor = solved(a, b);
  CHECK((floor.result.status == Status::rounding_floor && floor.result.success));
  CHECK(true_residual(a, b, floor.x) < 1e-6);
  const Result strict = solved(a, b, {.tolerance = 1e-8}).result;
  CHECK((strict.status == Status::rounding_floor && !strict.success));
  CHECK_FALSE(solved(beam(4000), std::vector(4000, 1.0)).result.success);

  for (const Method method : {Method::automatic, Method::gabp_cg, Method::cg, Method::minres}) {
    const Result result = solved(grid(), random_b(grid()), {.method = method, .default_tolerance = 0}).result;
    CAPTURE(name(method), name(result.status));
    CHECK((result.status == Status::rounding_floor && result.success && result.iterations < 2000));
  }
}

TEST_CASE("a small step is no success without a small residual") {
  const Result result = solved(grid(), std::vector(grid().size(), 1.0),
                               {.method = Method::jacobi, .tolerance = 1e-2, .stop = StopRule::step})
                            .result;
  CHECK((result.status == Status::step_small && !result.success));
}

TEST_CASE("misuse is refused") {
  std::vector<double> x(grid().size());
  std::vector<double> b = random_b(grid());
  CHECK_THROWS_AS(solve(grid(), std::span(b).first(5), x), InputError);
  CHECK_THROWS_AS(Solver(grid(), {.damping = 1.0}), InputError);
  CHECK_THROWS_AS(Solver(grid(), {.tolerance = std::nan("")}), InputError);
  CHECK_THROWS_AS(method_named("gabp"), InputError);
  x[3] = std::nan("");
  CHECK_THROWS_AS(Solver(grid()).solve_from(b, x), InputError);
  b[3] = HUGE_VAL;
  CHECK_THROWS_AS(solve(grid(), b, x), InputError);
  for (const MethodInfo& info : methods())
    CHECK((method_named(info.name) == info.method && name(info.method) == info.name));
}

}  // namespace
}  // namespace gabp::test
