#pragma once

#include <utility>
#include <vector>

#include "contestants/exchange.hpp"
#include "gabp/matrix.hpp"

namespace gabp::bench {

/// The plain form that peers start from. Throws InputError unless `a` is strictly symmetric.
inline CsrSystem system_of(const Matrix& a, std::vector<double> b) {
  if (!a.known_value_entries().empty()) throw InputError("the peers need a strictly symmetric matrix");
  CsrSystem system{.row_start = {0}, .b = std::move(b)};
  system.column.reserve(a.nonzeros());
  system.value.reserve(a.nonzeros());
  const auto add = [&system](Index column, double value) {
    system.column.push_back(column);
    system.value.push_back(value);
  };
  const auto start = a.row_start();
  const auto column = a.columns();
  const auto value = a.values();
  for (Index i = 0; i < a.size(); ++i) {
    Index k = start[i];
    for (; k < start[i + 1] && column[k] < i; ++k) add(column[k], value[k]);
    add(i, a.diagonal()[i]);
    for (; k < start[i + 1]; ++k) add(column[k], value[k]);
    system.row_start.push_back(static_cast<int>(system.column.size()));
  }
  return system;
}

}  // namespace gabp::bench
