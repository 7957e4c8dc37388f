#include <Eigen/OrderingMethods>
#include <Eigen/SparseQR>
#include <new>

#include "methods/least_squares/qr.hpp"

namespace gabp {

QrTriangle library_qr(LongColumns& a, int /*threads*/) {
  using Sparse = Eigen::SparseMatrix<double, Eigen::ColMajor, std::int64_t>;
  const Index n = a.width();
  Eigen::SparseQR<Sparse, Eigen::COLAMDOrdering<std::int64_t>> qr;
  qr.setPivotThreshold(0);
  qr.compute(
      Eigen::Map<const Sparse>(a.height, n, a.start.back(), a.start.data(), a.row.data(), a.value.data()));
  if (qr.info() != Eigen::Success) throw std::bad_alloc();

  // Changing the storage order twice sorts the columns.
  const auto r = std::make_shared<const Sparse>(
      Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t>(qr.matrixR()));
  const std::int64_t* order = qr.colsPermutation().indices().data();
  return {r->outerIndexPtr(), r->innerIndexPtr(), r->valuePtr(), r, {order, order + n}};
}

}  // namespace gabp
