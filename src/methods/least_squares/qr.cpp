#include "methods/least_squares/qr.hpp"

#include <cmath>
#include <new>

#include "methods/exact/junction_tree.hpp"
#include "methods/least_squares/dense_rows.hpp"

namespace gabp {
namespace {

/// R has the pattern of the Cholesky factor, and the frontal matrices take about as much room as LU does.
bool would_fit(const WeightedRows& rows, int threads) {
  const double n = rows.unknowns();
  if (fits_in_memory({.entries = n * n / 2}, Factorisation::lu)) return true;
  if (!find_dense_rows(rows).empty()) return false;
  const OwnedCsr a = normal_matrix(rows, threads);
  return fits_in_memory(guess_factor_size(a.view()), Factorisation::lu) ||
         fits_in_memory(find_junction_tree(a.view())->size(), Factorisation::lu);
}

LongColumns whitened_columns(const WeightedRows& rows) {
  const SparseRows by_column = transposed(rows.h());
  LongColumns a{rows.matrix.rows(), {0}};
  a.row.reserve(by_column.entries());
  a.value.reserve(by_column.entries());
  for (Index j = 0; j < by_column.height(); ++j) {
    for (Index k = by_column.start[j]; k < by_column.start[j + 1]; ++k) {
      const Index i = by_column.column[k];
      if (rows.weight[i] == 0) continue;
      a.row.push_back(i);
      a.value.push_back(std::sqrt(rows.weight[i]) * by_column.value[k]);
    }
    a.start.push_back(std::ssize(a.row));
  }
  return a;
}

}  // namespace

bool QrTriangle::is_regular() const {
  for (Index j = 0; j < r.width(); ++j) {
    const std::int64_t last = r.start[j + 1] - 1;
    if (last < r.start[j] || r.row[last] != j || r.value[last] == 0) return false;
  }
  return true;
}

void QrTriangle::solve(std::span<const double> b, std::span<double> x) const {
  Vector<double> y(r.width());
  for (Index j = 0; j < r.width(); ++j) {
    const std::int64_t last = r.start[j + 1] - 1;
    double sum = unknown[j] < std::ssize(b) ? b[unknown[j]] : 0;
    for (std::int64_t k = r.start[j]; k < last; ++k) sum -= r.value[k] * y[r.row[k]];
    y[j] = sum / r.value[last];
  }
  for (Index j = r.width(); j-- > 0;) {
    const std::int64_t last = r.start[j + 1] - 1;
    const double value = y[j] / r.value[last];
    for (std::int64_t k = r.start[j]; k < last; ++k) y[r.row[k]] -= r.value[k] * value;
    if (unknown[j] < std::ssize(x)) x[unknown[j]] = value;
  }
}

QrTriangle qr_triangle(const WeightedRows& rows, int threads) {
  if (!would_fit(rows, threads)) throw std::bad_alloc();
  LongColumns a = whitened_columns(rows);
  return library_qr(a, threads);
}

}  // namespace gabp
