#include "kernels/layout.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <span>

#include "kernels/stencil.hpp"
#include "kernels/units.hpp"
#include "sparse/parallel.hpp"
#include "sparse/shape.hpp"

namespace gabp::kernels {
namespace {

struct RowLengths {
  Index row;
  Index lower;
  Index upper;
};

constexpr int length_classes = 32;

/// Exact for short rows, and in steps of a quarter octave for long ones.
int length_class(Index length) {
  if (length < 16) return length;
  const int octave = static_cast<int>(std::bit_width(static_cast<unsigned>(length))) - 5;
  return std::min(16 + 4 * octave + ((length >> (octave + 2)) & 3), length_classes - 1);
}

void sort_by(Index RowLengths::*length, const std::vector<RowLengths>& from, std::vector<RowLengths>& to) {
  std::array<Index, length_classes> place{};
  for (const RowLengths& row : from) ++place[length_class(row.*length)];
  std::exclusive_scan(place.begin(), place.end(), place.begin(), 0);
  to.resize(from.size());
  for (const RowLengths& row : from) to[place[length_class(row.*length)]++] = row;
}

class Slicer {
 public:
  explicit Slicer(Units& units) : units_(units) {}

  /// Adds the independent rows that start at position `first`, and reorders them.
  void add_group(std::vector<RowLengths>& rows, Index first) {
    const auto count = static_cast<Index>(rows.size());
    if (count > slice_rows && !pads_little(rows)) {
      sort_by(&RowLengths::upper, rows, spare_);
      sort_by(&RowLengths::lower, spare_, rows);
    }
    for (Index at = 0; at < count; at += slice_rows) {
      add_rows(std::span(rows).subspan(at, std::min(slice_rows, count - at)), first + at);
    }
  }

 private:
  struct Extent {
    std::int64_t lower = 0;
    std::int64_t upper = 0;
    std::int64_t edges = 0;
  };

  static Extent extent_of(std::span<const RowLengths> rows) {
    Extent extent;
    for (const RowLengths& row : rows) {
      extent.lower = std::max<std::int64_t>(extent.lower, row.lower);
      extent.upper = std::max<std::int64_t>(extent.upper, row.upper);
      extent.edges += row.lower + row.upper;
    }
    return extent;
  }

  static bool pads_little(std::span<const RowLengths> rows) {
    const Extent extent = extent_of(rows);
    return (extent.lower + extent.upper) * std::ssize(rows) * 16 <= extent.edges * 17;
  }

  void add_rows(std::span<const RowLengths> rows, Index first) {
    const Extent extent = extent_of(rows);
    const std::int64_t padded = (extent.lower + extent.upper) * slice_rows;
    if (rows.size() == slice_rows &&
        padded <= extent.edges * 5 / 4 + std::int64_t{single_row_overhead} * slice_rows) {
      units_.add(first, UnitKind::slice, static_cast<Index>(extent.lower * slice_rows),
                 static_cast<Index>(extent.upper * slice_rows));
    } else {
      for (const RowLengths& row : rows) units_.add(first++, UnitKind::row, row.lower, row.upper);
    }
  }

