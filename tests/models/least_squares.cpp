#include "gabp/least_squares.hpp"

#include <numeric>

#include "gabp/io.hpp"
#include "generate/random.hpp"
#include "models/dense.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace gabp::test {
namespace {

using generators::Random;
using Row = std::vector<std::pair<Index, double>>;

/// A problem whose solution is known exactly, and whose residual is not zero: each measurement is made twice,
/// with opposite errors, in numbers with so few bits that nothing is rounded.
struct Survey {
  explicit Survey(Index unknowns, std::uint64_t seed = 1) : random(seed), truth(unknowns), x(unknowns) {
    for (double& value : truth) value = random.below(64) - 31.5;
  }

  void measure(const Row& row, double weight = 1, double error = 0.25) {
    for (const double sign : {-1, 1}) {
      double sum = sign * error;
      for (const auto& [j, value] : row) {
        entries.push_back({static_cast<Index>(z.size()), j, value});
        sum += value * truth[j];
      }
      z.push_back(sum);
      weights.push_back(weight);
    }
  }

  /// Differences along the edges of a square grid, with weights over so many powers of ten.
  void measure_grid(Index side, double decades = 0) {
    const auto weight = [&] { return std::pow(10, decades * random.uniform()); };
    for (Index j = 0; j < side * side; ++j) {
      if (j % side > 0) measure({{j, 1}, {j - 1, -1}}, weight());
      if (j >= side) measure({{j, 1}, {j - side, -1}}, weight());
    }
  }

  /// Rows that each hold a few unknowns from anywhere.
  void measure_at_random(Index rows, int length) {
    const auto n = static_cast<Index>(x.size());
    for (Index i = 0; i < rows; ++i) {
      Row row{{i % n, 8}};
      while (std::ssize(row) < length) row.emplace_back(random.below(n), random.below(16) - 7.5);
      measure(row);
    }
  }

  /// Gives each unknown a unit of its own, exactly.
  void scale_columns() {
    std::vector<double> unit(x.size());
    for (std::size_t j = 0; j < x.size(); ++j) truth[j] /= unit[j] = std::ldexp(1, random.below(5));
    for (Entry& entry : entries) entry.value *= unit[entry.column];
  }

  void measure_all(bool with_ones) {
    Row row;
    for (Index j = 0; j < std::ssize(x); ++j) row.emplace_back(j, with_ones ? 1 : random.below(16) - 7.5);
    measure(row);
  }

  [[nodiscard]] RectangularMatrix h() const {
    return RectangularMatrix::from_entries(static_cast<Index>(z.size()), static_cast<Index>(x.size()),
                                           entries);
  }
  LeastSquaresResult solve(const Options& options = {}) {
    return least_squares(h(), z, x, {weights}, options);
  }
  [[nodiscard]] double error() const { return distance(x, truth); }

  /// HᵀW, and HᵀWH + λI.
  [[nodiscard]] std::pair<Dense, Dense> normal_equations(double ridge) const {
    Dense plain(static_cast<int>(z.size()), static_cast<int>(x.size()));
    Dense weighted = plain;
    for (const auto& [i, j, value] : entries) {
      plain(i, j) += value;
      weighted(i, j) += static_cast<long double>(weights[i]) * value;
    }
    Dense a = weighted.t() * plain;
    for (int j = 0; j < a.rows; ++j) a(j, j) += ridge;
    return {weighted.t(), a};
  }

  Random random;
  std::vector<double> truth;
  std::vector<double> x;
  std::vector<Entry> entries;
  std::vector<double> z;
  std::vector<double> weights;
};

/// These form the normal equations at once.
const Options for_many_solves{.expected_solves = 100};

Survey lauchli(Index n, double epsilon) {
  Survey survey(n);
  survey.measure_all(true);
  for (Index j = 0; j < n; ++j) survey.measure({{j, epsilon}}, 1, epsilon);
  return survey;
}

void check_against_dense(const Survey& survey, double ridge, double within) {
  const auto [weighted, a] = survey.normal_equations(ridge);
  double log_determinant = 0;
  const Dense covariance = a.inverse(&log_determinant);
  std::vector<double> variances(a.rows);
  for (int j = 0; j < a.rows; ++j) variances[j] = static_cast<double>(covariance(j, j));
  const LeastSquaresMarginals found =
      LeastSquares(survey.h(), {survey.weights, ridge})
          .marginals(survey.z, {.method = MarginalMethod::exact, .pairs = {{a.rows - 1, 0}}});
  REQUIRE(found.success);
  CHECK(found.exact);
  CHECK(distance(found.means, (covariance * (weighted * Dense(weighted.columns, 1, survey.z))).flat()) <
        within);
  CHECK(distance(found.variances, variances) < within);
  CHECK(std::abs(found.covariances.at(0) - covariance(0, a.rows - 1)) < within * std::ranges::max(variances));
  CHECK(found.log_determinant == Approx(log_determinant).epsilon(within).margin(within));
}

}  // namespace

