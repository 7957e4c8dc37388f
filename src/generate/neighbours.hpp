// Nearest neighbours by a k-d tree that is implicit in the order of an array: each range's middle splits it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "gabp/matrix.hpp"

namespace gabp::generators {

struct Neighbour {
  Index point = -1;
  double squared_distance = std::numeric_limits<double>::infinity();
};

template <std::size_t Dimensions>
class KdTree {
 public:
  using Point = std::array<double, Dimensions>;

  explicit KdTree(const std::vector<Point>& points) {
    nodes_.reserve(points.size());
    for (const Point& point : points) nodes_.push_back({point, static_cast<Index>(nodes_.size())});
    split(nodes_, 0);
  }

  /// For each point in turn, the `count` nearest others, nearest first. There must be that many.
  [[nodiscard]] std::vector<Neighbour> nearest_to_each(std::size_t count) const {
    std::vector<Neighbour> nearest(nodes_.size() * count);
    if (count == 0) return nearest;
    for (const Node& node : nodes_) search(nodes_, 0, node, {&nearest[node.number * count], count});
    return nearest;
  }

 private:
  struct Node {
    Point point;
    Index number;
  };
  static constexpr std::size_t leaf_size = 12;

  static void split(std::span<Node> nodes, std::size_t axis) {
    if (nodes.size() <= leaf_size) return;
    const std::size_t middle = nodes.size() / 2;
    std::nth_element(nodes.begin(), nodes.begin() + middle, nodes.end(),
                     [axis](const Node& a, const Node& b) { return a.point[axis] < b.point[axis]; });
    split(nodes.first(middle), (axis + 1) % Dimensions);
    split(nodes.subspan(middle + 1), (axis + 1) % Dimensions);
  }

  static void consider(const Node& node, const Node& query, std::span<Neighbour> nearest) {
    double squared = 0;
    for (std::size_t axis = 0; axis < Dimensions; ++axis) {
      squared += (node.point[axis] - query.point[axis]) * (node.point[axis] - query.point[axis]);
    }
    if (squared >= nearest.back().squared_distance || node.number == query.number) return;
    std::size_t place = nearest.size() - 1;
    for (; place > 0 && nearest[place - 1].squared_distance > squared; --place)
      nearest[place] = nearest[place - 1];
    nearest[place] = {node.number, squared};
  }

  static void search(std::span<const Node> nodes, std::size_t axis, const Node& query,
                     std::span<Neighbour> nearest) {
    if (nodes.size() <= leaf_size) {
      for (const Node& node : nodes) consider(node, query, nearest);
      return;
    }
    const std::size_t middle = nodes.size() / 2;
    const std::array halves{nodes.first(middle), nodes.subspan(middle + 1)};
    const double offset = query.point[axis] - nodes[middle].point[axis];
    const std::size_t own_half = offset < 0 ? 0 : 1;
    search(halves[own_half], (axis + 1) % Dimensions, query, nearest);
    if (offset * offset >= nearest.back().squared_distance) return;
    consider(nodes[middle], query, nearest);
    search(halves[1 - own_half], (axis + 1) % Dimensions, query, nearest);
  }

  std::vector<Node> nodes_;
};

}  // namespace gabp::generators
