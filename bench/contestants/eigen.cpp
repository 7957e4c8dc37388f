// Eigen's conjugate gradients, row-major with both triangles: its fastest form, and the only threaded one.
#include <Eigen/IterativeLinearSolvers>
#include <limits>
#include <stdexcept>

#include "contestants/contestant.hpp"

namespace gabp::bench {
namespace {

using RowMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor, int>;
template <class Ordering>
using IncompleteCholesky = Eigen::IncompleteCholesky<double, Eigen::Lower, Ordering>;

template <class Preconditioner>
Answer solve_by_cg(const RowMatrix& a, const Eigen::VectorXd& b, const Task& task) {
  Answer answer;
  answer.x.resize(b.size());
  Eigen::Map<Eigen::VectorXd> x(answer.x.data(), b.size());

  Stopwatch watch(task);
  Eigen::ConjugateGradient<RowMatrix, Eigen::Lower | Eigen::Upper, Preconditioner> cg(a);
  if (cg.info() != Eigen::Success) throw std::runtime_error("the preconditioner broke down");
  watch.end_setup();
  cg.setMaxIterations(std::numeric_limits<int>::max());
  for (int restart = 0; restart <= task.restarts; ++restart) {
    x = cg.setTolerance(aim(restart)).solveWithGuess(b, x);
    answer.report.iterations += cg.iterations() + 1;  // Eigen does not count its last.
  }
  watch.stop(answer.report);
  return answer;
}

}  // namespace

std::optional<Answer> compete(CsrSystem system, const Task& task) {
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

}  // namespace gabp::bench