TEST_CASE("least squares agrees with a dense solve on random models") {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    CAPTURE(seed);
    const auto n = static_cast<Index>(3 * seed - 2);
    Survey survey(n, seed);
    Random& random = survey.random;
    for (Index i = 0; i < 2 * n; ++i) {
      survey.measure(
          {{i % n, 4 + random.uniform()}, {random.below(n), random.normal()}, {0, random.normal()}},
          random.lognormal(1));
    }
    for (double& value : survey.z) value += random.normal();
    check_against_dense(survey, seed % 2 == 0 ? 0.5 : 0, 1e-10);
  }
}

TEST_CASE("safe normal equations go to the default solver, and their set-up is reused") {
  Survey survey(70 * 70);
  survey.measure_grid(70, 2);
  survey.measure({{5, 1}});
  LeastSquares problem(survey.h(), {survey.weights});
  const LeastSquaresResult first = problem.solve(survey.z, survey.x);
  CHECK(first.status == Status::converged);
  CHECK(first.residual <= 1e-8);
  CHECK(survey.error() < 1e-6);
  CHECK(first.misfit == Approx(std::reduce(survey.weights.begin(), survey.weights.end()) / 16));
  CHECK(problem.summary().starts_with("normal equations"));
  CHECK(problem.solve_from(survey.z, survey.x).iterations == 0);

  for (double& value : survey.z) value *= -3;
  for (double& value : survey.truth) value *= -3;
  problem.options().tolerance = 1e-13;
  CHECK(problem.solve(survey.z, survey.x).residual <= 1e-13);
  CHECK(survey.error() < 1e-10);

  problem.options().tolerance = 1e-30;
  survey.z[0] += 0.1;
  const LeastSquaresResult strict = problem.solve(survey.z, survey.x);
  CHECK(!strict.success);
  CHECK(strict.status == Status::rounding_floor);
}

TEST_CASE("a model that converges quickly is not formed until repeated solves repay that") {
  Survey survey(4500);
  survey.measure_at_random(GENERATE(12'000, 45'000), 4);  // The second has work for two threads.
  survey.scale_columns();
  LeastSquares problem(survey.h(), {}, {.threads = 2});
  const LeastSquaresResult first = problem.solve(survey.z, survey.x);
  CHECK(first.status == Status::converged);
  CHECK(first.method == Method::cg);
  CHECK(survey.error() < 1e-7);
  CHECK(problem.summary().starts_with("normal equations, not formed"));
  if (first.threads > 1) return;

  for (int solves = 1; solves < 60 && problem.summary().starts_with("normal equations, not formed");
       ++solves) {
    CHECK(problem.solve(survey.z, survey.x).success);
    CHECK(survey.error() < 1e-7);
  }
  CHECK(problem.summary().starts_with("normal equations with "));
}

TEST_CASE("CG on the rows heeds limits, and shows its correction to a callback") {
  Survey survey(600);
  survey.measure_at_random(2000, 3);
  const LeastSquaresResult limited = survey.solve({.max_iterations = 3});
  CHECK(limited.status == Status::iteration_limit);
  CHECK(limited.iterations == 3);
  CHECK(survey.solve({.time_limit = 1e-9}).status == Status::time_limit);
  std::vector<double> seen;
  const LeastSquaresResult stopped = survey.solve({.callback = [&](const Progress& progress) {
    seen.assign(progress.x().begin(), progress.x().end());
    return progress.residual > 1e-5;
  }});
  CHECK(stopped.status == Status::stopped);
  REQUIRE(seen.size() == survey.truth.size());
  const double scale = survey.truth[0] / seen[0];
  for (double& value : seen) value *= scale;
  CHECK(distance(seen, survey.truth) < 1e-2);
}

TEST_CASE("a narrow model is factorised in its envelope") {
  constexpr Index n = 5000;
  const Index length = GENERATE(3, 20);
  Survey survey(n);
  for (Index i = 0; i < n; ++i) {
    Row row{{i, 16}, {n - 1, 1}};
    for (Index j = i + 1; j < std::min(i + length, n); ++j) row.emplace_back(j, survey.random.below(3) - 1.5);
    survey.measure(row, survey.random.lognormal(2));
  }
  survey.measure({{0, 1}, {n - 2, 1}}, 0);
  LeastSquares problem(survey.h(), {survey.weights});
  CHECK(problem.solve(survey.z, survey.x).success);
  CHECK(survey.error() < 1e-10);
  CHECK(problem.summary().starts_with("normal equations in their envelope"));
}

