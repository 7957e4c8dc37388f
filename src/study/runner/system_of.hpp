#pragma once

#include <utility>
#include <vector>

#include "gabp/matrix.hpp"
#include "study/runner/exchange.hpp"

namespace gabp::study {

/// Throws InputError if `a` has known-value entries.
inline void require_fit_for_peers(const Matrix& a) {
  if (!a.known_value_entries().empty()) throw InputError("the peers need a strictly symmetric matrix");
}

/// The plain form that solvers start from. A row's known-value entries come last.
inline CsrSystem system_of(const Matrix& a, std::vector<double> b) {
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
  auto known = a.known_value_entries();
  for (Index i = 0; i < a.size(); ++i) {
    Index k = start[i];
    for (; k < start[i + 1] && column[k] < i; ++k) add(column[k], value[k]);
    add(i, a.diagonal()[i]);
    for (; k < start[i + 1]; ++k) add(column[k], value[k]);
    for (; !known.empty() && known[0].row == i; known = known.subspan(1))
      add(known[0].column, known[0].value);
    system.row_start.push_back(static_cast<int>(system.column.size()));
  }
  return system;
}

}  // namespace gabp::study
