// The radii, classes and thresholds of the papers' matrices, and the check's corner cases.
#include <array>
#include <functional>

#include "analysis/dense_oracle.hpp"
#include "gabp/check.hpp"
#include "gabp/generate.hpp"
#include "gabp/solver.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace gabp::test {
namespace {

constexpr Verdict yes = Verdict::converges;
constexpr Verdict no = Verdict::diverges;
constexpr Verdict open = Verdict::undecided;

Matrix su_and_wu(double z) {
  constexpr std::array theta{0.13, 0.10, 0.71, -0.05, 0.0, 0.12, 0.07, 0.11, -0.02, -0.03};
  std::vector<Entry> lower;
  for (Index i = 0; i < 20; ++i) {
    for (Index j = 0; j <= i; ++j) lower.push_back({i, j, i == j ? 1 : z * theta.at((i + j + 2) % 10)});
  }
  return Matrix::from_entries(20, lower, Triangle::lower);
}

/// The property holds just under the threshold, whose last digit is `digit`, and not just over it.
void check_threshold(Matrix (*family)(double), double threshold, double digit,
                     const std::function<bool(const Check&)>& property) {
  CAPTURE(threshold);
  CHECK(property(check(family(threshold - digit))));
  CHECK_FALSE(property(check(family(threshold + digit))));
}

bool is_walk_summable(const Check& found) { return found.walk_summable; }
bool precisions_settle(const Check& found) { return found.precisions == PrecisionOutcome::settle; }
bool is_definite(const Check& found) { return found.definite.value(); }

std::int64_t sweeps_taken(const Matrix& a, const Options& options) {
  std::vector<double> x(a.size());
  const Result result = solve(a, std::vector<double>(a.size(), 1), x, options);
  return result.success ? result.iterations : -1;
}

}  // namespace

TEST_CASE("the papers' matrices have their radii and classes") {
  struct Row {
    const char* name;
    double walks;
    std::optional<double> messages;
    Verdict sync, damped, serial, async;
  };
  for (const Row& row :
       {Row{"a_dominant", 0.7685, 0.4532, yes, yes, yes, yes},
        Row{"b_walksummable", 0.8965, 0.5941, yes, yes, yes, yes},
        Row{"c_not_walksummable", 1.0118, 0.8791, yes, yes, yes, open},
        Row{"c2_sync_yes_serial_no", 1.0195, 0.9525, yes, yes, no, open},
        Row{"d_needs_damping", 1.05, 1.2265, no, yes, yes, open},
        Row{"d2_needs_damping", 1.33, 1.6697, no, yes, yes, open},
        Row{"suwu_20_z050", 1.2676, 1.1612, no, yes, yes, open},
        Row{"e_no_variance_fixed_point", 1.2, {}, no, no, no, open},
        Row{"e2_chord_040", 1.0246, {}, no, no, no, open}, Row{"e3_cycle5_055", 1.1, {}, no, no, no, open}}) {
    CAPTURE(row.name);
    const Matrix a = paper_matrix(row.name);
    const Check found = check(a);
    CHECK(found.walk_radius.value().lower == Approx(row.walks).margin(5.1e-5));
    CHECK(found.walk_radius.value().upper == Approx(row.walks).margin(5.1e-5));
    CHECK(found.sync.radius.value_or(-1) == Approx(row.messages.value_or(-1)).margin(5.1e-5));
    CHECK(name(found.sync.verdict) == name(row.sync));
    CHECK(name(found.damped.verdict) == name(row.damped));
    CHECK(name(found.serial.verdict) == name(row.serial));
    CHECK(name(found.async.verdict) == name(row.async));
    CHECK((found.structure.dominance == Dominance::strict) == (row.name[0] == 'a'));
    CHECK(found.remedy != Method::automatic);
    CHECK(sweeps_taken(a, {.method = found.remedy}) > 0);
  }
}

TEST_CASE("the chorded cycle has its thresholds") {
  check_threshold(chorded_cycle, 1.0 / 3, 1e-9,
                  [](const Check& found) { return found.structure.dominance == Dominance::strict; });
  check_threshold(chorded_cycle, 0.390388, 1e-6, is_walk_summable);
  check_threshold(chorded_cycle, 0.39865, 1e-5, [](const Check& found) { return found.sync.verdict == yes; });
  check_threshold(chorded_cycle, 0.39868, 1e-5, precisions_settle);
  check_threshold(chorded_cycle, 0.5, 1e-6, is_definite);
}

TEST_CASE("Su and Wu's example has its thresholds") {
  check_threshold(su_and_wu, 0.39445, 1e-5, is_walk_summable);
  check_threshold(su_and_wu, 0.58593, 1e-5, precisions_settle);
  check_threshold(su_and_wu, 0.59782, 1e-5, is_definite);
}