TEST_CASE("a model with no anchor is found unobservable without pivoting, in any units") {
  constexpr Index side = 75;
  Survey survey(side * side, GENERATE(1, 2));
  survey.measure_grid(side);
  survey.scale_columns();
  LeastSquares problem(survey.h(), {}, {.method = GENERATE(Method::automatic, Method::junction_tree)});
  CHECK(problem.solve(survey.z, survey.x).status == Status::unobservable);
  CHECK(problem.summary().starts_with("normal equations with "));
  CHECK(problem.summary().find("LU") == std::string::npos);
  CHECK(problem.summary().find("minres") == std::string::npos);
}

TEST_CASE("least squares keeps what forming the normal equations loses") {
  SECTION("Läuchli's matrix, with its exact variances") {
    const Index n = GENERATE(3, 200, 2000);
    const double epsilon = n > 1000 ? GENERATE(1.0, 0x1p-15, 0x1p-22) : GENERATE(0x1p-15, 0x1p-25, 0x1p-33);
    CAPTURE(n, epsilon);
    Survey survey = lauchli(n, epsilon);
    CHECK(survey.solve().success);
    CHECK(survey.error() < 1e-7);
    const LeastSquaresMarginals found =
        LeastSquares(survey.h()).marginals({}, {.method = MarginalMethod::exact});
    REQUIRE(found.success);
    const double square = epsilon * epsilon;
    const double error = distance(found.variances, std::vector(n, (1 - 1 / (n + square)) / (2 * square)));
    CHECK(error < 1e-5);
    CHECK(error <= found.variance_error);
    CHECK(std::abs(found.log_determinant - (n - 1) * std::log(2 * square) - std::log(2 * (n + square))) <=
          found.log_determinant_error);
  }
  SECTION("weights over sixteen powers of ten and more") {
    Survey survey(400, GENERATE(1, 2, 3));
    survey.measure_grid(20, GENERATE(8, 12, 16, 20));
    survey.measure({{7, 1}});
    CHECK(survey.solve(GENERATE(Options(), for_many_solves)).success);
    CHECK(survey.error() < 1e-6);
  }
  SECTION("columns that are nearly alike") {
    const double gap = GENERATE(0x1p-10, 0x1p-20, 0x1p-26, 0x1p-36);
    CAPTURE(gap);
    Survey survey(3);
    for (int i = 1; i <= 30; ++i) survey.measure({{0, i}, {1, i + gap * (i % 5)}, {2, 1}});
    CHECK(survey.solve(GENERATE(Options(), for_many_solves)).success);
    CHECK(survey.error() < 1e-6);
  }
  SECTION("a variable that hangs on the difference of two such columns keeps its small variance") {
    constexpr double gap = 0x1p-30;
    Survey survey(3);
    survey.measure({{0, 1}, {1, 3}});
    survey.measure({{1, gap}}, 1, gap);
    survey.measure({{0, 0.5}, {1, 1.5}, {2, 1}});
    const LeastSquaresMarginals found = LeastSquares(survey.h()).marginals({}, {.pairs = {{2, 2}}});
    REQUIRE(found.success);
    CHECK(found.variances[2] == Approx(0.625).epsilon(1e-5));
    CHECK(found.covariances[0] == Approx(0.625).epsilon(1e-5));
  }
  SECTION("an unknown that barely shows in z") {
    Survey survey(2);
    survey.entries = {{0, 0, 0x1p110}, {0, 1, 0x1p60}, {1, 0, 0x1p110}, {1, 1, 0x1p61}};
    survey.truth = {1, 3};
    survey.z = {0x1p110 + 3 * 0x1p60, 0x1p110 + 3 * 0x1p61};
    CHECK(survey.solve().success);
    CHECK(survey.error() < 1e-7);
  }
  SECTION("units at the ends of double's range") {
    const double unit = GENERATE(0x1p-600, 0x1p600);
    Survey survey(3);
    for (Index j = 0; j < 3; ++j) survey.measure({{j, unit}, {(j + 1) % 3, 2 * unit}}, 1, unit);
    CHECK(survey.solve().success);
    CHECK(survey.error() < 1e-7);
  }
}

