// Matrix's checked ways in from a caller's arrays.
#include <fmt/core.h>

#include "sparse/assembly.hpp"
#include "sparse/checked_input.hpp"
#include "sparse/real_form.hpp"
#include "sparse/symmetry.hpp"

namespace gabp {
namespace {

/// `row` and `column` are in the caller's numbering.
[[noreturn]] void refuse_position(std::int64_t row, std::int64_t column, Index size, int base) {
  throw InputError(
      fmt::format("entry ({}, {}) is outside the {} by {} matrix; it must be square, with indices from {}",
                  row, column, size, size, base));
}

bool is_in(Triangle triangle, Index row, Index column) {
  return triangle == Triangle::both || (triangle == Triangle::lower ? column <= row : row <= column);
}

Matrix make_symmetric(OwnedCsr rows, const SymmetryRule& rule) {
  try {
    return complete(reconcile(std::move(rows), rule));
  } catch (const AsymmetryError& error) {
    throw InputError(
        fmt::format("{}; pass a symmetric matrix; if it holds one triangle, add the other, or in C and C++ "
                    "name that triangle",
                    error.what()));
  }
}

OwnedCsr transposed(const OwnedCsr& rows) {
  const Csr a = rows.view();
  return gather_rows<Mirror::no>(a.size, 0, [&a](const auto& visit) {
    for (Index i = 0; i < a.size; ++i) {
      visit(i, i, a.diagonal[i]);
      for (Index k = a.start[i]; k < a.start[i + 1]; ++k) visit(a.column[k], i, a.value[k]);
    }
  });
}

/// One streaming pass copies the rows, checks them, and learns whether they are sorted and symmetric.
template <class I, class Real>
Matrix from_both_triangles(const CsrView<I, Real>& a, Index size) {
  const int base = a.base;
  OwnedCsr rows;
  rows.start.resize(a.row_start.size());
  rows.column.resize(a.row_start[size] - base);
  rows.value.resize(rows.column.size());
  rows.diagonal.resize(size);
  Index* const column = rows.column.data();
  double* const value = rows.value.data();
  SymmetryChecksum checksum;
  bool is_sorted = true;
  Index kept = 0;
  for (Index i = 0; i < size; ++i) {
    Index previous = -1;
    double diagonal = 0;
    for (I k = a.row_start[i] - base, end = a.row_start[i + 1] - base; k < end; ++k) {
      const double entry = a.value[k];
      if (!is_inside(a.column[k], size, base)) refuse_position(i + base, a.column[k], size, base);
      const auto j = static_cast<Index>(a.column[k] - base);
      if (j == i) {
        diagonal += entry;
        continue;
      }
      require_finite(entry, i, j, base);
      is_sorted &= previous < j;
      previous = j;
      checksum.add(i, j, entry);
      column[kept] = j;
      value[kept++] = entry;
    }
    require_finite(diagonal, i, i, base);
    rows.diagonal[i] = diagonal;
    rows.start[i + 1] = kept;
  }
  require_indexable(std::int64_t{kept} + size, "entries");
  rows.column.resize(kept);
  rows.value.resize(kept);
  if (is_sorted && checksum.balances()) return matrix_of(std::move(rows));
  if (!is_sorted) tidy_rows(rows, base);
  if (a.by_columns) rows = transposed(rows);  // Known-value rows are not symmetric.
  return make_symmetric(std::move(rows), {.tolerance = a.symmetry_tolerance, .base = base});
}

/// Calls visit(i, j, value) for each entry in a triangle of the arrays, taken as rows.
template <class I, class Scalar, class Visit>
[[gnu::always_inline]] inline void for_each_stored(const CsrView<I, Scalar> a, Index size, Triangle triangle,
                                                   const Visit& visit) {
  for (Index i = 0; i < size; ++i) {
    for (I k = a.row_start[i] - a.base, end = a.row_start[i + 1] - a.base; k < end; ++k) {
      if (!is_inside(a.column[k], size, a.base)) refuse_position(i + a.base, a.column[k], size, a.base);
      const auto j = static_cast<Index>(a.column[k] - a.base);
      if (is_in(triangle, i, j)) visit(i, j, a.value[k]);
    }
  }
}

template <Triangle triangle, class I, class Real>
Matrix from_one_triangle(const CsrView<I, Real>& a, Index size) {
  return matrix_of(gather_rows<Mirror::yes>(
      size, a.base, [&a, size](const auto& visit) { for_each_stored(a, size, triangle, visit); }));
}

template <class I, class Real>
Matrix from_triangle(const CsrView<I, Real>& a, Index size, Triangle triangle) {
  if (triangle == Triangle::lower) return from_one_triangle<Triangle::lower>(a, size);
  if (triangle == Triangle::upper) return from_one_triangle<Triangle::upper>(a, size);
  return from_both_triangles(a, size);
}

template <class I, class Real>
Matrix from_triangle(const CsrView<I, std::complex<Real>>& a, Index size, Triangle triangle) {
  OwnedCsr rows = real_rows(size, a.base, [&](const auto& visit) {
    for_each_stored(a, size, triangle, [&](Index i, Index j, std::complex<double> value) {
      if (a.by_columns) std::swap(i, j);
      visit(i, j, value);
      if (triangle != Triangle::both && i != j) visit(j, i, std::conj(value));
    });
  });
  try {
    return real_form(std::move(rows), {.tolerance = a.symmetry_tolerance, .base = a.base});
  } catch (const AsymmetryError& error) {
    throw InputError(
        fmt::format("{}; pass a Hermitian matrix; if it holds one triangle, add the other, or in C and C++ "
                    "name that triangle",
                    error.what()));
  }
}

}  // namespace

template <class I, class Scalar>
Matrix Matrix::from_csr(const CsrView<I, Scalar>& rows) {
  Triangle stored = rows.triangle;
  if (rows.by_columns && stored != Triangle::both) {
    stored = stored == Triangle::lower ? Triangle::upper : Triangle::lower;
  }
  return from_triangle(rows, checked_size(rows), stored);
}

template Matrix Matrix::from_csr(const CsrView<std::int32_t, float>&);
template Matrix Matrix::from_csr(const CsrView<std::int64_t, float>&);
template Matrix Matrix::from_csr(const CsrView<std::int32_t, double>&);
template Matrix Matrix::from_csr(const CsrView<std::int64_t, double>&);
template Matrix Matrix::from_csr(const CsrView<std::int32_t, std::complex<float>>&);
template Matrix Matrix::from_csr(const CsrView<std::int64_t, std::complex<float>>&);
template Matrix Matrix::from_csr(const CsrView<std::int32_t, std::complex<double>>&);
template Matrix Matrix::from_csr(const CsrView<std::int64_t, std::complex<double>>&);

Matrix Matrix::from_entries(Index size, std::span<const Entry> entries, Triangle triangle) {
  if (size < 0) throw InputError(fmt::format("the size is {}; it must not be negative", size));
  require_indexable(std::ssize(entries), "entries");
  const auto for_each_entry = [=](const auto& visit) {
    for (const auto& [i, j, value] : entries) {
      if (!is_inside(i, size, 0) || !is_inside(j, size, 0)) refuse_position(i, j, size, 0);
      if (is_in(triangle, i, j)) visit(i, j, value);
    }
  };
  if (triangle != Triangle::both) return matrix_of(gather_rows<Mirror::yes>(size, 0, for_each_entry));
  return make_symmetric(gather_rows<Mirror::no>(size, 0, for_each_entry), {});
}

}  // namespace gabp
