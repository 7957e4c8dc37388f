#include "methods/reduction/marginalisation.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "sparse/parallel.hpp"
#include "sparse/prefetch.hpp"
#include "sparse/shape.hpp"

namespace gabp {
namespace {

using Removal = Marginalisation::Removal;
constexpr int most_neighbours = Marginalisation::most_neighbours;

/// The matrix's own rows are never changed. A removed variable is only flagged, and the edges that its
/// removal makes go on its neighbours' lists, where they may repeat an edge. So a removal touches no other
/// row.
class ShrinkingGraph {
 public:
  ShrinkingGraph(const Csr& a, int most_stages, int threads, Vector<Removal>& removals)
      : a_(a),
        removals_(removals),
        nodes_(a.size),
        gone_(a.size, 0),
        stages_left_(most_stages > 0 ? a.size : 0, most_stages),
        blocks_(threads) {
    removals_.resize(a.size);
    const auto room = static_cast<Index>(std::min<std::int64_t>(std::int64_t{fills_per_variable} * a.size,
                                                                std::numeric_limits<Index>::max() / 2));
    fills_.resize(std::size_t{threads > 1 ? 2U : 1U} * room);
    for_each_range(a.size, threads, [&](int part, Index begin, Index end) {
      blocks_[part] = {begin, end, begin, part_begin(room, part, threads),
                       part_begin(room, part + 1, threads)};
      for (Index i = begin; i < end; ++i) nodes_[i] = {a.diagonal[i], a.degree(i), none};
    });
  }

  /// Each thread removes what lies inside its block of rows, and then one removes what lies between.
  void shrink(int neighbours) {
    const auto sweeps = [&](Block& block) {
      // Chains first: three neighbours cost more edges, and many such variables end up with fewer.
      for (int limit = 2; limit <= neighbours; ++limit) sweep(block, limit);
    };
    for_each_part(static_cast<int>(blocks_.size()), [&](int part) { sweeps(blocks_[part]); });
    Index removed = blocks_[0].next_removal;
    for (const Block& block : std::span(blocks_).subspan(1)) {
      for (Index k = block.begin; k < block.next_removal; ++k) removals_[removed++] = removals_[k];
    }
    if (blocks_.size() > 1) {
      const Index used = blocks_.back().fill_end;  // A band still has all its removals ahead.
      blocks_.push_back({0, a_.size, removed, used, 2 * used});
      sweeps(blocks_.back());
    }
    removals_.resize(blocks_.back().next_removal);
  }

  OwnedCsr core(Vector<Index>& variables) && {
    OwnedCsr core;
    Vector<Index> first_fill;
    std::size_t entries = 1;  // copy_rows writes one beyond.
    for (auto* vector : {&variables, &first_fill, &core.start})
      vector->reserve(a_.size - removals_.size() + 1);
    core.diagonal.reserve(a_.size - removals_.size());
    for (Index i = 0; i < a_.size; ++i) {
      if (gone_[i] != 0) continue;
      variables.push_back(i);
      first_fill.push_back(nodes_[i].first_fill);
      entries += nodes_[i].edges;
      core.diagonal.push_back(nodes_[i].precision);
    }
    nodes_ = Vector<Node>();  // This is the peak of the set-up's memory.
    Vector<Index> number(a_.size, none);
    for (Index row = 0; row < std::ssize(variables); ++row) number[variables[row]] = row;
    core.column.resize(entries);
    core.value.resize(entries);
    copy_rows(variables, number, first_fill, core);
    return core;
  }

 private:
  static constexpr Index none = -1;
  /// So many of a variable's edges may be repeats for it still to be examined.
  static constexpr int most_repeats = 3;
  /// Longer rows are examined only in their turn, as each examination reads the whole row.
  static constexpr Index longest_revisited_row = 32;

  /// Room for them. If it runs out, only leaves are removed from then on.
  static constexpr int fills_per_variable = 4;