TEST_CASE("beyond double precision a wrong answer is never a success") {
  int refusals = 0;
  for (int decades = 22; decades <= 40; decades += 2) {
    CAPTURE(decades);
    Survey survey(64, decades);
    survey.measure_grid(8, decades);
    survey.measure({{7, 1}});
    const LeastSquaresResult result = survey.solve();
    CHECK((result.success ? survey.error() < 1e-6 : result.status == Status::ill_conditioned));
    refusals += int{!result.success};
  }
  CHECK(refusals > 0);
}

TEST_CASE("dense rows and columns stay out of the fill") {
  const Index side = GENERATE(13, 70);
  Survey survey(side * side);
  survey.measure_grid(side);
  SECTION("only the dense rows fix the mean") {
    survey.measure_all(true);
    survey.measure_all(false);
  }
  SECTION("an offset enters every direct measurement") {
    for (Index j = 0; j < side * side; j += 2) survey.measure({{j, 1}, {1, 1}});
  }
  CHECK(survey.solve().success);
  CHECK(survey.error() < 1e-6);
  LeastSquares problem(survey.h(), {}, for_many_solves);
  CHECK(problem.solve(survey.z, survey.x).success);
  CHECK(survey.error() < 1e-6);
  REQUIRE(problem.summary().starts_with("normal equations with "));
  CHECK(std::stoi(problem.summary().substr(22)) < 7 * side * side);
  if (side < 20) check_against_dense(survey, 0, 1e-9);
}

TEST_CASE("variances with dense rows agree with those of the filled normal equations") {
  constexpr Index side = 32;
  Survey survey(side * side);
  survey.measure_grid(side, 1);
  std::vector<Entry> lower;
  for (std::size_t k = 0; k < survey.entries.size(); k += 2) {
    const auto [i, j, value] = survey.entries[k];
    const Index other = survey.entries[k + 1].column;
    const double weight = survey.weights[i];
    lower.insert(lower.end(), {{j, j, weight}, {other, other, weight}, {j, other, -weight}});
  }
  for (const bool is_mean : {true, false}) {
    Row row;
    for (Index j = 0; j < side * side; ++j) row.emplace_back(j, is_mean ? 1 : survey.random.normal());
    survey.measure(row, 1e-3);
    for (Index i = 0; i < side * side; ++i)
      for (Index j = 0; j <= i; ++j) lower.push_back({i, j, 2e-3 * row[i].second * row[j].second});
  }
  const MarginalOptions options{.method = MarginalMethod::exact, .pairs = {{3, 900}}};
  const Marginals truth = marginals(Matrix::from_entries(side * side, lower, Triangle::lower), {}, options);
  const LeastSquaresMarginals found = LeastSquares(survey.h(), {survey.weights}).marginals({}, options);
  REQUIRE((truth.success && found.success));
  CHECK(distance(found.variances, truth.variances) < std::min(1e-10, found.variance_error));
  CHECK(std::abs(found.covariances.at(0) - truth.covariances.at(0)) < 1e-10);
  CHECK(std::abs(found.log_determinant - truth.log_determinant) < 1e-8);
}

