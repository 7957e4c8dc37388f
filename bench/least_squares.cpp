// Times one least-squares solver on the files that bench/adapters/least_squares.py writes, from the matrix in
// memory to x. The error is the distance from a solve by gabp to a far lower tolerance. Some peers run for
// hours, so start it under `timeout`.
#include "gabp/least_squares.hpp"

#include <fmt/core.h>

#include <Eigen/CholmodSupport>
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseQR>
#include <SuiteSparseQR.hpp>
#include <cstdio>
#include <map>

#include "gabp/io.hpp"
#include "support/timing.hpp"

namespace {

using Eigen::VectorXd;
using ByColumns = Eigen::SparseMatrix<double, Eigen::ColMajor, SuiteSparse_long>;
using ByRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

struct Problem {
  explicit Problem(const std::string& stem)
      : h(gabp::read_rectangular(stem + ".mtx")),
        z(gabp::read_columns(stem + "_z.mtx", h.rows()).values),
        weights(gabp::read_weights(stem + "_w.mtx", h.rows())) {
    const VectorXd root = VectorXd::Map(weights.data(), h.rows()).cwiseSqrt();
    const ByRows by_rows = root.asDiagonal() *
                           Eigen::Map<const ByRows>(h.rows(), h.columns(), h.nonzeros(), h.row_start().data(),
                                                    h.column_numbers().data(), h.values().data());
    by_columns = by_rows;
    b = root.cwiseProduct(VectorXd::Map(z.data(), h.rows()));
  }

  gabp::RectangularMatrix h;
  std::vector<double> z;
  std::vector<double> weights;
  ByColumns by_columns;  ///< The peers get √W·H and √W·z for nothing.
  VectorXd b;
};

VectorXd gabp_to(double aim, const Problem& problem) {
  VectorXd x(problem.h.columns());
  const gabp::LeastSquaresResult result = gabp::least_squares(
      problem.h, problem.z, std::span(x.data(), x.size()), {problem.weights}, {.default_tolerance = aim});
  if (!result.success) throw std::runtime_error(std::string(describe(result.status)));
  return x;
}

VectorXd by_gabp(Problem& problem) { return gabp_to(gabp::Options().default_tolerance, problem); }

VectorXd by_eigen_cg(Problem& problem) {
  Eigen::LeastSquaresConjugateGradient<ByColumns> solver(problem.by_columns);
  return solver.setTolerance(1e-8).solve(problem.b);
}

VectorXd by_eigen_qr(Problem& problem) {
  return Eigen::SparseQR<ByColumns, Eigen::COLAMDOrdering<SuiteSparse_long>>(problem.by_columns)
      .solve(problem.b);
}

VectorXd by_cholmod(Problem& problem) {
  const ByColumns normal = problem.by_columns.transpose() * problem.by_columns;
  Eigen::CholmodDecomposition<ByColumns> solver(normal);
  if (solver.info() != Eigen::Success) throw std::runtime_error("the factorisation failed");
  return solver.solve(VectorXd(problem.by_columns.transpose() * problem.b));
}

VectorXd by_spqr(Problem& problem) {
  cholmod_common common;
  cholmod_l_start(&common);
  cholmod_sparse a = Eigen::viewAsCholmod(Eigen::Ref<ByColumns>(problem.by_columns));
  cholmod_dense b = Eigen::viewAsCholmod(problem.b);
  cholmod_dense* found = SuiteSparseQR<double>(&a, &b, &common);
  if (found == nullptr) throw std::runtime_error("the factorisation failed");
  VectorXd x = VectorXd::Map(static_cast<double*>(found->x), problem.h.columns());
  cholmod_l_free_dense(&found, &common);
  cholmod_l_finish(&common);
  return x;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, VectorXd (*)(Problem&)> solvers{{"gabp", by_gabp},
                                                              {"eigen-cg", by_eigen_cg},
                                                              {"eigen-qr", by_eigen_qr},
                                                              {"cholmod", by_cholmod},
                                                              {"spqr", by_spqr}};
  if (argc != 3 || !solvers.contains(argv[2]))
    throw std::runtime_error(
        "usage: gabp-bench-least-squares FOLDER/NAME gabp|eigen-cg|eigen-qr|cholmod|spqr");
  Problem problem(argv[1]);
  std::vector<double> times;
  VectorXd x;
  std::string failure;
  const auto solve = [&] {
    try {
      x = solvers.at(argv[2])(problem);
    } catch (const std::runtime_error& error) {
      failure = error.what();
    }
  };
  for (double total = 0; total < 0.3 && times.size() < 25; total += times.back()) {
    times.push_back(gabp::bench::seconds_of(solve));
  }
  fmt::print("{} {}: {:.3g} s, ", argv[1], argv[2], gabp::bench::median(times));
  std::fflush(stdout);
  if (!failure.empty()) throw std::runtime_error(failure);
  const VectorXd best = gabp_to(1e-12, problem);
  fmt::print("error {:.0e}\n", (x - best).norm() / best.norm());
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
