// Checks of a caller's arrays that matrices of every shape share.
#pragma once

#include <fmt/core.h>

#include "sparse/assembly.hpp"

namespace gabp {

inline bool is_inside(std::int64_t index, Index size, int base) {
  return static_cast<std::uint64_t>(index) - base < static_cast<std::uint64_t>(size);
}

/// Checks everything but the entries, and returns the number of rows.
template <class I, class Scalar>
Index checked_size(const CsrView<I, Scalar>& a) {
  if (a.base != 0 && a.base != 1) throw InputError(fmt::format("the index base is {}; use 0 or 1", a.base));
  if (!(a.symmetry_tolerance >= 0)) throw InputError("the symmetry tolerance must not be negative");
  if (a.row_start.empty()) throw InputError("the row starts are empty; give one more than there are rows");
  require_indexable(std::ssize(a.row_start) - 1, "rows");
  const auto size = static_cast<Index>(a.row_start.size() - 1);
  if (a.row_start[0] != a.base) {
    throw InputError(fmt::format("the first row starts at {}; it must start at {}", a.row_start[0], a.base));
  }
  for (Index i = 0; i < size; ++i) {
    if (a.row_start[i + 1] < a.row_start[i]) {
      throw InputError(fmt::format("row {} ends before it starts; row starts must not decrease", i + a.base));
    }
  }
  const std::int64_t entries = a.row_start[size] - a.base;
  require_indexable(entries, "entries");
  if (entries > std::ssize(a.column) || entries > std::ssize(a.value)) {
    throw InputError(fmt::format("the row starts promise {} entries, but there are {} columns and {} values",
                                 entries, a.column.size(), a.value.size()));
  }
  return size;
}

}  // namespace gabp