TEST_CASE("variances with too many dense rows to keep apart are refused before they fill the memory") {
  Survey survey(50'000);
  survey.measure_all(true);
  for (Index k = 0; k < 110; ++k) {
    Row row;
    for (Index j = 0; j < 400; ++j) row.emplace_back(400 * k + j, 1);
    survey.measure(row);
  }
  CHECK(LeastSquares(survey.h(), {.ridge = 1e3}).marginals().status == Status::too_large);
}

TEST_CASE("an unobservable model says so, and names an unknown at fault") {
  const Index side = GENERATE(6, 70);
  const Index n = side * side;
  Survey survey(n + 3);
  survey.measure_grid(side, side < 20 ? GENERATE(0, 16) : 0);
  survey.measure({{0, 1}});
  SECTION("it is in no measurement") { survey.measure({{n, 1}, {n + 1, 1}}, 0); }
  SECTION("its island has no reference") {
    for (const Index j : {n, n + 1}) survey.measure({{j, 1}, {j + 1, -1}});
  }
  SECTION("three unknowns share two measurements") {
    survey.measure({{3, 1}, {n, 0.3}, {n + 1, 0.7}, {n + 2, -1.1}});
    survey.measure({{9, 1}, {n, 1.9}, {n + 1, -0.2}, {n + 2, 0.6}});
  }
  CAPTURE(side);
  LeastSquares problem(survey.h(), {survey.weights});
  const LeastSquaresResult result = problem.solve(survey.z, survey.x);
  CHECK(!result.success);
  CHECK(result.status == Status::unobservable);
  CHECK(result.undetermined.value_or(0) >= n);
  CHECK(problem.marginals().status == Status::unobservable);
  CHECK(least_squares(survey.h(), survey.z, survey.x, {survey.weights, 0.01}).success);
}

TEST_CASE("QR finds a model unobservable whose triangle is regular only by rounding") {
  Survey survey(400, GENERATE(1, 2, 3, 4));
  survey.measure_grid(20, 1);
  survey.measure({{3, 1}, {4, -1}}, 1e18);
  survey.weights.back() = 0;
  survey.scale_columns();
  LeastSquares problem(survey.h(), {survey.weights});
  CHECK(problem.solve(survey.z, survey.x).status == Status::unobservable);
  CHECK(problem.summary().starts_with("QR factorisation"));
}

TEST_CASE("least squares heeds limits, callbacks and a named method") {
  Survey survey(900);
  survey.measure_grid(30);
  survey.measure({{0, 1}});
  if (GENERATE(false, true)) survey.measure_all(false);
  const LeastSquaresResult limited = survey.solve({.method = Method::gabp_cg, .max_iterations = 3});
  CHECK(limited.status == Status::iteration_limit);
  CHECK(limited.iterations == 3);
  CHECK(!limited.success);
  CHECK(survey.solve({.callback = [](const Progress& /*progress*/) { return false; }}).success == false);
  const LeastSquaresResult named = survey.solve({.method = Method::gabp_multilevel});
  CHECK(name(named.status) == "converged");
  CHECK(named.method == Method::gabp_multilevel);
}

TEST_CASE("least squares refuses bad input, and takes empty input") {
  const std::vector<Entry> entries{{0, 0, 1}, {1, 0, 1}};
  const RectangularMatrix h = RectangularMatrix::from_entries(2, 1, entries);
  std::vector<double> x{7};
  const auto fit = [&](const std::vector<double>& z, const std::vector<double>& weights, double ridge) {
    return least_squares(h, z, x, {weights, ridge}).success;
  };
  CHECK_THROWS_AS(fit({1, 2}, {1, -1}, 0), InputError);
  CHECK_THROWS_AS(fit({1, 2}, {1, NAN}, 0), InputError);
  CHECK_THROWS_AS(fit({1, 2}, {1}, 0), InputError);
  CHECK_THROWS_AS(fit({1, 2}, {}, -1), InputError);
  CHECK_THROWS_AS(fit({1}, {}, 0), InputError);
  CHECK_THROWS_AS(fit({1, INFINITY}, {}, 0), InputError);
  CHECK_THROWS_AS(RectangularMatrix::from_entries(1, 1, entries), InputError);
  CHECK(x[0] == 7);
  CHECK(fit({1, -1}, {}, 0));
  CHECK(x[0] == 0);
  CHECK(least_squares(RectangularMatrix(), {}, {}).success);
}

TEST_CASE("rectangular matrices come from arrays and files alike") {
  const auto product = [](const RectangularMatrix& h) {
    std::vector<double> y(h.rows());
    h.multiply(std::vector<double>{1, 10}, y);
    return y;
  };
  const std::vector<double> expected{21, 0, 43};
  const std::vector<std::int64_t> start{1, 4, 6};
  const std::vector<std::int64_t> row{3, 1, 3, 1, 3};
  const std::vector<double> value{1, 1, 2, 2, 4};
  const CsrView<std::int64_t> columns{start, row, value, Triangle::both, 1, 0, true};
  CHECK(product(RectangularMatrix::from_csr(columns, 3)) == expected);
  CHECK_THROWS_AS(RectangularMatrix::from_csr(columns, 2), InputError);

  Scratch scratch;
  const auto read = [&](const std::string& text) {
    scratch.write("H", "%%MatrixMarket matrix " + text);
    return read_rectangular(scratch.path("H"));
  };
  CHECK(product(read("array real general\n3 2\n1\n0\n3\n2\n0\n4\n")) == expected);
  CHECK(product(read("coordinate integer general\n3 2 5\n3 2 4\n1 2 2\n3 1 1\n1 1 1\n3 1 2\n")) == expected);
  CHECK(product(read("coordinate real symmetric\n2 2 2\n1 1 1\n2 1 2\n")) == std::vector<double>{21, 2});
  CHECK_THROWS_AS(read("coordinate real general\n3 2 1\n1 3 1\n"), InputError);
  CHECK_THROWS_AS(read("coordinate pattern general\n3 2 1\n1 1\n"), InputError);
}

}  // namespace gabp::test
