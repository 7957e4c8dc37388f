// Seeded properties: no method calls a wrong answer a success, and the default does not fail.
#include <numeric>

#include "systems.hpp"

namespace gabp::test {
namespace {

enum class Kind {
  dominant,
  definite,
  indefinite,
  laplacian,
  low_rank,
  mixed_units,
  penalty,
  nearly_singular
};
constexpr int kinds = 8;

/// BᵀB + shift·I for a sparse B of small integers, so that a deficient rank is exact.
Matrix gram(Dice& dice, Index size, Index rows, double shift) {
  std::vector<Entry> entries;
  for (Index row = 0; row < rows; ++row) {
    std::array<Entry, 3> terms{};
    for (Entry& term : terms) term = {row, dice.below(size), dice.below(7) - 3.0};
    for (const Entry& p : terms) {
      for (const Entry& q : terms) entries.push_back({p.column, q.column, p.value * q.value});
    }
  }
  return shifted(Matrix::from_entries(size, entries), shift);
}

Matrix random_matrix(Dice& dice, Kind kind) {
  const Index n = 2 + dice.below(24);
  Matrix dominant = with_diagonal(n, random_edges(dice, n, dice.below(2 * n)), 1.05);
  std::vector<double> s(n);
  for (double& value : s) value = std::pow(10, dice.real(-8, 8));
  switch (kind) {
    case Kind::dominant:
      return dominant;
    case Kind::definite:
      return gram(dice, n, 2 * n, 0.01);
    case Kind::indefinite:
      return changed(dominant, [&](Index i, Index j, double value) {
        return i == j ? value * dice.real(-1, 1) : value;
      });
    case Kind::laplacian:
      return dominant.laplacian(0);
    case Kind::low_rank:
      return gram(dice, n, n - 1, 0);
    case Kind::mixed_units:
      return rescaled(dominant, s);
    case Kind::penalty:
      return changed(dominant,
                     [](Index i, Index j, double value) { return i == j && i % 4 == 0 ? 1e30 : value; });
    case Kind::nearly_singular:
      return gram(dice, n, n - 1, std::pow(10, dice.real(-15, -8)));
  }
  return {};
}

TEST_CASE("no method reports a success that a long-double residual denies") {
  Dice dice(1);
  std::vector<int> successes(methods().size());
  for (int trial = 0; trial < 2000; ++trial) {
    const Matrix a = random_matrix(dice, static_cast<Kind>(trial % kinds));
    const std::vector<double> b =
        trial / kinds % 2 == 0 ? dice.vector(a.size()) : times(a, dice.vector(a.size()));
    const std::optional<double> tolerance =
        trial % 3 == 0 ? std::nullopt : std::optional(trial % 3 == 1 ? 1e-6 : 1e-11);
    for (const MethodInfo& info : methods()) {
      const Solved out =
          solved(a, b, {.method = info.method, .threads = 1, .tolerance = tolerance, .max_iterations = 120});
      const double limit = tolerance.value_or(out.result.status == Status::rounding_floor ? 1e-6 : 1e-8);
      const bool finite = std::ranges::all_of(out.x, [](double value) { return std::isfinite(value); });
      if (!finite || (out.result.success && !(true_residual(a, b, out.x) <= 1.02 * limit))) {
        FAIL_CHECK("trial " << trial << ", " << info.name << ": " << name(out.result.status) << " at "
                            << true_residual(a, b, out.x));
      }
      successes[static_cast<int>(info.method)] += out.result.success ? 1 : 0;
    }
  }
  CHECK(std::ranges::min(successes) > 50);
}

TEST_CASE("the default solves every consistent system") {
  Dice dice(2);
  int solved_count = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const Matrix a = random_matrix(dice, static_cast<Kind>(trial % kinds));
    const std::vector<double> b = times(a, dice.vector(a.size()));
    const Solved out = solved(a, b);
    if (out.result.success && true_residual(a, b, out.x) <= 1e-6) {
      ++solved_count;
    } else {
      FAIL_CHECK("trial " << trial << ": " << name(out.result.status) << " by " << name(out.result.method)
                          << " at " << out.result.scaled_residual);
    }
  }
  CHECK(solved_count == 4000);
}

TEST_CASE("renumbering and rescaling leave the solution as it is") {
  Dice dice(3);
  for (int trial = 0; trial < 200; ++trial) {
    CAPTURE(trial);
    const Matrix a = trial < 4 ? generate(families()[2 * trial].name, 5000)
                               : random_matrix(dice, static_cast<Kind>(trial % 2));
    const Index n = a.size();
    const std::vector<double> truth = dice.vector(n);
    const std::vector<double> b = times(a, truth);
    std::vector<Index> number(n);
    std::iota(number.begin(), number.end(), 0);
    for (Index i = n - 1; i > 0; --i) std::swap(number[i], number[dice.below(i + 1)]);
    std::vector<double> s(n);
    for (double& value : s) value = std::ldexp(dice.below(2) == 0 ? 1 : -1, dice.below(11) - 5);

    std::vector<Entry> entries = entries_of(rescaled(a, s));
    for (Entry& entry : entries) entry = {number[entry.row], number[entry.column], entry.value};
    std::vector<double> moved_b(n);
    for (Index i = 0; i < n; ++i) moved_b[number[i]] = s[i] * b[i];
    const std::vector<double> y = verified(Matrix::from_entries(n, entries), moved_b, {.tolerance = 1e-12}).x;
    std::vector<double> x(n);
    for (Index i = 0; i < n; ++i) x[i] = s[i] * y[number[i]];
    CHECK(relative_error(x, verified(a, b, {.tolerance = 1e-12}).x) < 1e-6);
  }
}

}  // namespace
}  // namespace gabp::test