  /// Some rows, and the places where their removals go.
  struct alignas(64) Block {
    Index begin = 0;
    Index end = 0;
    Index next_removal = 0;
    Index next_fill = 0;
    Index fill_end = 0;
    Index spare_fill = none;  ///< A list of those that no variable needs any more.
    Vector<Index> freed;
  };
  struct Node {
    double precision;
    Index edges;  ///< To variables still present, repeats included.
    Index first_fill;
  };
  struct Fill {
    double value;
    Index neighbour;
    Index next;
  };
  struct Edge {
    Index neighbour;
    Index copies;
    double value;
  };

  /// Removes variables with at most `limit` neighbours: in order, and at once when a removal frees an earlier
  /// one.
  void sweep(Block& block, int limit) {
    for (Index i = block.begin; i < block.end; ++i) {
      prefetch_neighbours(i + 12, limit);
      if (!is_candidate(i, limit)) continue;
      remove(block, i, limit, i);
      while (!block.freed.empty()) {
        const Index next = block.freed.back();
        block.freed.pop_back();
        if (is_candidate(next, limit)) remove(block, next, limit, i);
      }
    }
  }

  [[nodiscard]] bool leaves(const Block& block, Index i) const {
    return a_.degree(i) > 0 &&
           (a_.column[a_.start[i]] < block.begin || a_.column[a_.start[i + 1] - 1] >= block.end);
  }

  [[gnu::always_inline]] void prefetch_neighbours(Index i, int limit) const {
    if (i >= a_.size || a_.entries() < limit) return;
    const Index* column = a_.column + std::min(a_.start[i], a_.entries() - limit);
    for (int k = 0; k < limit; ++k) __builtin_prefetch(&nodes_[column[k]]);
  }

  /// Packs the rows: each has its own edges that remain, and then those fills that repeat no edge.
  void copy_rows(const Vector<Index>& variables, const Vector<Index>& numbers,
                 const Vector<Index>& first_fill, OwnedCsr& core) const {
    const Csr a = a_;
    const Index* number = numbers.data();
    const Index last_entry = a.entries() - 1;
    Vector<Index> slots(variables.size(), none);
    Index* slot = slots.data();
    Index* column = core.column.data();
    double* value = core.value.data();
    Index end = 0;
    for (std::size_t row = 0; row < variables.size(); ++row) {
      const Index begin = end;
      const Index i = variables[row];
      prefetch_later_rows(a, i);
      for (Index k = a.start[i], last = a.start[i + 1]; k < last; ++k) {
        __builtin_prefetch(number + a.column[std::min(k, last_entry - 32) + 32]);
        const Index j = number[a.column[k]];
        column[end] = j;
        value[end] = a.value[k];
        end += j != none ? 1 : 0;
      }
      if (const Index later = first_fill[std::min(row + 16, variables.size() - 1)]; later != none)
        __builtin_prefetch(&fills_[later]);
      for (Index k = first_fill[row] != none ? begin : end; k < end; ++k) slot[column[k]] = k;
      for (Index f = first_fill[row]; f != none; f = fills_[f].next) {
        const Index j = number[fills_[f].neighbour];
        if (j == none) continue;
        if (slot[j] >= begin) {
          value[slot[j]] += fills_[f].value;
        } else {
          column[slot[j] = end++] = j;
          value[slot[j]] = fills_[f].value;
        }
      }
      core.start.push_back(end);
    }
    core.column.resize(end);
    core.value.resize(end);
  }

  [[nodiscard]] bool is_candidate(Index i, int limit) const {
    const Node& node = nodes_[i];
    return gone_[i] == 0 && (stages_left_.empty() || stages_left_[i] > 0) &&
           node.edges <= limit + (node.first_fill != none && limit == most_neighbours ? most_repeats : 0);
  }

  /// Also drops the listed edges whose other end has gone. Returns the link that ends the list.
  template <class Visit>
  Index* for_each_edge(Block& block, Index i, const Visit& visit) {
    for (Index k = a_.start[i]; k < a_.start[i + 1]; ++k) {
      if (gone_[a_.column[k]] == 0) visit(a_.column[k], a_.value[k]);
    }
    Index* link = &nodes_[i].first_fill;
    while (*link != none) {
      Fill& fill = fills_[*link];
      if (gone_[fill.neighbour] != 0) {
        *link = std::exchange(fill.next, std::exchange(block.spare_fill, *link));
      } else {
        visit(fill.neighbour, fill.value);
        link = &fill.next;
      }
    }
    return link;
  }

