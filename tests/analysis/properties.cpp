// Random matrices on both sides of each boundary: no run contradicts a verdict, and the radii are right.
#include <array>
#include <numbers>

#include "analysis/dense_oracle.hpp"
#include "gabp/check.hpp"
#include "gabp/solver.hpp"
#include "methods/spectrum/eigenvalues.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace gabp::test {
namespace {

enum Shape { sparse, dense, star, bipartite, disconnected, shapes };

/// A unit diagonal, and couplings of mixed signs or mostly repulsive.
Matrix random_pattern(Dice& dice, Shape shape, Index size) {
  const double least = dice.below(2) == 0 ? -1 : -0.1;
  const double density = shape == dense ? 0.8 : (shape == sparse ? 3.0 : 6.0) / size;
  std::vector<Entry> lower;
  for (Index i = 0; i < size; ++i) {
    lower.push_back({i, i, 1});
    for (Index j = 0; j < i; ++j) {
      const bool allowed = shape == bipartite ? (i + j) % 2 == 1 : shape != disconnected || (i + j) % 2 == 0;
      const bool joined =
          shape == star ? j == 0 : allowed && (i - j <= 2 - (shape == sparse) || dice.real(0, 1) < density);
      if (joined) lower.push_back({i, j, dice.real(least, 1)});
    }
  }
  return Matrix::from_entries(size, lower, Triangle::lower);
}

/// Scales the couplings, and gives each variable units of its own.
Matrix scaled(const Matrix& a, double strength) {
  return changed(a, [&](Index i, Index j, double value) {
    return value * (i == j ? 1 : strength) * (1 + 0.1 * (i % 4)) * (1 + 0.1 * (j % 4));
  });
}

/// Between well inside walk-summability and a little past definiteness.
Matrix random_matrix(Dice& dice, Shape shape, Index size) {
  const Matrix pattern = random_pattern(dice, shape, size);
  const double summable = 1 / dense_walk_radius(pattern);
  const double definite = 1 / dense_jacobi_top(pattern);
  const double place = dice.real(0, 1);
  const double top = place < 0.5 ? std::min(1.25 * summable, 1.05 * definite) : 1.05 * definite;
  return scaled(pattern, dice.real(place < 0.1 ? 0.4 * summable : 0.95 * summable, top));
}

Matrix small_matrix(Dice& dice, int seed) {
  const auto shape = static_cast<Shape>(seed % 8 < shapes ? seed % 8 : seed % 2);
  return random_matrix(dice, shape, 4 + dice.below(5));
}

Result run(const Matrix& a, Dice& dice, const Options& options) {
  std::vector<double> x(a.size());
  return solve(a, dice.vector(a.size()), x, options);
}

void check_verdicts(const Matrix& a, const Check& found, Dice& dice) {
  for (const Forecast& forecast :
       {found.sync, found.damped, found.serial, found.async, found.jacobi, found.gauss_seidel}) {
    if (forecast.verdict == Verdict::undecided) continue;
    CAPTURE(name(forecast.method), forecast.reason, forecast.radius.value_or(-1));
    Options options{.method = forecast.method};
    if (forecast.verdict == Verdict::diverges) {
      options.damping = dice.real(0, 0.9);
      options.max_iterations = 2000;
    } else if (found.damping) {
      options.damping = found.damping->best;
    }
    CHECK(run(a, dice, options).success == (forecast.verdict == Verdict::converges));
  }
  if (found.async.verdict == Verdict::converges)
    CHECK(run(a, dice, {.method = Method::gabp_residual}).success);
}

void check_radii(const Matrix& a, const Check& found) {
  const double walks = dense_walk_radius(a);
  const auto [lower, upper] = found.walk_radius.value();
  CHECK((lower <= walks + 1e-8 && walks - 1e-8 <= upper && upper - lower < 1e-4));
  if (found.precisions != PrecisionOutcome::settle) return;
  CHECK(found.sync.radius.value() == Approx(dense_message_radius(a).value()).margin(1e-4));
  if (!found.damping || found.damping->best == 0) return;
  CHECK(found.damped.radius.value() ==
        Approx(dense_message_radius(a, found.damping->best).value()).margin(1e-4));
}

}  // namespace

