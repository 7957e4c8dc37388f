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
  const auto release_order = [&](Long* array) { cholmod_l_free(n, sizeof(Long), array, &common); };
  const std::unique_ptr<Long, decltype(release_order)> owner(order, release_order);
  if (r == nullptr) throw std::bad_alloc();

  const auto release = [](cholmod_sparse* factor) {
    Common later;
    cholmod_l_free_sparse(&factor, &later);
  };
  QrTriangle triangle{static_cast<const Long*>(r->p), static_cast<const Long*>(r->i),
                      static_cast<const double*>(r->x), std::shared_ptr<cholmod_sparse>(r, release)};
  triangle.unknown.resize(n);
  for (Index j = 0; j < n; ++j) triangle.unknown[j] = order != nullptr ? static_cast<Index>(order[j]) : j;
  return triangle;
}

}  // namespace gabp