  void add_fill(Block& block, Index from, Index to, double value) {
    Node& node = nodes_[from];
    const Index place = block.spare_fill != none
                            ? std::exchange(block.spare_fill, fills_[block.spare_fill].next)
                            : block.next_fill++;
    fills_[place] = {value, to, std::exchange(node.first_fill, place)};
    ++node.edges;
  }

  void remove(Block& block, Index v, int limit, Index swept) {
    if (leaves(block, v)) return;
    std::array<Edge, most_neighbours + most_repeats + 1>
        edges;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    int count = 0;
    Index* const list_end = for_each_edge(block, v, [&](Index j, double value) {
      edges[count] = {j, 0, 0};
      int at = 0;
      while (edges[at].neighbour != j) ++at;
      ++edges[at].copies;
      edges[at].value += value;
      count += at == count ? 1 : 0;
    });
    const double precision = nodes_[v].precision;
    if (count > limit || Marginalisation::has_vanished(precision, a_.diagonal[v]) ||
        count * (count - 1) > block.fill_end - block.next_fill)
      return;

    gone_[v] = 1;
    *list_end = block.spare_fill;
    block.spare_fill = nodes_[v].first_fill;
    Removal removal{v, {v, v, v}, 1 / precision, {0, 0, 0}};
    for (int p = 0; p < count; ++p) {
      const Edge& edge = edges[p];
      const double gain = -edge.value * removal.inverse_precision;
      removal.neighbour[p] = edge.neighbour;
      removal.gain[p] = gain;
      nodes_[edge.neighbour].precision += gain * edge.value;
      nodes_[edge.neighbour].edges -= edge.copies;
      for (int q = 0; q < p; ++q) {
        add_fill(block, edge.neighbour, edges[q].neighbour, gain * edges[q].value);
        add_fill(block, edges[q].neighbour, edge.neighbour, gain * edges[q].value);
      }
    }
    removals_[block.next_removal++] = removal;
    for (int p = 0; p < count; ++p) {
      const Index j = edges[p].neighbour;
      if (!stages_left_.empty()) stages_left_[j] = std::min(stages_left_[j], stages_left_[v] - 1);
      if (j < swept && is_candidate(j, limit) && a_.degree(j) <= longest_revisited_row)
        block.freed.push_back(j);
    }
  }

  Csr a_;
  Vector<Removal>& removals_;
  Vector<Node> nodes_;
  Vector<std::uint8_t> gone_;
  Vector<int> stages_left_;  ///< Empty if there is no limit.
  Vector<Fill> fills_;
  std::vector<Block> blocks_;  ///< One a thread, and after several one for the whole matrix.
};

}  // namespace

Marginalisation::Marginalisation(const Csr& a, int neighbours, int most_stages, int threads) : size_(a.size) {
  threads = threads_for(a.nonzeros() / 4, threads);
  ShrinkingGraph graph(a, most_stages, threads > 1 && blocks_are_separable(a, threads) ? threads : 1,
                       removals_);
  graph.shrink(neighbours);
  core_ = std::move(graph).core(core_variables_);
}

void Marginalisation::send(double* b, double* core_b) const {
  for (const Removal& removal : removals_) {
    const double information = b[removal.variable];
    for (int p = 0; p < most_neighbours; ++p) b[removal.neighbour[p]] += removal.gain[p] * information;
  }
  for (const Index i : core_variables_) *core_b++ = b[i];
}

void Marginalisation::substitute(const double* sent, const double* core_x, double* x) const {
  for (const Index i : core_variables_) x[i] = *core_x++;
  for (std::size_t left = removals_.size(); left > 0; --left) {
    const Removal& removal = removals_[left - 1];
    double mean = x[removal.variable] = sent[removal.variable] * removal.inverse_precision;
    for (int p = 0; p < most_neighbours; ++p) mean += removal.gain[p] * x[removal.neighbour[p]];
    x[removal.variable] = mean;
  }
}

}  // namespace gabp
