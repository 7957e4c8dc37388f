#include "sparse/rectangular.hpp"

#include <algorithm>
#include <numeric>

#include "sparse/checked_input.hpp"

namespace gabp {
namespace {

/// A stable counting sort by row. for_each_entry(visit) calls visit(row, column, value), and is run twice.
template <class ForEachEntry>
SparseRows gather(Index height, Index width, const ForEachEntry& for_each_entry) {
  SparseRows h{width};
  // Counted two places up, so that filling the rows leaves each start where it belongs.
  h.start.assign(static_cast<std::size_t>(height) + 2, 0);
  for_each_entry([count = h.start.data() + 2](Index i, Index /*j*/, double /*value*/) { ++count[i]; });
  std::partial_sum(h.start.begin(), h.start.end(), h.start.begin());
  h.column.resize(h.start.back());
  h.value.resize(h.start.back());
  for_each_entry([&h, next = h.start.data() + 1](Index i, Index j, double value) {
    h.column[next[i]] = j;
    h.value[next[i]++] = value;
  });
  h.start.pop_back();
  return h;
}

bool has_sorted_rows(const SparseRows& h) {
  for (Index i = 0; i < h.height(); ++i) {
    if (!std::is_sorted(h.column.data() + h.start[i], h.column.data() + h.start[i + 1])) return false;
  }
  return true;
}

void require_shape(Index height, Index width) {
  if (height >= 0 && width >= 0) return;
  throw InputError(fmt::format("the size is {} by {}; it must not be negative", height, width));
}

}  // namespace

void SparseRows::end_row() {
  require_indexable(std::ssize(column), "entries");
  require_indexable(std::ssize(start), "rows");
  start.push_back(static_cast<Index>(column.size()));
}

SparseRows transposed(const SparseRows& h) {
  return gather(h.width, h.height(), [&h](const auto& visit) {
    for (Index i = 0; i < h.height(); ++i) {
      for (Index k = h.start[i]; k < h.start[i + 1]; ++k) visit(h.column[k], i, h.value[k]);
    }
  });
}

RectangularMatrix tidied(SparseRows h, int base) {
  if (!has_sorted_rows(h)) h = transposed(transposed(h));
  Index kept = 0;
  for (Index i = 0, k = 0; i < h.height(); ++i) {
    for (const Index end = h.start[i + 1]; k < end;) {
      const Index j = h.column[k];
      double sum = h.value[k++];
      while (k < end && h.column[k] == j) sum += h.value[k++];
      require_finite(sum, i, j, base);
      h.column[kept] = j;
      h.value[kept] = sum;
      kept += sum != 0;
    }
    h.start[i + 1] = kept;
  }
  h.column.resize(kept);
  h.value.resize(kept);
  return RectangularMatrix(std::move(h));
}

SparseRows rows_of(Index height, Index width, std::span<const Entry> entries) {
  require_indexable(std::ssize(entries), "entries");
  return gather(height, width, [entries](const auto& visit) {
    for (const auto& [i, j, value] : entries) visit(i, j, value);
  });
}

RectangularMatrix::RectangularMatrix() : RectangularMatrix(Storage()) {}
RectangularMatrix::RectangularMatrix(Storage storage)
    : storage_(std::make_shared<Storage>(std::move(storage))) {}

template <class I>
RectangularMatrix RectangularMatrix::from_csr(const CsrView<I>& rows, Index width) {
  const Index height = checked_size(rows);
  require_shape(height, width);
  if (rows.triangle != Triangle::both) throw InputError("a rectangular matrix has no triangle; leave it out");
  SparseRows h{width};
  h.start.resize(rows.row_start.size());
  for (Index i = 0; i < height; ++i) h.start[i + 1] = static_cast<Index>(rows.row_start[i + 1] - rows.base);
  h.column.resize(h.entries());
  h.value.resize(h.entries());
  for (Index k = 0; k < h.entries(); ++k) {
    if (!is_inside(rows.column[k], width, rows.base)) {
      throw InputError(fmt::format("there is an entry in {} {}, and the matrix has {}, numbered from {}",
                                   rows.by_columns ? "row" : "column", rows.column[k], width, rows.base));
    }
    h.column[k] = static_cast<Index>(rows.column[k] - rows.base);
    h.value[k] = rows.value[k];
  }
  return tidied(rows.by_columns ? transposed(h) : std::move(h), rows.base);
}
template RectangularMatrix RectangularMatrix::from_csr(const CsrView<std::int32_t>&, Index);
template RectangularMatrix RectangularMatrix::from_csr(const CsrView<std::int64_t>&, Index);

RectangularMatrix RectangularMatrix::from_entries(Index rows, Index columns, std::span<const Entry> entries) {
  require_shape(rows, columns);
  for (const auto& [i, j, value] : entries) {
    if (is_inside(i, rows, 0) && is_inside(j, columns, 0)) continue;
    throw InputError(fmt::format("entry ({}, {}) is outside the {} by {} matrix; indices start at 0", i, j,
                                 rows, columns));
  }
  return tidied(rows_of(rows, columns, entries), 0);
}

Index RectangularMatrix::rows() const { return storage_->height(); }
Index RectangularMatrix::columns() const { return storage_->width; }
std::int64_t RectangularMatrix::nonzeros() const { return storage_->entries(); }
std::span<const Index> RectangularMatrix::row_start() const { return storage_->start; }
std::span<const Index> RectangularMatrix::column_numbers() const { return storage_->column; }
std::span<const double> RectangularMatrix::values() const { return storage_->value; }

void RectangularMatrix::multiply(std::span<const double> x, std::span<double> y) const {
  if (std::ssize(x) != columns() || std::ssize(y) != rows()) {
    throw InputError(fmt::format("the matrix is {} by {}, but x has {} values and y has {}", rows(),
                                 columns(), x.size(), y.size()));
  }
  if (!x.empty() && x.data() == y.data()) throw InputError("x and y are the same array; give y its own");
  for (Index i = 0; i < rows(); ++i) y[i] = storage_->dot(i, x.data());
}

}  // namespace gabp
