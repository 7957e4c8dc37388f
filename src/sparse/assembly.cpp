#include "sparse/assembly.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <vector>

namespace gabp {
namespace {

/// Whether the columns fail to rise only where a row starts. Counting needs no branch on a row's length.
bool is_tidy(const Csr& a) {
  Index falls = 0;
  for (Index k = 1, end = a.entries(); k < end; ++k) falls += a.column[k - 1] >= a.column[k];
  for (Index i = 1; i < a.size; ++i) {
    const Index k = a.start[i];
    if (k > 0 && k < a.start[i + 1]) falls -= a.column[k - 1] >= a.column[k];
  }
  return falls == 0;
}

/// Sorts entries [begin, end) by column, keeping duplicates in order so that both triangles sum alike.
void sort_row(OwnedCsr& rows, Index begin, Index end) {
  constexpr Index longest_insertion_sort = 48;
  Index* const column = rows.column.data();
  double* const value = rows.value.data();
  if (end - begin <= longest_insertion_sort) {
    for (Index k = begin + 1; k < end; ++k) {
      const Index j = column[k];
      const double entry = value[k];
      Index place = k;
      for (; place > begin && column[place - 1] > j; --place) {
        column[place] = column[place - 1];
        value[place] = value[place - 1];
      }
      column[place] = j;
      value[place] = entry;
    }
    return;
  }
  std::vector<std::pair<Index, double>> row(end - begin);
  for (Index k = begin; k < end; ++k) row[k - begin] = {column[k], value[k]};
  std::stable_sort(row.begin(), row.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  for (Index k = begin; k < end; ++k) std::tie(column[k], value[k]) = row[k - begin];
}

}  // namespace

void require_indexable(std::int64_t count, const char* things) {
  if (count <= max_index) return;
  throw InputError(fmt::format("the matrix has {} {}, and the limit is 2^31 - 1 = {}; solve a smaller system",
                               count, things, max_index));
}

void refuse_value(double value, Index row, Index column, int base) {
  throw InputError(
      fmt::format("entry ({}, {}) is {}; every entry, with its duplicates summed, must be finite", row + base,
                  column + base, value));
}

void tidy_rows(OwnedCsr& rows, int base) {
  if (is_tidy(rows.view())) return;
  const auto size = static_cast<Index>(rows.diagonal.size());
  Index kept = 0;
  for (Index i = 0; i < size; ++i) {
    const Index begin = rows.start[i];
    const Index end = rows.start[i + 1];
    sort_row(rows, begin, end);
    rows.start[i] = kept;
    for (Index k = begin; k < end; ++k) {
      if (k > begin && rows.column[k] == rows.column[kept - 1]) {
        require_finite(rows.value[kept - 1] += rows.value[k], i, rows.column[k], base);
      } else {
        rows.column[kept] = rows.column[k];
        rows.value[kept++] = rows.value[k];
      }
    }
  }
  rows.start[size] = kept;
  rows.column.resize(kept);
  rows.value.resize(kept);
  if (rows.value.size() < rows.value.capacity() / 4 * 3) {
    rows.column.shrink_to_fit();
    rows.value.shrink_to_fit();
  }
}

OwnedCsr rows_of(Index size, std::span<const Entry> entries, Mirror mirror, int base) {
  const auto for_each_entry = [entries](const auto& visit) {
    for (const Entry& entry : entries) visit(entry.row, entry.column, entry.value);
  };
  return mirror == Mirror::yes ? gather_rows<Mirror::yes>(size, base, for_each_entry)
                               : gather_rows<Mirror::no>(size, base, for_each_entry);
}

}  // namespace gabp