TEST_CASE("no verdict on 1,200 random matrices is contradicted by a run") {
  constexpr int count = 1200;
  int undecided = 0;
  std::array<int, 6> classes{};  // Dominant, walk-summable, synchronous, damped, neither, and not definite.
  for (int seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Matrix a = small_matrix(dice, seed);
    const Check found = check(a);
    check_verdicts(a, found, dice);
    if (seed % 3 == 0) check_radii(a, found);
    undecided += found.sync.verdict == Verdict::undecided ? 1 : 0;
    const std::array within{found.structure.dominance == Dominance::strict, found.walk_summable,
                            found.sync.verdict == Verdict::converges,
                            found.damped.verdict == Verdict::converges, found.definite == true};
    ++classes.at(std::ranges::find(within, true) - within.begin());
  }
  CAPTURE(undecided, classes);
  CHECK(undecided < count / 20);
  CHECK(*std::ranges::min_element(classes) >= 40);
}

TEST_CASE("verdicts hold where the residual swings as it falls, and where only luck or damping converges") {
  const int seed = GENERATE(272, 7311, 7400, 37494, 45984, 11942, 44230, 51440, 51641);
  CAPTURE(seed);
  Dice dice(seed);
  const Matrix a = small_matrix(dice, seed);
  const Check found = check(a);
  for (int run = 0; run < 4; ++run) check_verdicts(a, found, dice);
}

TEST_CASE("the matrix-free eigensolver agrees with dense radii and with runs") {
  for (int seed = 0; seed < 5; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const auto shape = static_cast<Shape>(seed);
    const Matrix pattern = random_pattern(dice, shape, shape == dense ? 15 : (shape == sparse ? 40 : 36));
    const Matrix a = scaled(pattern, (shape == bipartite ? 0.9 : 1.02) / dense_walk_radius(pattern));
    REQUIRE((shape == star || a.columns().size() > 150));
    const Check found = check(a);
    CHECK(found.sync.verdict != Verdict::undecided);
    check_verdicts(a, found, dice);
    check_radii(a, found);
  }
}

TEST_CASE("the chosen damping is nearly the best") {
  int tried = 0;
  for (int seed = 0; tried < 60; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Matrix a = random_matrix(dice, dense, 4 + dice.below(7));
    const Check found = check(a);
    if (found.sync.verdict != Verdict::diverges || found.damped.sweeps.value_or(1000) >= 1000) continue;
    if (found.precisions != PrecisionOutcome::settle) continue;
    ++tried;
    const Result chosen = run(a, dice, {.method = Method::gabp_damped});
    CHECK(chosen.success);
    CHECK(chosen.iterations <= 10 + *found.damped.sweeps * 3 / 2);
  }
}

TEST_CASE("both repairs solve definite matrices up to the edge of definiteness") {
  for (int seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Matrix pattern = random_pattern(dice, static_cast<Shape>(seed % shapes), 4 + dice.below(20));
    const Matrix a = scaled(pattern, dice.real(0.9, 0.99) / dense_jacobi_top(pattern));
    CHECK(run(a, dice, {.method = Method::gabp_reweighted}).success);
    CHECK(run(a, dice, {.method = Method::gabp_loaded}).success);
  }
}

TEST_CASE("the range of a tridiagonal matrix with constant diagonals is its closed form") {
  const int size = GENERATE(1, 2, 3, 2000);
  const double beside = GENERATE(0.0, 0.4, -3.0);
  const Interval range = tridiagonal_range(std::vector(size, 0.25), std::vector(size - 1, beside));
  const double reach = 2 * std::abs(beside) * std::cos(std::numbers::pi / (size + 1));
  CHECK(std::abs(range.low - (0.25 - reach)) < 1e-14);
  CHECK(std::abs(range.high - (0.25 + reach)) < 1e-14);
}

}  // namespace gabp::test
