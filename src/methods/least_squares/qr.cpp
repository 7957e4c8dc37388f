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
  for (Index j = 0; j < size(); ++j) {
    const std::int64_t last = start[j + 1] - 1;
    if (last < start[j] || row[last] != j || value[last] == 0) return false;
  }
  return true;
}

void QrTriangle::solve(std::span<const double> b, std::span<double> x) const {
  Vector<double> y(size());
  for (Index j = 0; j < size(); ++j) y[j] = unknown[j] < std::ssize(b) ? b[unknown[j]] : 0;
  for (Index j = 0; j < size(); ++j) {
    const std::int64_t last = start[j + 1] - 1;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::int64_t k = start[j]; k < last; ++k) sum += value[k] * y[row[k]];
    y[j] = (y[j] - sum) / value[last];
  }
  for (Index j = size(); j-- > 0;) {
    const std::int64_t last = start[j + 1] - 1;
    const double solved = y[j] /= value[last];
    for (std::int64_t k = last; k-- > start[j];) y[row[k]] -= value[k] * solved;
  }
  for (Index j = 0; j < size(); ++j) {
    if (unknown[j] < std::ssize(x)) x[unknown[j]] = y[j];
  }
}

QrTriangle qr_triangle(const WeightedRows& rows, int threads) {
  if (!would_fit(rows, threads)) throw std::bad_alloc();
  LongColumns a = whitened_columns(rows);
  return library_qr(a, threads);
}

}  // namespace gabp
