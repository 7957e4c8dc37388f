#include "kernels/ordering.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <numeric>

#include "kernels/rows.hpp"
#include "sparse/parallel.hpp"
#include "sparse/shape.hpp"

namespace gabp::kernels {
namespace {

/// A group's rows are sorted by length, so larger groups pad less, and smaller ones stay nearer in memory.
constexpr Index largest_group = 2048;
constexpr Index unlimited = std::numeric_limits<Index>::max();
/// Fewer entries than this a thread do not repay a barrier.
constexpr Index entries_per_barrier = 2000;

/// The rows 0 to n − 1, as a list that takes no memory.
struct AllRows {
  Index count;
  [[nodiscard]] std::size_t size() const { return count; }
  Index operator[](std::size_t at) const { return static_cast<Index>(at); }
};

/// Puts each row in the first level that has room and follows those of its neighbours placed so far.
/// `level` is 0 for rows not yet placed and at most `base` for those of earlier stages.
/// Returns the sizes of the levels base + 1 and up.
template <class RowRange>
std::vector<Index> assign_levels(const Csr& a, const RowRange& rows, Index base, Index room, Index* level,
                                 Index* earlier) {
  std::vector<Index> size{0};
  std::vector<Index> next_open{0};  // Disjoint sets that skip the full levels.
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const Index i = rows[at];
    Index after = base;
    Index placed = 0;
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      const Index neighbour = level[a.column[k]];
      after = std::max(after, neighbour);
      placed += neighbour != 0 ? 1 : 0;
    }
    Index open = after - base;
    while (next_open[open] != open) open = next_open[open] = next_open[next_open[open]];
    if (open + 1 == std::ssize(size)) {
      size.push_back(0);
      next_open.push_back(open + 1);
    }
    if (++size[open] == room) next_open[open] = open + 1;
    level[i] = base + open + 1;
    earlier[i] = placed;
  }
  size.pop_back();
  return size;
}

/// Writes `rows` level by level, each level in its given order.
template <class RowRange>
void sort_by_level(const RowRange& rows, const Index* level, Index base, std::vector<Index> size,
                   Index* out) {
  std::exclusive_scan(size.begin(), size.end(), size.begin(), 0);
  for (std::size_t at = 0; at < rows.size(); ++at) out[size[level[rows[at]] - base - 1]++] = rows[at];
}

/// Adds the next `rows` rows of the order, which hold no two neighbours, to the open task.
void add_groups(RowGroups& groups, Index rows) {
  for (; rows > 0; rows -= largest_group) {
    groups.group_start.push_back(groups.group_start.back() + std::min(rows, largest_group));
  }
}

void close_task(RowGroups& groups) {
  groups.task_start.push_back(static_cast<Index>(groups.group_start.size() - 1));
}

/// Adds a stage that shares one level among the threads in whole slices.
void add_shared_stage(RowGroups& groups, Index rows, int threads) {
  const Index slices = rows / slice_rows;
  for (int task = 0; task < threads; ++task) {
    const Index end = task + 1 < threads ? part_begin(slices, task + 1, threads) * slice_rows : rows;
    add_groups(groups, end - part_begin(slices, task, threads) * slice_rows);
    close_task(groups);
  }
}

/// Ends a stage whose work, if it has any, all went to its first task.
void close_serial_stage(RowGroups& groups, int threads) {
  if (groups.task_start.back() + 1 == std::ssize(groups.group_start)) return;
  for (int task = 0; task < threads; ++task) close_task(groups);
}

/// The rows that a level may hold when one thread sweeps it. On a mesh, a level is a front that advances
/// through memory at as many places as it has rows.
Index room_for(const Csr& a) {
  const Index step = std::max(1, a.size / 101);
  Index longest = 0;
  for (Index i = 0; i < a.size; i += step) longest = std::max(longest, a.degree(i));
  const bool even = std::int64_t{longest} * a.size * 4 <= std::int64_t{a.entries()} * 5;
  return even ? 256 : largest_group;
}

/// Every tree from its leaves inwards, and then the other rows by the neighbours that they have left.
Vector<Index> rows_from_leaves(const Csr& a) {
  constexpr std::uint8_t longest = 8;  // Longer rows stay in order, and count as no tree's.
  constexpr Index ahead = 16;
  Vector<std::uint8_t> left(a.size);
  Vector<Index> rows(a.size + 1);
  Index placed = 0;
  for (Index i = 0; i < a.size; ++i) {
    left[i] = static_cast<std::uint8_t>(std::min<Index>(a.degree(i), longest));
    rows[placed] = i;
    placed += left[i] <= 1 ? 1 : 0;
  }
  for (Index at = 0; at < placed; ++at) {
    __builtin_prefetch(a.start + rows[std::min(at + 2 * ahead, placed - 1)]);
    __builtin_prefetch(a.column + a.start[rows[std::min(at + ahead, placed - 1)]]);
    for (Index k = a.start[rows[at]], end = a.start[rows[at] + 1]; k < end; ++k) {
      std::uint8_t& count = left[rows[placed] = a.column[k]];
      placed += count == 2 ? 1 : 0;
      count = static_cast<std::uint8_t>(count - (count >= 2 && count < longest ? 1 : 0));
    }
  }
  std::array<Index, longest + 1> place{};
  for (const std::uint8_t count : left) ++place[count];
  std::exclusive_scan(place.begin(), place.end(), place.begin(), 0);
  for (Index i = 0; i < a.size; ++i) rows[left[i] <= 1 ? a.size : place[left[i]]++] = i;
  rows.pop_back();
  return rows;
}

