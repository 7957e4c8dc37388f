// One test for Eigen::ConjugateGradient and gabp::Solver. The four cases cover each pair of storage order
// with real or complex, both precisions, both index widths and the three ways to name a triangle.
#include <Eigen/IterativeLinearSolvers>

#include "adapters/systems.hpp"
#include "gabp/eigen.hpp"
#include "support/catch.hpp"

namespace gabp::test {
namespace {

constexpr int side = 7;
constexpr int n = side * side;

/// `entries`, with nonsense in the triangle that `part` leaves out.
Triplets spoiled(Triplets entries, int part) {
  for (auto& entry : entries) {
    const int triangle = entry.row() > entry.col() ? Eigen::Lower : Eigen::Upper;
    if (entry.row() != entry.col() && (triangle & part) == 0) entry = {entry.row(), entry.col(), 99};
  }
  return entries;
}

template <class AnySolver>
struct Conformance {
  using Sparse = typename AnySolver::MatrixType;
  using Scalar = typename AnySolver::Scalar;
  using Real = typename AnySolver::RealScalar;
  using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  static constexpr Real tolerance = static_cast<Real>(SinglePrecision<Scalar> ? 1e-5 : 1e-11);

  Sparse a = assembled<Sparse>(n, grid(side, 0.5, 1));
  Sparse stored = assembled<Sparse>(n, spoiled(grid(side, 0.5, 1), AnySolver::UpLo));
  Vector b = random_columns<Vector>(n);
  AnySolver solver;

  /// Eigen judges a recurrence, hence the factor.
  void expect(double true_residual) {
    CHECK(solver.info() == Eigen::Success);
    CHECK(true_residual <= 2 * tolerance);
    CHECK(solver.error() <= tolerance);
  }
  void expect_solution() { expect(residual(a, Vector(solver.solve(b)), b)); }

  void matrices() {
    solver.compute(stored);
    CHECK(solver.info() == Eigen::Success);
    CHECK((solver.rows() == n && solver.cols() == n));
    expect_solution();

    const Eigen::Map<const Sparse> map(n, n, stored.nonZeros(), stored.outerIndexPtr(),
                                       stored.innerIndexPtr(), stored.valuePtr());
    solver.compute(map);
    expect_solution();

    Sparse loose = stored;
    loose.reserve(std::vector<typename Sparse::StorageIndex>(n, 3));
    REQUIRE_FALSE(loose.isCompressed());
    solver.compute(loose);
    expect_solution();

    solver.analyzePattern(stored).factorize(stored);
    expect_solution();
    a *= Scalar(3);
    solver.factorize(stored * Scalar(3));
    expect_solution();
  }

  void right_hand_sides() {
    const auto several = random_columns<Dense>(n, 3);
    expect(residual(a, Dense(solver.solve(several)), several));

    Eigen::SparseMatrix<Scalar> sources(n, 6);
    for (int k = 0; k < 6; ++k) sources.insert(5 * k, k) = 1;
    const Eigen::SparseMatrix<Scalar> responses = solver.solve(sources);
    expect(residual(a, responses, sources));

    const Vector nothing = Vector::Zero(n);
    CHECK(Vector(solver.solve(nothing)) == nothing);
    CHECK((solver.iterations() == 0 && solver.info() == Eigen::Success));
    CHECK(Vector(solver.solveWithGuess(nothing, b)) == nothing);
  }

  void guesses_and_limits() {
    solver.compute(stored * Scalar(3));  // Afresh: after many solves gabp may have factorised.
    Vector x = solver.solveWithGuess(b, b);
    expect(residual(a, x, b));
    CHECK(solver.iterations() > 2);
    solver.setTolerance(10 * tolerance);
    x = solver.solveWithGuess(b, x);
    CHECK((solver.iterations() == 0 && solver.info() == Eigen::Success));

    CHECK(solver.maxIterations() == 2 * n);
    x = solver.setMaxIterations(2).solve(b);
    CHECK(solver.info() == Eigen::NoConvergence);
    CHECK((solver.iterations() == 2 && solver.maxIterations() == 2));
    CHECK(solver.error() == Approx(residual(a, x, b)).epsilon(1e-3));
  }

  void run() {
    CHECK(solver.tolerance() == std::numeric_limits<Real>::epsilon());
    solver.compute(stored);
    CHECK(residual(a, Vector(solver.solve(b)), b) < 50 * solver.tolerance());
    CHECK(solver.info() == Eigen::Success);
    solver.setTolerance(tolerance);
    matrices();
    right_hand_sides();
    guesses_and_limits();
  }
};

template <class Sparse, int UpLo>
void run_on_both() {
  SECTION("Eigen") { Conformance<Eigen::ConjugateGradient<Sparse, UpLo>>().run(); }
  SECTION("gabp") { Conformance<Solver<Sparse, UpLo>>().run(); }
}

TEST_CASE("conformance: double, by columns, int, lower") {
  run_on_both<Eigen::SparseMatrix<double>, Eigen::Lower>();
}
TEST_CASE("conformance: float, by rows, long, both") {
  run_on_both<Eigen::SparseMatrix<float, Eigen::RowMajor, long>, Eigen::Lower | Eigen::Upper>();
}
TEST_CASE("conformance: complex double, by columns, long, upper") {
  run_on_both<Eigen::SparseMatrix<Complex, Eigen::ColMajor, long>, Eigen::Upper>();
}
TEST_CASE("conformance: complex float, by rows, int, lower") {
  run_on_both<Eigen::SparseMatrix<std::complex<float>, Eigen::RowMajor>, Eigen::Lower>();
}

}  // namespace
}  // namespace gabp::test
