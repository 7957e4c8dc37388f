#include "kernels/stencil.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "sparse/parallel.hpp"
#include "sparse/prefetch.hpp"

namespace gabp::kernels {
namespace {

/// A slice's columns are numbered in a byte.
constexpr std::size_t most_diagonals = std::numeric_limits<std::uint8_t>::max();

/// Finds the diagonals that the edges of 16 consecutive rows lie on. Each is known by the position that it
/// names in the slice's first row.
class DiagonalFinder {
 public:
  explicit DiagonalFinder(const PlacedRows& rows) : rows_(rows), seen_(rows.a.size + slice_rows + 1, 0) {}

  /// Returns whether a chained slice at `first` is possible and costs less than single rows.
  bool find(Index first, const TaskSpan& task) {
    std::uint8_t* seen = seen_.data() + slice_rows;
    const auto [a, order, position] = rows_;
    const bool repeats = rows_.repeat_from(first);
    earlier.clear();
    later.clear();
    edges = 0;
    seen[first - 1] = seen[first + 1] = 1;
    for (Index lane = 0; lane < (repeats ? 1 : slice_rows); ++lane) {
      const Index i = order[first + lane];
      prefetch_beyond(a.column + a.start[i], 2048);
      edges += std::int64_t{repeats ? slice_rows : 1} * a.degree(i);
      for (Index k = a.start[i], end = a.start[i + 1]; k < end; ++k) {
        const Index diagonal = position[a.column[k]] - lane;
        if (seen[diagonal] != 0) continue;
        seen[diagonal] = 1;
        (diagonal < first ? earlier : later).push_back(diagonal);
      }
    }
    // Padding reads its neighbours too, so all that a diagonal names must be finished when the slice is
    // swept.
    const auto within = [](Index diagonal, Index begin, Index end) {
      return diagonal >= begin && diagonal + slice_rows <= end;
    };
    bool possible = first > task.begin && first + slice_rows < task.end;
    for (const Index d : earlier)
      possible = possible && (within(d, task.begin, first) || within(d, 0, task.stage_begin));
    for (const Index d : later)
      possible = possible && (within(d, first + slice_rows, task.end) || within(d, task.stage_end, a.size));
    earlier.push_back(first - 1);
    later.push_back(first + 1);
    for (const auto* diagonals : {&earlier, &later}) {
      for (const Index d : *diagonals) seen[d] = 0;
    }
    return possible && earlier.size() + later.size() <= most_diagonals && slots() <= cost_as_rows();
  }

  [[nodiscard]] std::int64_t slots() const { return (std::ssize(earlier) + std::ssize(later)) * slice_rows; }
  [[nodiscard]] std::int64_t cost_as_rows() const {
    return 2 * edges + std::int64_t{single_row_overhead} * slice_rows;
  }

  std::vector<Index> earlier;
  std::vector<Index> later;
  std::int64_t edges = 0;

 private:
  PlacedRows rows_;
  Vector<std::uint8_t> seen_;  ///< By diagonal, from −slice_rows.
};

/// Whether to[k] = from[k] + step for all k below `count`.
bool is_shifted(const Index* from, const Index* to, Index count, Index step) {
  Index differences = 0;
#pragma omp simd reduction(| : differences)
  for (Index k = 0; k < count; ++k) differences |= (to[k] - from[k]) ^ step;
  return differences == 0;
}

}  // namespace

bool PlacedRows::repeat_from(Index first) const {
  constexpr Index steps = slice_rows - 1;
  const Index i = order[first];
  const Index degree = a.degree(i);
  if (order[first + steps] != i + steps || !is_shifted(a.start + i, a.start + i + 1, slice_rows, degree))
    return false;
  const Index* column = a.column + a.start[i];
  for (Index k = 0; k < slice_rows * degree; k += 16) prefetch_beyond(column + k, 2048);
  const auto stay_consecutive = [&](Index j) {
    return is_shifted(position.images + j, position.images + j + 1, steps, 1);
  };
  return is_shifted(column, column + degree, steps * degree, 1) &&
         (position.images == nullptr || std::all_of(column, column + degree, stay_consecutive));
}

bool looks_like_stencil(const Csr& a) {
  constexpr Index most_samples = 61;
  const Index slices = a.size / slice_rows;
  if (slices < 8) return false;
  DiagonalFinder finder({a});
  std::int64_t cost = 0;
  std::int64_t edges = 0;
  const Index samples = std::min(most_samples, slices / 4);
  for (Index sample = 0; sample < samples; ++sample) {
    const Index first = part_begin(slices, 2 * sample + 1, 2 * samples) * slice_rows;
    const bool chained = finder.find(first, {0, a.size, 0, a.size});
    cost += chained ? finder.slots() : 2 * finder.cost_as_rows();
    edges += finder.edges;
  }
  return cost <= 2 * edges;  // A gathered edge costs twice as much.
}

Units chain_slices(const PlacedRows& rows, TaskSpan task) {
  const Csr& a = rows.a;
  Units units;
  DiagonalFinder finder(rows);
  for (Index at = task.begin; at < task.end;) {
    if (at % slice_rows == 0 && at + slice_rows <= task.end && finder.find(at, task)) {
      units.add(at, UnitKind::chained, static_cast<Index>(finder.earlier.size()) * slice_rows,
                static_cast<Index>(finder.later.size()) * slice_rows);
      units.diagonals.insert(units.diagonals.end(), finder.earlier.begin(), finder.earlier.end());
      units.diagonals.insert(units.diagonals.end(), finder.later.begin(), finder.later.end());
      at += slice_rows;
      continue;
    }
    const Index i = rows.order[at];
    const auto earlier = static_cast<Index>(std::count_if(a.column + a.start[i], a.column + a.start[i + 1],
                                                          [&](Index j) { return rows.position[j] < at; }));
    units.add(at++, UnitKind::row, earlier, a.degree(i) - earlier);
  }
  return units;
}

}  // namespace gabp::kernels
