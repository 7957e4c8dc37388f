// AMGCL's conjugate gradients in double precision, with one V-cycle of a hierarchy on its OpenMP backend.
#include <amgcl/adapter/zero_copy.hpp>
#include <amgcl/amg.hpp>
#include <amgcl/coarsening/aggregation.hpp>
#include <amgcl/coarsening/ruge_stuben.hpp>
#include <amgcl/coarsening/smoothed_aggregation.hpp>
#include <amgcl/relaxation/gauss_seidel.hpp>
#include <amgcl/relaxation/ilu0.hpp>
#include <amgcl/relaxation/spai0.hpp>
#include <amgcl/solver/cg.hpp>
#include <limits>
#include <type_traits>

#include "study/runner/worker.hpp"

namespace gabp::bench {
namespace {

using namespace study;
using namespace amgcl::coarsening;
using namespace amgcl::relaxation;

template <class Value>
using Backend = amgcl::backend::builtin<Value>;
using SharedMatrix = boost::shared_ptr<Backend<double>::matrix>;

template <class Value, class Coarsening, template <class> class Smoother>
Answer solve(const SharedMatrix& a, const std::vector<double>& b, const Task& task) {
  using Hierarchy = amgcl::amg<Backend<Value>, Coarsening, Smoother>;
  Answer answer;
  answer.x.resize(b.size());
  Meter meter(task);
  const Hierarchy hierarchy = [&] {
    if constexpr (std::is_same_v<Value, double>) {
      return Hierarchy(a);  // Shares the matrix.
    } else {
      return Hierarchy(*a);
    }
  }();
  amgcl::solver::cg<Backend<double>> cg(b.size());
  cg.prm.maxiter = std::numeric_limits<int>::max();
  meter.end_setup();
  for (int restart = 0; restart <= task.restarts; ++restart) {
    cg.prm.tol = task.aim(restart);
    answer.report.iterations += static_cast<std::int64_t>(boost::get<0>(cg(*a, hierarchy, b, answer.x)));
  }
  meter.stop(answer.report);
  return answer;
}

std::optional<Answer> compete(CsrSystem system, const Task& task) {
  const std::vector<std::ptrdiff_t> starts(system.row_start.begin(), system.row_start.end());
  const std::vector<std::ptrdiff_t> columns(system.column.begin(), system.column.end());
  system.row_start = std::vector<int>();
  system.column = std::vector<int>();
  const SharedMatrix a =
      amgcl::adapter::zero_copy(system.b.size(), starts.data(), columns.data(), system.value.data());
  if (task.variant == "ilu0") return solve<float, smoothed_aggregation, ilu0>(a, system.b, task);
  if (task.variant == "ruge-stuben") return solve<float, ruge_stuben, spai0>(a, system.b, task);
  if (task.variant == "plain") return solve<float, aggregation, gauss_seidel>(a, system.b, task);
  return solve<double, smoothed_aggregation, gauss_seidel>(a, system.b, task);
}

}  // namespace
}  // namespace gabp::bench

int main(int argc, char** argv) { return argc == 2 ? gabp::study::serve(argv[1], gabp::bench::compete) : 2; }
