#pragma once

#include <algorithm>
#include <numeric>

#include "sparse/csr.hpp"

namespace gabp {

/// A matrix with its diagonal in sorted compressed columns, as the factorisation libraries take it.
template <class I>
struct CompressedColumns {
  /// Takes the upper triangle, or both. Writing row by row sorts the columns.
  CompressedColumns(const Csr& a, bool both_triangles) : start(a.size + 2, 0) {
    const auto for_each_entry = [&](const auto& visit) {
      for (Index i = 0; i < a.size; ++i) {
        visit(i, i, a.diagonal[i]);
        for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
          if (both_triangles || a.column[k] > i) visit(i, a.column[k], a.value[k]);
        }
      }
    };
    for_each_entry([&](Index /*i*/, Index j, double /*number*/) { ++start[j + 2]; });
    std::partial_sum(start.begin(), start.end(), start.begin());
    row.resize(start.back());
    value.resize(start.back());
    for_each_entry([&](Index i, Index j, double number) {
      const I at = start[j + 1]++;
      row[at] = i;
      value[at] = number;
    });
    start.pop_back();
  }

  Vector<I> start;
  Vector<I> row;
  Vector<double> value;
};

}  // namespace gabp
