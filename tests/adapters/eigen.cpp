// What gabp's Eigen classes do beyond Eigen's own.
#include "gabp/eigen.hpp"

#include <Eigen/IterativeLinearSolvers>
#include <unsupported/Eigen/IterativeSolvers>

#include "adapters/systems.hpp"
#include "support/catch.hpp"

namespace gabp::test {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Sparse = Eigen::SparseMatrix<double>;
constexpr int both = Eigen::Lower | Eigen::Upper;
constexpr int side = 12;
constexpr int n = side * side;

Sparse laplacian(double shift) { return assembled<Sparse>(n, grid(side, shift)); }

bool mentions(const std::string& text, const char* word) { return text.find(word) != std::string::npos; }

TEST_CASE("the matrix may be a temporary, and x may replace b") {
  const Sparse a = laplacian(0.1);
  const Solver solver(laplacian(0.1));
  const auto b = random_columns<VectorXd>(n);
  VectorXd x = b;
  x = solver.solve(x);
  CHECK(residual(a, x, b) < 1e-14);
  x = b;
  const double* storage = x.data();
  x = solver.solveWithGuess(x, VectorXd::Ones(n));
  CHECK(residual(a, x, b) < 1e-14);
  CHECK(x.data() == storage);

  const auto several = random_columns<MatrixXd>(n, 3);
  MatrixXd shifted = several;
  shifted.rightCols(2) = solver.solve(shifted.leftCols(2));
  CHECK(residual(a, shifted.rightCols(2), several.leftCols(2)) < 1e-14);
  MatrixXd rows(2, n);
  rows.row(1).transpose() = solver.solve(b);
  CHECK(residual(a, rows.row(1).transpose(), b) < 1e-14);
}

TEST_CASE("dense matrices, blocks and the empty matrix are taken") {
  const Sparse a = laplacian(0.1);
  const auto b = random_columns<VectorXd>(n);
  Solver<Sparse> solver;
  CHECK(residual(a, VectorXd(solver.compute(MatrixXd(a)).solve(b)), b) < 1e-14);
  Sparse wide(n, n + 1);
  wide.insert(0, 0) = 5;
  wide.makeCompressed();
  wide.rightCols(n) = a;
  CHECK(residual(a, VectorXd(solver.compute(wide.middleCols(1, n)).solve(b)), b) < 1e-14);
  CHECK(VectorXd(solver.compute(Sparse()).solve(VectorXd())).size() == 0);
  CHECK(solver.info() == Eigen::Success);
}

TEST_CASE("a Laplacian is solved only if b is in its range, whichever column is not") {
  const Sparse a = laplacian(0);
  const Solver solver(a);
  auto b = random_columns<MatrixXd>(n, 2);
  b.col(1).array() -= b.col(1).mean();
  CHECK(residual(a, VectorXd(solver.solve(b.col(1))), b.col(1)) < 1e-13);
  CHECK(solver.info() == Eigen::Success);
  const MatrixXd x = solver.solve(b);
  CHECK(solver.info() == Eigen::NoConvergence);
  CHECK(solver.result().status == Status::inconsistent);
  CHECK(mentions(solver.lastErrorMessage(), "no solution"));
}

TEST_CASE("a tolerance that was set is strict") {
  Solver solver(laplacian(1e-4));
  const auto b = random_columns<VectorXd>(n);
  VectorXd x = solver.solve(b);
  CHECK((solver.info() == Eigen::Success && solver.result().status == Status::rounding_floor));
  x = solver.setTolerance(solver.tolerance()).solve(b);
  CHECK(solver.info() == Eigen::NoConvergence);
}

TEST_CASE("success in float holds for the float x") {
  using Single = Eigen::SparseMatrix<float>;
  const Eigen::VectorXf b = Eigen::VectorXf::LinSpaced(n, 1, 2);
  const auto [shift, tolerance, solved] = GENERATE(table<double, float, bool>(
      {{1e-2, 1e-4F, true}, {1e-2, 1e-6F, false}, {1e-2, 0, true}, {1e-5, 0, false}}));
  CAPTURE(shift, tolerance);
  const auto a = assembled<Single>(n, grid(side, shift));
  Solver solver(a);
  if (tolerance > 0) solver.setTolerance(tolerance);
  const double truth = residual(a, Eigen::VectorXf(solver.solve(b)), b);
  CHECK(solver.error() == Approx(truth));
  CHECK((solver.info() == Eigen::Success) == solved);
  CHECK((truth <= (tolerance > 0 ? tolerance : 1e-3)) == solved);
}

TEST_CASE("options act before and after compute") {
  Solver<Sparse> solver;
  solver.options().method = Method::gabp_serial;
  const auto b = random_columns<VectorXd>(n);
  VectorXd x = solver.compute(laplacian(1)).solve(b);
  CHECK(solver.result().method == Method::gabp_serial);
  solver.options().method = Method::junction_tree;
  x = solver.solve(b);
  CHECK(solver.result().method == Method::junction_tree);
}

TEST_CASE("identity rows of a matrix stored by columns are rows") {
  Sparse a = laplacian(0.1);
  a.prune([](Eigen::Index i, Eigen::Index j, double /*value*/) { return i >= side || i == j; });
  const auto b = random_columns<VectorXd>(n);
  Solver<Sparse, both> solver(a);
  CHECK(residual(a, VectorXd(solver.solve(b)), b) < 1e-14);
  CHECK(solver.compute(a.transpose()).info() == Eigen::InvalidInput);
}

TEST_CASE("bad values are reported by info, and misuse throws") {
  Solver<Sparse, both> solver;
  VectorXd b = VectorXd::Ones(n);
  VectorXd x;
  CHECK_THROWS_AS(x = solver.analyzePattern(laplacian(1)).solve(b), InputError);
  Sparse a = laplacian(1);
  a.coeffRef(0, 1) = 7;
  CHECK(solver.factorize(a).info() == Eigen::InvalidInput);
  x = solver.solve(b);
  CHECK((x.array().isNaN().all() && solver.info() == Eigen::InvalidInput));
  CHECK(mentions(solver.lastErrorMessage(), "not symmetric"));
  CHECK(solver.compute(Sparse(2, 3)).info() == Eigen::InvalidInput);

  CHECK(solver.factorize(laplacian(1)).info() == Eigen::Success);
  b[3] = NAN;
  x = solver.solve(b);
  CHECK((solver.info() == Eigen::InvalidInput && !solver.result().success));
  b[3] = 0;
  x = solver.solve(b);
  CHECK(solver.info() == Eigen::Success);
  CHECK_THROWS_AS(x = solver.solveWithGuess(b, VectorXd::Ones(3)), InputError);
}

template <class Krylov>
void check_preconditioned(const typename Krylov::MatrixType& a, Eigen::Index most_iterations) {
  using Vector = Eigen::Matrix<typename Krylov::Scalar, Eigen::Dynamic, 1>;
  const auto b = random_columns<Vector>(n);
  Krylov krylov(a);
  const Vector x = krylov.setTolerance(1e-12).solve(b);
  CHECK(krylov.info() == Eigen::Success);
  CHECK(residual(a, x, b) < 1e-11);
  CHECK(krylov.iterations() <= most_iterations);
}

TEST_CASE("the preconditioner halves the iterations of Eigen's solvers, with either sign") {
  const Sparse a = laplacian(0.01) * GENERATE(1.0, -1.0);
  Eigen::ConjugateGradient<Sparse> diagonal(a);
  const VectorXd x = diagonal.setTolerance(1e-12).solve(random_columns<VectorXd>(n));
  const Eigen::Index half = diagonal.iterations() / 2;
  check_preconditioned<Eigen::ConjugateGradient<Sparse, Eigen::Lower, Preconditioner<double>>>(a, half);
  check_preconditioned<Eigen::BiCGSTAB<Sparse, Preconditioner<double>>>(a, half);
  check_preconditioned<Eigen::MINRES<Sparse, Eigen::Upper, Preconditioner<double, Eigen::Upper>>>(a, half);
}

TEST_CASE("the complex preconditioner serves BiCGSTAB") {
  using Hermitian = Eigen::SparseMatrix<Complex>;
  check_preconditioned<Eigen::BiCGSTAB<Hermitian, Preconditioner<Complex, both>>>(
      assembled<Hermitian>(n, grid(side, 0.01, 1)), 30);
}

TEST_CASE("a method that gives no preconditioner is reported by compute") {
  Eigen::BiCGSTAB<Sparse, Preconditioner<double>> krylov;
  krylov.preconditioner().options().method = Method::jacobi;
  CHECK(krylov.compute(laplacian(1)).info() == Eigen::InvalidInput);
}

}  // namespace
}  // namespace gabp::test
