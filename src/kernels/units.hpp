// What one task of a layout is cut into, before its slots are placed.
#pragma once

#include <vector>

#include "kernels/rows.hpp"

namespace gabp::kernels {

/// What a single row costs beyond its edges, counted in edges.
inline constexpr Index single_row_overhead = 8;

struct Units {
  std::vector<Index> lower;  ///< The slot count of each unit.
  std::vector<Index> upper;
  std::vector<Run> runs;         ///< Numbered from the first of these units.
  std::vector<Index> diagonals;  ///< The first row that each column of each chained slice names.

  void add(Index first_row, UnitKind kind, Index lower_slots, Index upper_slots) {
    constexpr Index longest_run = 128;  // Bounds the span over which a kernel sums in its own precision.
    if (runs.empty() || runs.back().kind != kind || runs.back().units == longest_run)
      runs.push_back({first_row, static_cast<Index>(lower.size()), 0, kind});
    ++runs.back().units;
    lower.push_back(lower_slots);
    upper.push_back(upper_slots);
  }
};

}  // namespace gabp::kernels
