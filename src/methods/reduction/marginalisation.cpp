#include "methods/reduction/marginalisation.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "sparse/prefetch.hpp"

namespace gabp {
namespace {

using Removal = Marginalisation::Removal;
constexpr int most_neighbours = Marginalisation::most_neighbours;

/// The matrix's own rows are never changed. A removed variable is only flagged, and the edges that its
/// removal makes go on its neighbours' lists, where they may repeat an edge. So a removal touches no other
/// row.
class ShrinkingGraph {
 public:
  ShrinkingGraph(const Csr& a, int most_stages, Vector<Removal>& removals)
      : a_(a),
        removals_(removals),
        nodes_(a.size),
        gone_(a.size, 0),
        stages_left_(most_stages > 0 ? a.size : 0, most_stages) {
    for (Index i = 0; i < a.size; ++i) nodes_[i] = {a.diagonal[i], a.degree(i), none};
    removals_.reserve(a.size);
    fills_.reserve(std::size_t{3} * a.size);
  }

  /// Removes variables with at most `limit` neighbours: in order, and at once when a removal frees an earlier
  /// one.
  void sweep(int limit) {
    for (Index i = 0; i < a_.size; ++i) {
      prefetch_neighbours(i + 12, limit);
      if (!is_candidate(i, limit)) continue;
      remove(i, limit, i);
      while (!freed_.empty()) {
        const Index next = freed_.back();
        freed_.pop_back();
        if (is_candidate(next, limit)) remove(next, limit, i);
      }
    }
  }

  OwnedCsr core(Vector<Index>& variables) && {
    OwnedCsr core;
    for (auto* vector : {&variables, &core.start}) vector->reserve(a_.size - removals_.size() + 1);
    core.diagonal.reserve(a_.size - removals_.size());
    for (Index i = 0; i < a_.size; ++i) {
      if (gone_[i] != 0) continue;
      variables.push_back(i);
      core.start.push_back(core.start.back() + nodes_[i].edges + 1);  // copy_rows writes one beyond.
      core.diagonal.push_back(nodes_[i].precision);
    }
    nodes_ = Vector<Node>();  // This is the peak of the set-up's memory.
    Vector<Index> number(a_.size, none);
    for (Index row = 0; row < std::ssize(variables); ++row) number[variables[row]] = row;
    core.column.resize(core.start.back());
    core.value.resize(core.start.back());
    // The fills go to the end of each row's room. They come in pairs, each naming the other's row.
    Vector<Index> first_fill(core.start.begin() + 1, core.start.end());
    for (std::size_t f = 0; f < fills_.size(); f += 2) {
      const std::array<Index, 2> ends{number[fills_[f].neighbour], number[fills_[f + 1].neighbour]};
      if ((ends[0] | ends[1]) == none) continue;
      for (const int side : {0, 1}) {
        const Index at = --first_fill[ends[side]];
        core.column[at] = ends[1 - side];
        core.value[at] = fills_[f].value;
      }
    }
    copy_rows(variables, number, first_fill, core);
    return core;
  }

 private:
  static constexpr Index none = -1;
  /// So many of a variable's edges may be repeats for it still to be examined.
  static constexpr int most_repeats = 3;
  /// Longer rows are examined only in their turn, as each examination reads the whole row.
  static constexpr Index longest_revisited_row = 32;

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
      const Index last_fill = core.start[row + 1];
      for (Index k = first_fill[row] < last_fill ? begin : end; k < end; ++k) slot[column[k]] = k;
      for (Index k = first_fill[row]; k < last_fill; ++k) {
        const Index j = column[k];
        if (slot[j] >= begin) {
          value[slot[j]] += value[k];
        } else {
          column[slot[j] = end++] = j;
          value[slot[j]] = value[k];
        }
      }
      core.start[row + 1] = end;
    }
    core.column.resize(end);
    core.value.resize(end);
  }

  [[nodiscard]] bool is_candidate(Index i, int limit) const {
    const Node& node = nodes_[i];
    return gone_[i] == 0 && (stages_left_.empty() || stages_left_[i] > 0) &&
           node.edges <= limit + (node.first_fill != none && limit == most_neighbours ? most_repeats : 0);
  }

  /// Also drops the listed edges whose other end has gone.
  template <class Visit>
  void for_each_edge(Index i, const Visit& visit) {
    for (Index k = a_.start[i]; k < a_.start[i + 1]; ++k) {
      if (gone_[a_.column[k]] == 0) visit(a_.column[k], a_.value[k]);
    }
    for (Index* link = &nodes_[i].first_fill; *link != none;) {
      Fill& fill = fills_[*link];
      if (gone_[fill.neighbour] != 0) {
        *link = fill.next;
      } else {
        visit(fill.neighbour, fill.value);
        link = &fill.next;
      }
    }
  }

  void add_fill(Index from, Index to, double value) {
    Node& node = nodes_[from];
    fills_.push_back({value, to, std::exchange(node.first_fill, static_cast<Index>(fills_.size()))});
    ++node.edges;
  }

  void remove(Index v, int limit, Index swept) {
    std::array<Edge, most_neighbours + most_repeats + 1>
        edges;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    int count = 0;
    for_each_edge(v, [&](Index j, double value) {
      edges[count] = {j, 0, 0};
      int at = 0;
      while (edges[at].neighbour != j) ++at;
      ++edges[at].copies;
      edges[at].value += value;
      count += at == count ? 1 : 0;
    });
    const double precision = nodes_[v].precision;
    if (count > limit || !(precision > 1e-13 * a_.diagonal[v]) ||
        fills_.size() > std::numeric_limits<Index>::max() - 6U)
      return;

    gone_[v] = 1;
    Removal removal{v, {v, v, v}, 1 / precision, {0, 0, 0}};
    for (int p = 0; p < count; ++p) {
      const Edge& edge = edges[p];
      const double gain = -edge.value * removal.inverse_precision;
      removal.neighbour[p] = edge.neighbour;
      removal.gain[p] = gain;
      nodes_[edge.neighbour].precision += gain * edge.value;
      nodes_[edge.neighbour].edges -= edge.copies;
      for (int q = 0; q < p; ++q) {
        add_fill(edge.neighbour, edges[q].neighbour, gain * edges[q].value);
        add_fill(edges[q].neighbour, edge.neighbour, gain * edges[q].value);
      }
    }
    removals_.push_back(removal);
    for (int p = 0; p < count; ++p) {
      const Index j = edges[p].neighbour;
      if (!stages_left_.empty()) stages_left_[j] = std::min(stages_left_[j], stages_left_[v] - 1);
      if (j < swept && is_candidate(j, limit) && a_.degree(j) <= longest_revisited_row) freed_.push_back(j);
    }
  }

  Csr a_;
  Vector<Removal>& removals_;
  Vector<Node> nodes_;
  Vector<std::uint8_t> gone_;
  Vector<int> stages_left_;  ///< Empty if there is no limit.
  Vector<Fill> fills_;
  Vector<Index> freed_;
};

}  // namespace

Marginalisation::Marginalisation(const Csr& a, int neighbours, int most_stages) : size_(a.size) {
  ShrinkingGraph graph(a, most_stages, removals_);
  // Chains first: three neighbours cost more edges, and many such variables end up with fewer.
  for (int limit = 2; limit <= neighbours; ++limit) graph.sweep(limit);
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