template <class RowRange>
void group_by_level(const Csr& a, const RowRange& rows, int threads, bool share_all, RowGroups& groups) {
  Vector<Index> level(a.size, 0);
  const auto sizes = assign_levels(a, rows, 0, threads > 1 || share_all ? unlimited : room_for(a),
                                   level.data(), groups.earlier.data());
  sort_by_level(rows, level.data(), 0, sizes, groups.order.data());
  for (const Index size : sizes) {
    if (share_all ||
        (threads > 1 && size * a.nonzeros() >= std::int64_t{entries_per_barrier} * threads * a.size)) {
      close_serial_stage(groups, threads);
      add_shared_stage(groups, size, threads);
    } else {
      add_groups(groups, size);
    }
  }
  close_serial_stage(groups, threads);
}

/// One stage: each thread takes the rows of its block of `rows` that have no neighbour waiting in an earlier
/// block. Returns the others, the separators.
template <class RowRange>
Vector<Index> add_block_stage(const Csr& a, const RowRange& rows, int parts, int threads, Index& base,
                              Vector<Index>& level, RowGroups& groups) {
  const auto count = static_cast<Index>(rows.size());
  std::vector<Vector<Index>> interior(parts);
  std::vector<Vector<Index>> separator(parts);
  for_each_range(count, parts, [&](int part, Index begin, Index end) {
    Vector<Index> inside;
    inside.reserve(end - begin);
    for (Index at = begin; at < end; ++at) {
      const Index i = rows[at];
      const auto waits = [&, first = rows[begin]](Index j) { return j < first && level[j] == 0; };
      const bool crosses = part > 0 && std::any_of(a.column + a.start[i], a.column + a.start[i + 1], waits);
      (crosses ? separator[part] : inside).push_back(i);
    }
    interior[part] = std::move(inside);
  });
  std::vector<Index> first(parts + 1, groups.group_start.back());
  for (int part = 0; part < parts; ++part)
    first[part + 1] = first[part] + static_cast<Index>(interior[part].size());
  std::vector<std::vector<Index>> sizes(threads);
  for_each_part(parts, [&](int part) {
    if (groups.earlier.empty()) {
      std::ranges::copy(interior[part], groups.order.begin() + first[part]);
      for (const Index i : interior[part]) level[i] = 1;
      sizes[part] = {first[part + 1] - first[part]};
      return;
    }
    sizes[part] = assign_levels(a, interior[part], base, room_for(a), level.data(), groups.earlier.data());
    sort_by_level(interior[part], level.data(), base, sizes[part], groups.order.data() + first[part]);
  });
  Index deepest = 0;
  for (const auto& levels : sizes) {
    for (const Index size : levels) add_groups(groups, size);
    close_task(groups);
    deepest = std::max(deepest, static_cast<Index>(levels.size()));
  }
  base += deepest;
  Vector<Index> rest;
  for (const auto& some : separator) rest.insert(rest.end(), some.begin(), some.end());
  return rest;
}

void group_by_block(const Csr& a, int threads, RowGroups& groups) {
  Vector<Index> level(a.size, 0);
  Index base = 0;
  auto rest = add_block_stage(a, AllRows{a.size}, threads, threads, base, level, groups);
  while (!rest.empty()) {
    const int parts = threads_for(std::ssize(rest) * a.nonzeros() / a.size, threads);
    rest = add_block_stage(a, rest, parts, threads, base, level, groups);
  }
}

void group_by_colour(const Csr& a, int threads, RowGroups& groups) {
  Vector<Index> colour(a.size, 0);
  std::vector<Index> sizes;
  std::vector<Index> taken_beside(2, -1);  // By colour, from 1: the last row that had it as a neighbour.
  for (Index i = 0; i < a.size; ++i) {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) taken_beside[colour[a.column[k]]] = i;
    Index open = 1;
    while (taken_beside[open] == i) ++open;
    if (open > std::ssize(sizes)) {
      sizes.push_back(0);
      taken_beside.push_back(-1);
    }
    ++sizes[open - 1];
    colour[i] = open;
  }
  for (Index i = 0; i < a.size; ++i) {
    groups.earlier[i] = static_cast<Index>(std::count_if(a.column + a.start[i], a.column + a.start[i + 1],
                                                         [&](Index j) { return colour[j] < colour[i]; }));
  }
  sort_by_level(AllRows{a.size}, colour.data(), 0, sizes, groups.order.data());
  for (const Index size : sizes) add_shared_stage(groups, size, threads);
}

}  // namespace

RowGroups group_in_order(const Csr& a, int threads) {
  RowGroups groups;
  if (threads > 1) {
    groups.order.resize(a.size);
    group_by_block(a, threads, groups);
  } else {
    add_shared_stage(groups, a.size, 1);
  }
  return groups;
}

RowGroups group_rows(const Csr& a, Ordering ordering, int threads) {
  RowGroups groups{.order = Vector<Index>(a.size), .earlier = Vector<Index>(a.size)};
  if (ordering == Ordering::none) {
    std::iota(groups.order.begin(), groups.order.end(), 0);
    for (Index i = 0; i < a.size; ++i) groups.earlier[i] = a.degree(i);
    add_shared_stage(groups, a.size, threads);
  } else if (ordering == Ordering::coloured) {
    group_by_colour(a, threads, groups);
  } else if (ordering == Ordering::threaded && threads > 1 && blocks_are_separable(a, threads)) {
    group_by_block(a, threads, groups);
  } else if (ordering == Ordering::leaves_first) {
    group_by_level(a, rows_from_leaves(a), threads, false, groups);
  } else {
    group_by_level(a, AllRows{a.size}, threads, ordering == Ordering::levelled, groups);
  }
  return groups;
}

}  // namespace gabp::kernels
