#include <algorithm>
#include <cmath>
#include <gabp/generate.hpp>
#include <gabp/solver.hpp>
#include <numeric>
#include <random>

#include "petsc/world.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace gabp::test {
namespace {

const std::string cg = "-ksp_type cg -pc_type gabp -ksp_rtol 1e-8 -ksp_norm_type unpreconditioned ";

/// Whether the textbook's Cholesky factorisation meets only positive pivots.
bool is_positive_definite(std::vector<Numbers> m) {
  for (std::size_t k = 0; k < m.size(); ++k) {
    if (!(m[k][k] > 0)) return false;
    for (std::size_t i = k + 1; i < m.size(); ++i) {
      for (std::size_t j = k + 1; j <= i; ++j) m[i][j] -= m[i][k] * m[j][k] / m[k][k];
    }
  }
  return true;
}

/// The same graph under other numbers, so that most edges run between ranks.
Matrix shuffled(const Matrix& a) {
  std::vector<Index> name(a.size());
  std::iota(name.begin(), name.end(), 0);
  std::ranges::shuffle(name, std::mt19937(1));
  return Matrix::from_entries(a.size(), edited_entries(a, [&](Entry& e) {
                                e = {name[e.row], name[e.column], e.value};
                              }));
}

TEST_CASE("the preconditioner is linear, symmetric and positive definite") {
  const std::string family = GENERATE("porous3d", "anisotropic2d", "elasticity3d", "power_grid", "knn_graph");
  const std::string levels = GENERATE("-pc_gabp_multilevel 0", "-pc_gabp_multilevel -pc_gabp_rows_per_rank 2",
                                      "-pc_gabp_multilevel -pc_gabp_rows_per_rank 2 -pc_gabp_marginalise");
  CAPTURE(family, levels);
  const Matrix a = generate(family, family == "elasticity3d" ? 1600 : 220);
  const Ksp ksp(a, cg + levels, family < "p" ? Shares::even : Shares::gaps);
  std::vector<Numbers> m;
  for (Index i = 0; i < a.size(); ++i) {
    Numbers unit(a.size());
    unit[i] = 1;
    m.push_back(ksp.precondition(unit));
  }
  const Numbers r = normal_vector(a.size());
  Numbers product(a.size());
  double asymmetry = 0;
  for (Index i = 0; i < a.size(); ++i) {
    product[i] = std::inner_product(r.begin(), r.end(), m[i].begin(), 0.0);
    for (Index j = 0; j < i; ++j)
      asymmetry = std::max(asymmetry, std::abs(m[i][j] - m[j][i]) / std::sqrt(m[i][i] * m[j][j]));
  }
  CHECK(relative_error(ksp.precondition(r), product) < 1e-10);
  CHECK(asymmetry < 1e-10);
  CHECK(is_positive_definite(m));
}

TEST_CASE("the levels take about the iterations of the serial solver") {
  const std::string family = GENERATE("poisson3d", "porous3d", "poisson2d", "mesh2d");
  const std::string variant = GENERATE("-pc_gabp_rows_per_rank 20", "-pc_gabp_single_precision");
  CAPTURE(family, variant);
  const Matrix a = generate(family, 20'000);
  const Numbers b = normal_vector(a.size());
  Numbers x(b.size());
  const Result serial = solve(a, b, x, {.method = Method::gabp_multilevel});
  const Outcome outcome = Ksp(a, cg + variant).solve(b);
  CHECK(outcome.reason == KSP_CONVERGED_RTOL);
  CHECK(relative_error(times(a, outcome.x), b) < 1.1e-8);
  CHECK(outcome.iterations <= serial.iterations * 3 / 2);
}

TEST_CASE("the levels shrink onto one rank") {
  const Matrix a = generate("porous3d", 4000);
  const Ksp ksp(a, cg + "-pc_gabp_rows_per_rank 3 -ksp_max_it 20");
  CHECK(ksp.solve(normal_vector(a.size())).reason == KSP_CONVERGED_RTOL);
  CHECK(mentions(ksp.view(), ranks() > 1 ? "on one rank, inverted" : "the serial solver"));
}

TEST_CASE("a small matrix gets one pass") {
  const Matrix a = generate("poisson2d", 400);
  const Ksp ksp(a, cg);
  CHECK(ksp.solve(normal_vector(a.size())).reason == KSP_CONVERGED_RTOL);
  const std::string view = ksp.view();
  CHECK(mentions(view, "passes in double"));
  CHECK(view.find("variables") == view.rfind("variables"));
}

TEST_CASE("a network's chains are marginalised, which saves iterations") {
  const Shares shares = GENERATE(Shares::even, Shares::gaps);
  const Matrix a = generate("power_grid", 20'000);
  const Numbers b = normal_vector(a.size());
  const Ksp ksp(a, cg, shares);
  const Outcome outcome = ksp.solve(b);
  CHECK(outcome.reason == KSP_CONVERGED_RTOL);
  CHECK(relative_error(times(a, outcome.x), b) < 1.1e-8);
  CHECK(mentions(ksp.view(), "marginalised exactly"));
  CHECK(outcome.iterations < Ksp(a, cg + "-pc_gabp_marginalise 0", shares).solve(b).iterations);
}

TEST_CASE("marginalising solves a chain on each rank, singular or not") {
  const double leak = GENERATE(0.0, 1e-3);
  constexpr Index size = 3000;
  std::vector<Entry> entries{{0, 0, leak}};
  for (Index i = 1; i < size; ++i) {
    const double weight = 1.1 + std::sin(i);
    entries.insert(entries.end(),
                   {{i, i, weight}, {i - 1, i - 1, weight}, {i, i - 1, -weight}, {i - 1, i, -weight}});
  }
  const Matrix a = Matrix::from_entries(size, entries);
  const Numbers b = times(a, normal_vector(size));
  const Ksp ksp(a, cg);
  if (leak == 0) ksp.declare_constant_null_space();
  const Outcome outcome = ksp.solve(b);
  CHECK(relative_error(times(a, outcome.x), b) < 1.1e-8);
  CHECK(outcome.iterations <= 2 * ranks() - 1);  // The core has two variables for each cut.
}

TEST_CASE("a singular component may shrink to one variable of a coarse level") {
  // Square grids with no tie to ground, of which some do so just on the last level.
  std::vector<Entry> entries;
  Dice dice(GENERATE(1, 2, 3));
  const auto link = [&](Index i, Index j) {
    const double weight = dice.real(0.5, 2);
    entries.insert(entries.end(), {{i, i, weight}, {j, j, weight}, {i, j, -weight}, {j, i, -weight}});
  };
  Index size = 0;
  for (const Index side : {2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 50}) {
    for (Index k = 0; k < side * side; ++k, ++size) {
      if (k % side > 0) link(size, size - 1);
      if (k >= side) link(size, size - side);
    }
  }
  const Matrix a = Matrix::from_entries(size, entries);
  const Numbers b = times(a, normal_vector(size));
  const Outcome outcome = Ksp(a, cg + "-ksp_rtol 1e-11 -ksp_max_it 30").solve(b);
  CHECK(outcome.reason == KSP_CONVERGED_RTOL);
  CHECK(relative_error(times(a, outcome.x), b) < 1.1e-11);
}

TEST_CASE("variables that need no region may lie at a cut") {
  // The held patches start on the first row of the second half.
  const Matrix a =
      Matrix::from_entries(14'400, edited_entries(generate("poisson2d", 14'400), [](Entry& e) {
                             e.value *= e.row == e.column && e.row >= 7200 && e.row % 120 < 60 ? 100 : 1;
                           }));
  const Numbers b = normal_vector(a.size());
  const Outcome outcome = Ksp(a, cg + "-pc_gabp_rows_per_rank 5 -ksp_max_it 15").solve(b);
  CHECK(outcome.reason == KSP_CONVERGED_RTOL);
  CHECK(relative_error(times(a, outcome.x), b) < 1.1e-8);
}

TEST_CASE("the entries at a cut may have been deleted") {
  // Pairs of variables, some of which span ranks.
  constexpr Index size = 402;
  std::vector<Entry> entries;
  for (Index i = 0; i < size; ++i) entries.insert(entries.end(), {{i, i, 2}, {i, size - 1 - i, -1}});
  const Ksp ksp(size, entries, cg + "-pc_gabp_marginalise");
  const std::vector<PetscInt> fixed{0, size - 1, 7, size - 8};
  petsc::check(MatZeroRows(ksp.matrix, 4, fixed.data(), 1, nullptr, nullptr));
  const Outcome outcome = ksp.solve(Numbers(size, 1.0));
  CHECK(relative_error(outcome.x, Numbers(size, 1.0)) < 1e-8);
}

TEST_CASE("most edges may run between ranks") {
  const Matrix a = shuffled(generate("poisson2d", 10'000));
  const Numbers b = normal_vector(a.size());
  const Outcome outcome = Ksp(a, cg + "-pc_gabp_rows_per_rank 50").solve(b);
  CHECK(outcome.reason == KSP_CONVERGED_RTOL);
  CHECK(relative_error(times(a, outcome.x), b) < 1.1e-8);
}

TEST_CASE("the units and the sign of the system do not matter") {
  const std::string options = cg + "-ksp_atol 0 -pc_gabp_single_precision -pc_gabp_rows_per_rank 20";
  const Matrix a = generate(GENERATE("porous3d", "power_grid"), 3000);
  const Numbers b = normal_vector(a.size());
  const Outcome plain = Ksp(a, options).solve(b);
  for (const double unit : {0x1p200, -0x1p-200}) {
    Numbers scaled_b = b;
    for (double& entry : scaled_b) entry *= unit;
    const Outcome scaled =
        Ksp(a.size(), edited_entries(a, [&](Entry& e) { e.value *= unit; }), options).solve(scaled_b);
    CHECK(scaled.iterations == plain.iterations);
    CHECK(relative_error(scaled.x, plain.x) < 1e-9);
  }
}

}  // namespace
}  // namespace gabp::test