TEST_CASE("the least damping is the boundary, and the best one has the least radius") {
  for (const char* matrix : {"d_needs_damping", "d2_needs_damping", "suwu_20_z050"}) {
    CAPTURE(matrix);
    const Matrix a = paper_matrix(matrix);
    const Check found = check(a);
    const auto sweeps = [&](std::optional<double> damping) {
      std::vector<double> x(a.size());
      const Result result =
          solve(a, Dice(1).vector(a.size()), x, {.method = Method::gabp_damped, .damping = damping});
      return result.success ? static_cast<double>(result.iterations) : HUGE_VAL;
    };
    const auto [least, best] = found.damping.value();
    CHECK(sweeps(least - 0.002) == HUGE_VAL);
    CHECK(sweeps(least + 0.002) < HUGE_VAL);
    CHECK(sweeps(best) == Approx(found.damped.sweeps.value()).epsilon(0.2));
    if (a.size() < 20) {
      CHECK(dense_message_radius(a, best) < dense_message_radius(a, best - 0.002));
      CHECK(dense_message_radius(a, best) < dense_message_radius(a, best + 0.002));
    }
    CHECK(sweeps({}) < 1.15 * sweeps(best));
  }
}

TEST_CASE("predicted sweeps are near those taken, whether computed or estimated") {
  for (const Matrix& a : {paper_matrix("poisson_p10"), generate("heat3d", 27'000)}) {
    const Check found = check(a);
    CHECK(found.sync.accuracy == (a.size() == 100 ? Accuracy::computed : Accuracy::estimate));
    for (const Forecast& forecast : {found.sync, found.serial, found.jacobi, found.gauss_seidel}) {
      CAPTURE(a.size(), name(forecast.method));
      const double error = forecast.accuracy == Accuracy::computed ? 0.1 : 0.2;
      CHECK(sweeps_taken(a, {.method = forecast.method}) == Approx(forecast.sweeps.value()).epsilon(error));
    }
  }
}

TEST_CASE("an indefinite matrix may fail the test on precisions and still converge") {
  for (const char* matrix : {"shental_indefinite", "shental_toy_tree"}) {
    const Check found = check(paper_matrix(matrix));
    CHECK(found.precisions == PrecisionOutcome::settle_with_signs);
    CHECK(found.definite == false);
    CHECK(found.sync.verdict == yes);
    CHECK(found.jacobi.verdict == no);
    CHECK(found.gauss_seidel.verdict == no);
  }
}

TEST_CASE("the structure is reported") {
  const std::vector<Entry> lower{{0, 0, 2}, {1, 0, -2}, {1, 1, 3}, {2, 2, -1}, {3, 2, 0}, {3, 3, 1}};
  const Matrix a = Matrix::from_entries(4, lower, Triangle::lower);
  const Structure found = check(a).structure;
  CHECK(found.components == 3);
  CHECK(found.forest);
  CHECK(found.negative_diagonals == 1);
  CHECK(found.dominance == Dominance::irreducible);
  CHECK(found.worst_row == 0);
  CHECK(found.worst_margin == 0);

  const Check singular = check(paper_matrix("poisson_p3").laplacian(0));
  CHECK(singular.structure.dominance == Dominance::weak);
  CHECK(singular.sync.verdict == open);

  const Check hollow =
      check(changed(a, [](Index i, Index j, double value) { return i + j == 0 ? 0 : value; }));
  CHECK(hollow.structure.dominance == Dominance::none);
  CHECK_FALSE(hollow.walk_radius);
  CHECK(hollow.sync.verdict == no);

  CHECK(check(Matrix()).sync.verdict == yes);
  CHECK(check(with_diagonal(5, {}, 1)).sync.sweeps == 1);
  CHECK_THROWS_AS(check(a, {.tolerance = 0}), InputError);
}

TEST_CASE("neither scale nor sign changes a check") {
  const Matrix a = paper_matrix("d2_needs_damping");
  const Check plain = check(a);
  for (const double scale : {1e200, -1e-200}) {
    const Check found = check(
        changed(a, [&](Index i, Index j, double value) { return value * scale * std::pow(100, i + j); }));
    CHECK(found.walk_radius.value().upper == Approx(plain.walk_radius.value().upper));
    CHECK(found.sync.radius.value() == Approx(plain.sync.radius.value()));
    CHECK(found.jacobi.radius.value() == Approx(plain.jacobi.radius.value()));
    CHECK(found.damped.verdict == yes);
  }
}

TEST_CASE("a radius within 1e-8 of 1 is certified on the right side") {
  for (const double excess : {1e-8, -1e-8}) {
    // The rows of a Laplacian in mixed units are not dominant, and its radius is 1 / (1 + excess).
    const Matrix a = changed(generate("poisson2d", 900).laplacian(0), [&](Index i, Index j, double value) {
      return value * (i == j ? 1 + excess : 1) * (1 + i % 3) * (1 + j % 3);
    });
    const Check found = check(a);
    CHECK(found.walk_summable == (excess > 0));
    CHECK(found.walk_radius.value().lower <= 1 / (1 + excess));
    CHECK(found.walk_radius.value().upper >= 1 / (1 + excess));
  }
}

}  // namespace gabp::test
