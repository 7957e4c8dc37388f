// A Matrix as rows of numbers, to compare with values written out in a test.
#pragma once

#include <vector>

#include "gabp/matrix.hpp"

namespace gabp::test {

using Table = std::vector<std::vector<double>>;

inline Table table_of(const Matrix& a) {
  Table table(a.size(), std::vector<double>(a.size()));
  for (Index i = 0; i < a.size(); ++i) {
    table[i][i] = a.diagonal()[i];
    for (Index k = a.row_start()[i]; k < a.row_start()[i + 1]; ++k) table[i][a.columns()[k]] += a.values()[k];
  }
  for (const Entry& entry : a.known_value_entries()) table[entry.row][entry.column] += entry.value;
  return table;
}

}  // namespace gabp::test
