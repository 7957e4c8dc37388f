#pragma once

#include <utility>
#include <vector>

#include "sparse/csr.hpp"
#include "sparse/parallel.hpp"

namespace gabp {

/// The matrix whose rows for each of `parts` ranges of [0, size) are rows(begin, end), made side by side.
template <class MakeRows>
OwnedCsr build_by_rows(Index size, int parts, const MakeRows& rows) {
  std::vector<OwnedCsr> pieces(parts);
  for_each_range(size, parts, [&](int part, Index begin, Index end) { pieces[part] = rows(begin, end); });
  OwnedCsr whole = std::move(pieces[0]);
  for (int part = 1; part < parts; ++part) {
    const OwnedCsr& piece = pieces[part];
    const Index offset = whole.start.back();
    for (std::size_t i = 1; i < piece.start.size(); ++i) whole.start.push_back(offset + piece.start[i]);
    whole.column.insert(whole.column.end(), piece.column.begin(), piece.column.end());
    whole.value.insert(whole.value.end(), piece.value.begin(), piece.value.end());
    whole.diagonal.insert(whole.diagonal.end(), piece.diagonal.begin(), piece.diagonal.end());
  }
  return whole;
}

}  // namespace gabp
