// The product, with nothing set but the threads. The variant is a method's name.
#include "contestants/contestant.hpp"
#include "gabp/solver.hpp"

namespace gabp::bench {

std::optional<Answer> compete(CsrSystem system, const Task& task) {
  const Matrix a = Matrix::from_csr(CsrView<Index>{system.row_start, system.column, system.value});
  const std::vector<double> b = std::move(system.b);
  system = {};
  Answer answer;
  answer.x.resize(b.size());

  const Stopwatch watch(task);
  Solver solver(a, {.method = method_named(task.variant), .threads = task.threads});
  const Result result = solver.solve(b, answer.x);
  Report& report = answer.report;
  watch.stop(report);

  // A change of course sets up in the middle of a solve, so only the solver knows the split.
  report.setup_seconds = report.seconds() - result.solve_seconds;
  report.solve_seconds = result.solve_seconds;
  report.method = name(result.method);
  report.iterations = result.iterations;
  return answer;
}

}  // namespace gabp::bench
