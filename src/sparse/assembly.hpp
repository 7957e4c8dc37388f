// Turns entries in any order into sorted rows. The rows need not be symmetric yet: see symmetry.hpp.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "sparse/csr.hpp"

namespace gabp {

inline constexpr std::int64_t max_index = std::numeric_limits<Index>::max();

/// Throws InputError if there are 2^31 or more `things`.
void require_indexable(std::int64_t count, const char* things);

[[noreturn]] void refuse_value(double value, Index row, Index column, int base);

/// Throws InputError unless an entry, or the sum of its duplicates, is finite.
inline void require_finite(double value, Index row, Index column, int base) {
  if (!std::isfinite(value)) refuse_value(value, row, column, base);
}

/// Sorts each row and sums its duplicates in their given order. Messages number rows from `base`.
void tidy_rows(OwnedCsr& rows, int base);

/// Whether an off-diagonal entry also stands for the one across the diagonal.
enum class Mirror { no, yes };

/// A counting sort by row. for_each_entry(visit) calls visit(row, column, value) for each entry, and is run
/// twice. Entries that come by row or by column land in order, their mirror images too.
template <Mirror mirror, class ForEachEntry>
OwnedCsr gather_rows(Index size, int base, const ForEachEntry& for_each_entry) {
  OwnedCsr rows;
  // Counted two places up, so that filling the rows leaves each start where it belongs.
  rows.start.assign(static_cast<std::size_t>(size) + 2, 0);
  auto* const count = reinterpret_cast<std::uint32_t*>(rows.start.data() + 2);
  for_each_entry([count](Index i, Index j, double /*value*/) {
    count[i] += i != j;
    if constexpr (mirror == Mirror::yes) count[j] += i != j;
  });
  std::int64_t total = 0;
  for (Index i = 0; i < size; ++i) count[i] = static_cast<std::uint32_t>(total += count[i]);
  require_indexable(total + size, "entries");

  rows.column.resize(total);
  rows.value.resize(total);
  rows.diagonal.assign(size, 0.0);
  const auto append = [next = rows.start.data() + 1, column = rows.column.data(), value = rows.value.data()](
                          Index i, Index j, double entry) {
    const Index k = next[i]++;
    column[k] = j;
    value[k] = entry;
  };
  for_each_entry([append, base, diagonal = rows.diagonal.data()](Index i, Index j, double entry) {
    if (i == j) return require_finite(diagonal[i] += entry, i, i, base);
    require_finite(entry, i, j, base);
    append(i, j, entry);
    if constexpr (mirror == Mirror::yes) append(j, i, entry);
  });
  rows.start.pop_back();
  tidy_rows(rows, base);
  return rows;
}

/// The rows of `entries`, which are in range.
OwnedCsr rows_of(Index size, std::span<const Entry> entries, Mirror mirror, int base);

}  // namespace gabp