  Units& units_;
  std::vector<RowLengths> spare_;
};

/// Slices one task, and settles the order and position of its rows.
Units slice_task(const Csr& a, RowGroups& groups, std::size_t task, Index* position) {
  Units units;
  Slicer slicer(units);
  std::vector<RowLengths> rows;
  for (Index group = groups.task_start[task]; group < groups.task_start[task + 1]; ++group) {
    const Index first = groups.group_start[group];
    rows.resize(groups.group_start[group + 1] - first);
    for (Index at = first; RowLengths & row : rows) {
      const Index i = groups.order[at++];
      row = {i, groups.earlier[i], a.degree(i) - groups.earlier[i]};
    }
    slicer.add_group(rows, first);
    for (Index at = first; const RowLengths& row : rows) {
      groups.order[at] = row.row;
      position[row.row] = at++;
    }
  }
  return units;
}

/// Calls slice(task) for each task, on the thread that will sweep it.
template <class Slice>
std::vector<Units> slice_tasks(const RowGroups& groups, int threads, const Slice& slice) {
  std::vector<Units> tasks(groups.task_start.size() - 1);
  for_each_part(threads, [&](int thread) {
    for (std::size_t task = thread; task < tasks.size(); task += threads) tasks[task] = slice(task);
  });
  return tasks;
}

/// These two settle the layout's order and position.
std::vector<Units> slice_groups(const Csr& a, Ordering ordering, Layout& layout) {
  RowGroups groups = group_rows(a, ordering, layout.threads);
  const Index halo = layout.backend->halo();
  Vector<Index> position(halo > 0 ? a.size + 1 + halo : a.size);
  std::iota(position.begin() + a.size, position.end(), a.size);
  auto tasks = slice_tasks(groups, layout.threads,
                           [&](std::size_t task) { return slice_task(a, groups, task, position.data()); });
  layout.order = {*layout.backend, std::move(groups.order)};
  layout.position = {*layout.backend, std::move(position)};
  return tasks;
}

std::vector<Units> slice_stencil(const Csr& a, Layout& layout) {
  const int threads = layout.threads;
  RowGroups groups = group_in_order(a, threads);
  Vector<Index> position(groups.order.size());
  for_each_range(static_cast<Index>(position.size()), threads, [&](int /*part*/, Index begin, Index end) {
    for (Index at = begin; at < end; ++at) position[groups.order[at]] = at;
  });
  layout.order = {*layout.backend, std::move(groups.order)};
  layout.position = {*layout.backend, std::move(position)};
  const auto start = [&](std::size_t task) { return groups.group_start[groups.task_start[task]]; };
  return slice_tasks(groups, threads, [&](std::size_t task) {
    const std::size_t first = task - task % threads;
    return chain_slices({a, layout.order.view(), layout.position.view()},
                        {start(task), start(task + 1), start(first), start(first + threads)});
  });
}

/// Files the diagonals of each chained slice under the slots of its columns.
Vector<Index> place_diagonals(const std::vector<Units>& tasks, const Layout& layout) {
  Vector<Index> placed(layout.slots / slice_rows);
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    auto next = tasks[task].diagonals.begin();
    for (Index r = layout.task_start[task]; r < layout.task_start[task + 1]; ++r) {
      const Run& run = layout.runs[r];
      for (Index unit = run.first_unit; run.kind == UnitKind::chained && unit < run.first_unit + run.units;
           ++unit) {
        for (const auto* slot : {&layout.lower[unit], &layout.upper[unit]}) {
          for (Index k = slot[0]; k < slot[1]; k += slice_rows) placed[k / slice_rows] = *next++;
        }
      }
    }
  }
  return placed;
}

/// Turns the slot counts of one triangle into offsets from `first`, and returns the end. A run of slices
/// starts on a cache line, so each run ends with an offset of its own.
std::int64_t place_slots(const std::vector<Units>& tasks, std::vector<Index> Units::*counts,
                         std::int64_t first, Vector<Index>& start) {
  for (const Units& units : tasks) {
    for (const Run& run : units.runs) {
      if (run.sliced()) first = (first + slice_rows - 1) / slice_rows * slice_rows;
      for (Index unit = run.first_unit; unit < run.first_unit + run.units; ++unit) {
        start.push_back(static_cast<Index>(first));
        first += (units.*counts)[unit];
      }
      start.push_back(static_cast<Index>(first));
    }
  }
  if (first > std::numeric_limits<Index>::max() - slice_rows) {
    throw InputError("the matrix has too many nonzeros: with padding they must stay under 2^31");
  }
  return first;
}

std::vector<Index> equal_shares(const Layout& layout) {
  const auto work_before = [&](const Run& run) {
    return std::int64_t{layout.lower[run.first_unit]} + (layout.upper[run.first_unit] - layout.upper[0]) +
           std::int64_t{2} * run.first_row;
  };
  const std::int64_t work = layout.slots + std::int64_t{2} * layout.size;
  std::vector<Index> start;
  for (int share = 0; share < layout.threads; ++share) {
    const auto first = std::ranges::lower_bound(layout.runs, work * share / layout.threads, {}, work_before);
    start.push_back(static_cast<Index>(first - layout.runs.begin()));
  }
  start.push_back(static_cast<Index>(layout.runs.size()));
  return start;
}

}  // namespace

Layout::Layout(const Csr& a, Ordering ordering, Hardware hardware)
    : backend(hardware.backend),
      size(a.size),
      threads(threads_for(a.nonzeros(), hardware.threads)),
      task_start{0},
      all_edges_lower(ordering == Ordering::none) {
  const bool has_serial_tasks = ordering == Ordering::natural || ordering == Ordering::threaded;
  if (has_serial_tasks && !backend->on_host()) ordering = Ordering::levelled;
  const bool chained = ordering == Ordering::threaded && looks_like_stencil(a) &&
                       (threads == 1 || blocks_are_separable(a, threads));
  const std::vector<Units> tasks = chained ? slice_stencil(a, *this) : slice_groups(a, ordering, *this);

  Index next_unit = 0;
  for (const Units& units : tasks) {
    for (const Run& run : units.runs) {
      runs.push_back({run.first_row, next_unit, run.units, run.kind});
      next_unit += run.units + 1;
    }
    task_start.push_back(static_cast<Index>(runs.size()));
  }
  lower.reserve(next_unit);
  upper.reserve(next_unit);
  slots = static_cast<Index>(
      place_slots(tasks, &Units::upper, place_slots(tasks, &Units::lower, 0, lower), upper));
  share_start = equal_shares(*this);
  if (chained) diagonals = place_diagonals(tasks, *this);

  device_lower = {*backend, lower};
  device_upper = {*backend, upper};
  schedule = backend->schedule({size, threads, {lower.data()}, {upper.data()}, nullptr, runs, task_start});
}

}  // namespace gabp::kernels
