// CHOLMOD's Cholesky factorisation. By default it tries METIS where AMD's fill is high; "amd" saves that
// time.
#include <cholmod.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "study/solvers/solvers.hpp"

namespace gabp::study {
namespace {

/// The entries of each row up to the diagonal are the columns of the upper triangle, which CHOLMOD prefers.
cholmod_sparse* upper_triangle(const CsrSystem& system, cholmod_common* common) {
  const int n = system.size();
  cholmod_sparse* a =
      cholmod_allocate_sparse(n, n, (system.value.size() + n) / 2, 1, 1, 1, CHOLMOD_REAL, common);
  auto* start = static_cast<int*>(a->p);
  int count = 0;
  for (int i = 0; i < n; ++i) {
    for (int k = system.row_start[i]; k < system.row_start[i + 1] && system.column[k] <= i; ++k, ++count) {
      static_cast<int*>(a->i)[count] = system.column[k];
      static_cast<double*>(a->x)[count] = system.value[k];
    }
    start[i + 1] = count;
  }
  return a;
}

/// x += A⁻¹ (b − Ax).
void refine(cholmod_sparse* a, cholmod_factor* factor, cholmod_dense* b, cholmod_dense* x,
            cholmod_common* common) {
  std::array<double, 2> minus_one{-1, 0};
  std::array<double, 2> one{1, 0};
  cholmod_dense* residual = cholmod_copy_dense(b, common);
  cholmod_sdmult(a, 0, minus_one.data(), one.data(), x, residual, common);
  cholmod_dense* step = cholmod_solve(CHOLMOD_A, factor, residual, common);
  for (std::size_t i = 0; i < x->nrow; ++i) static_cast<double*>(x->x)[i] += static_cast<double*>(step->x)[i];
  cholmod_free_dense(&step, common);
  cholmod_free_dense(&residual, common);
}

}  // namespace

// The process ends with this solve, so the matrix and its factor are not freed.
std::optional<Answer> solve_by_cholmod(CsrSystem system, const Task& task) {
  cholmod_common common;
  cholmod_start(&common);
  common.print = 0;  // Standard output may be a study's.
  if (task.variant == "amd") {
    common.nmethods = 1;
    common.method[0].ordering = CHOLMOD_AMD;
  }
  const int n = system.size();
  cholmod_sparse* a = upper_triangle(system, &common);
  cholmod_dense* b = cholmod_zeros(n, 1, CHOLMOD_REAL, &common);
  std::copy(system.b.begin(), system.b.end(), static_cast<double*>(b->x));
  const auto nonzeros = static_cast<double>(system.value.size());
  system = {};

  Answer answer;
  Meter meter(task);
  cholmod_factor* factor = cholmod_analyze(a, &common);
  if (factor != nullptr) cholmod_factorize(a, factor, &common);
  if (common.status != CHOLMOD_OK) throw std::runtime_error("the factorisation failed");
  meter.end_setup();
  cholmod_dense* x = cholmod_solve(CHOLMOD_A, factor, b, &common);
  if (x == nullptr) throw std::bad_alloc();
  for (int restart = 0; restart < task.restarts; ++restart) refine(a, factor, b, x, &common);
  meter.stop(answer.report);

  answer.report.iterations = 1 + task.restarts;
  answer.report.passes = (1 + task.restarts) * 4 * common.lnz / nonzeros;  // As for junction-tree.
  answer.x.assign(static_cast<double*>(x->x), static_cast<double*>(x->x) + n);
  return answer;
}

}  // namespace gabp::study
