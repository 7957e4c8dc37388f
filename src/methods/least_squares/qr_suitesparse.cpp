#include <SuiteSparseQR.hpp>
#include <memory>

#include "methods/exact/blas_threads.hpp"
#include "methods/exact/suitesparse.hpp"
#include "methods/least_squares/qr.hpp"
#include "sparse/parallel.hpp"

namespace gabp {

QrTriangle library_qr(LongColumns& a, int threads) {
  const ThreadLimit limit(threads_for(std::ssize(a.row) / 8, threads));
  const Index n = a.width();
  cholmod_sparse view = view_columns(a.height, a);
  Common common;
  cholmod_sparse* r = nullptr;
  Long* order = nullptr;
  SuiteSparseQR<double>(SPQR_ORDERING_CHOLMOD, SPQR_NO_TOL, n, &view, &r, &order, &common);
  const auto release = [&](cholmod_sparse* factor) {
    cholmod_l_free_sparse(&factor, &common);
    cholmod_l_free(n, sizeof(Long), order, &common);
  };
  const std::unique_ptr<cholmod_sparse, decltype(release)> owner(r, release);
  if (r == nullptr) throw std::bad_alloc();

  const auto* start = static_cast<const Long*>(r->p);
  const auto* row = static_cast<const Long*>(r->i);
  const auto* value = static_cast<const double*>(r->x);
  QrTriangle triangle{{n, {start, start + n + 1}, {row, row + start[n]}, {value, value + start[n]}}};
  triangle.unknown.resize(n);
  for (Index j = 0; j < n; ++j) triangle.unknown[j] = order != nullptr ? order[j] : j;
  return triangle;
}

}  // namespace gabp
