// Eigen's conjugate gradients, row-major with both triangles: its fastest form, and the only threaded one.
#include <Eigen/IterativeLinearSolvers>
#include <limits>
#include <stdexcept>

#include "study/solvers/solvers.hpp"

namespace gabp::study {
namespace {

using RowMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor, int>;
template <class Ordering>
using IncompleteCholesky = Eigen::IncompleteCholesky<double, Eigen::Lower, Ordering>;

template <class Preconditioner>
Answer solve_by_cg(const RowMatrix& a, const Eigen::VectorXd& b, const Task& task) {
  Answer answer;
  answer.x.resize(b.size());
  Eigen::Map<Eigen::VectorXd> x(answer.x.data(), b.size());

  Meter meter(task);
  Eigen::ConjugateGradient<RowMatrix, Eigen::Lower | Eigen::Upper, Preconditioner> cg(a);
  if (cg.info() != Eigen::Success) throw std::runtime_error("the preconditioner broke down");
  meter.end_setup();
  cg.setMaxIterations(std::numeric_limits<int>::max());
  for (int restart = 0; restart <= task.restarts; ++restart) {
    x = cg.setTolerance(task.aim(restart)).solveWithGuess(b, x);
    answer.report.iterations += cg.iterations() + 1;  // Eigen does not count its last.
  }
  meter.stop(answer.report);
  constexpr bool is_diagonal = std::is_same_v<Preconditioner, Eigen::DiagonalPreconditioner<double>>;
  // As the library counts its own CG: the product, eight vectors, and a factor with as many entries as A.
  const double each =
      (is_diagonal ? 1 : 2) + 8 * static_cast<double>(a.rows()) / static_cast<double>(a.nonZeros());
  answer.report.passes = static_cast<double>(answer.report.iterations) * each;
  return answer;
}

}  // namespace

std::optional<Answer> solve_by_eigen(CsrSystem system, const Task& task) {
  const int n = system.size();
  const RowMatrix a = Eigen::Map<const RowMatrix>(n, n, system.row_start.back(), system.row_start.data(),
                                                  system.column.data(), system.value.data());
  const Eigen::VectorXd b = Eigen::Map<const Eigen::VectorXd>(system.b.data(), n);
  system = {};
  Eigen::setNbThreads(task.threads);
  if (task.variant == "natural")
    return solve_by_cg<IncompleteCholesky<Eigen::NaturalOrdering<int>>>(a, b, task);
  if (task.variant == "amd") return solve_by_cg<IncompleteCholesky<Eigen::AMDOrdering<int>>>(a, b, task);
  return solve_by_cg<Eigen::DiagonalPreconditioner<double>>(a, b, task);
}

}  // namespace gabp::study
