// Every rank runs every case. None uses REQUIRE, since a rank that left early would leave the others waiting.
#include <gabp/generate.hpp>
#include <gabp/solver.hpp>
#include <limits>
#include <numeric>

#include "petsc/world.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace gabp::test {
namespace {

const std::string messages = "-ksp_type gabp -ksp_rtol 1e-10 ";
const std::string cg = "-ksp_type cg -pc_type gabp -ksp_rtol 1e-10 -ksp_norm_type unpreconditioned ";
const std::string levels = cg + "-pc_gabp_multilevel ";

TEST_CASE("the iterates are those of the serial library") {
  const std::string family = GENERATE("porous3d", "heat3d", "mesh2d", "social_graph");
  const double damping = GENERATE(0.0, 0.25);
  const Shares shares = GENERATE(Shares::even, Shares::gaps);
  CAPTURE(family, damping, shares);
  const Matrix a = generate(family, 600);
  const Numbers b = normal_vector(a.size());

  std::vector<Numbers> serial{Numbers(b.size())};
  Options options{
      .method = Method::gabp_damped, .damping = damping, .tolerance = 1e-10, .max_iterations = 80};
  options.callback = [&](const Progress& now) {
    serial.emplace_back(now.x().begin(), now.x().end());
    return true;
  };
  Numbers x(b.size());
  static_cast<void>(solve(a, b, x, options));

  const auto distributed =
      Ksp(a, messages + "-ksp_max_it 80 -ksp_gabp_damping " + std::to_string(damping), shares).iterates(b);
  const std::size_t both = std::min(serial.size(), distributed.size());
  CHECK(both > 25);
  for (std::size_t k = 1; k < both; ++k) CHECK(relative_error(distributed[k], serial[k]) < 1e-12);
}

TEST_CASE("guesses and new values are used") {
  const std::string options = GENERATE(std::string(messages), std::string(cg));
  const Matrix a = generate("heat3d", 600);
  const Numbers b = normal_vector(a.size());
  const Ksp ksp(a, options, Shares::gaps);
  const Outcome first = ksp.solve(b);
  CHECK(first.reason == KSP_CONVERGED_RTOL);
  CHECK(true_residual(a, b, first.x) < 2e-10);
  CHECK(ksp.solve(b, first.x).iterations == 0);
  Numbers near = first.x;
  near.back() += 1e-5;
  const Outcome second = ksp.solve(b, near);
  CHECK(second.iterations < first.iterations);
  CHECK(true_residual(a, b, second.x) < 2e-10);

  const auto entries =
      edited_entries(a, [](Entry& e) { e.value *= e.row == e.column ? 2 + e.row % 50 : -1; });
  ksp.set_values(entries);
  const Outcome updated = ksp.solve(b);
  CHECK(updated.iterations == Ksp(a.size(), entries, options, Shares::gaps).solve(b).iterations);
  CHECK(true_residual(Matrix::from_entries(a.size(), entries), b, updated.x) < 1e-9);
  CHECK(ksp.solve(Numbers(b.size())).x == Numbers(b.size()));
}

TEST_CASE("a singular system gets the solution outside its null space") {
  const std::string options =
      GENERATE(messages + "-ksp_gabp_damping 0.25", levels + "-ksp_max_it 25 -pc_gabp_rows_per_rank 10",
               levels + "-ksp_max_it 25 -pc_gabp_single_precision", std::string(cg));
  const Matrix a = generate("poisson3d", 1000).laplacian(0);
  const Numbers b = times(a, normal_vector(a.size()));
  const Ksp ksp(a, options);
  ksp.declare_constant_null_space();
  const Outcome outcome = ksp.solve(b);
  CHECK(outcome.reason == KSP_CONVERGED_RTOL);
  CHECK(true_residual(a, b, outcome.x) < 2e-10);
  CHECK(std::abs(std::reduce(outcome.x.begin(), outcome.x.end())) < 1e-9);
}

TEST_CASE("known values, rounding and one-sided zeros do not count as asymmetry") {
  const std::string options = GENERATE(std::string(messages), levels + "-ksp_max_it 25",
                                       levels + "-ksp_type gmres -ksp_pc_side right -ksp_max_it 25");
  const Matrix a = generate("poisson3d", 512);
  auto entries = edited_entries(a, [](Entry& e) {
    if (e.row % 7 == 0) e.value = e.row == e.column ? 1 : 0;
    if (e.row < e.column) e.value *= 1 + 1e-15;
  });
  entries.push_back({1, 100, 0});
  entries.push_back({500, 2, 0});
  const Numbers b = normal_vector(a.size());
  const Ksp ksp(a.size(), entries, options);
  const Outcome outcome = ksp.solve(b);
  PetscBool keeps_guess = PETSC_TRUE;
  petsc::check(KSPGetInitialGuessNonzero(ksp.ksp, &keeps_guess));
  CHECK(keeps_guess == PETSC_FALSE);
  CHECK(outcome.reason == KSP_CONVERGED_RTOL);
  CHECK(true_residual(Matrix::from_entries(a.size(), entries), b, outcome.x) < 1e-9);
}

TEST_CASE("the messages report no false success") {
  const Matrix a = generate("poisson3d", 216);
  Numbers b = normal_vector(a.size());
  SECTION("under a penalty row") {
    const auto entries =
        edited_entries(a, [](Entry& e) { e.value *= e.row == 0 && e.column == 0 ? 1e30 : 1; });
    b[0] = 6e30;
    const Outcome outcome = Ksp(a.size(), entries, messages).solve(b);
    CHECK(outcome.reason > 0);
    CHECK(true_residual(Matrix::from_entries(a.size(), entries), b, outcome.x) <= 1e-10);
  }
  SECTION("below the rounding floor") {
    CHECK(Ksp(a, messages + "-ksp_rtol 1e-19 -ksp_max_it 500").solve(b).reason == KSP_DIVERGED_ITS);
  }
  SECTION("when they solve only the symmetric part") {
    const auto entries = edited_entries(a, [](Entry& e) { e.value *= e.row < e.column ? 1 + 1e-6 : 1; });
    const Ksp ksp(a.size(), entries, messages + "-ksp_gabp_symmetry_tolerance 1e-5");
    const Outcome outcome = ksp.solve(b);
    CHECK(outcome.reason == KSP_CONVERGED_RTOL);
    Numbers product(b.size());
    for (const Entry& e : entries) product[e.row] += e.value * outcome.x[e.column];
    CHECK(relative_error(product, b) <= 1e-10);
  }
}

TEST_CASE("trouble in the last rank's rows ends all ranks, and new values recover") {
  const auto pair_after_identity = [](double diagonal, double coupling) {
    std::vector<Entry> entries{{10, 11, coupling}, {11, 10, coupling}};
    for (Index i = 0; i < 12; ++i) entries.push_back({i, i, i < 11 ? 1 : diagonal});
    return entries;
  };
  const Numbers b = normal_vector(12);
  const auto fails = [&](const std::string& options, double diagonal, double coupling) {
    const Ksp ksp(12, pair_after_identity(diagonal, coupling), options);
    const KSPConvergedReason reason = ksp.solve(b).reason;
    const std::string view = ksp.view();
    ksp.set_values(pair_after_identity(2, 1));
    petsc::check(KSPSetOperators(ksp.ksp, ksp.matrix, ksp.matrix));
    CHECK(ksp.solve(b).reason > 0);
    return std::pair(reason, view);
  };
  const double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK(fails(messages, 1, 1).first == KSP_DIVERGED_BREAKDOWN);
  for (const auto& [options, reason] :
       {std::pair(messages, KSP_DIVERGED_BREAKDOWN), {cg, KSP_DIVERGED_PC_FAILED}}) {
    const auto zero = fails(options, 0, 1);
    CHECK(zero.first == reason);
    CHECK(mentions(zero.second, "row 11 has a zero on the diagonal"));
    const auto not_finite = fails(options, 2, nan);
    CHECK(not_finite.first < 0);
    CHECK(mentions(not_finite.second, "row 10 has an entry that is not finite"));
  }
  CHECK(fails(cg, -1, 1).first == KSP_DIVERGED_PC_FAILED);
}

TEST_CASE("unsuitable matrices raise an error on every rank") {
  const std::string options = GENERATE(std::string(messages), std::string(cg));
  const Matrix a = generate("poisson3d", 64);
  const auto lopsided =
      edited_entries(a, [](Entry& e) { e.value *= e.row == 63 && e.column == 47 ? 1.001 : 1; });
  CHECK(mentions(Ksp(a.size(), lopsided, options).set_up_error(), "needs a symmetric matrix"));

  const Ksp ksp(a, options);
  petsc::Owned<Mat> dense;
  petsc::check(MatConvert(ksp.matrix, MATDENSE, MAT_INITIAL_MATRIX, dense.out()));
  petsc::check(KSPSetOperators(ksp.ksp, dense, dense));
  CHECK(mentions(ksp.set_up_error(), "needs an AIJ matrix"));
}

TEST_CASE("there may be more ranks than rows") {
  const std::string options =
      GENERATE(std::string(messages), std::string(levels), levels + "-pc_gabp_marginalise");
  const Matrix a = generate("random_graph", GENERATE(1, 2, 3));
  const Numbers b = normal_vector(a.size());
  const Outcome outcome = Ksp(a, options).solve(b);
  CHECK(outcome.reason > 0);
  CHECK(true_residual(a, b, outcome.x) < 1e-9);
}

}  // namespace
}  // namespace gabp::test
