// Linear finite elements on the Delaunay triangulation of a jittered grid, found by Lawson's edge flips.
#include <array>
#include <utility>
#include <vector>

#include "generate/families.hpp"
#include "generate/network.hpp"

namespace gabp::generators {
namespace {

constexpr Index none = -1;

struct Point {
  double x;
  double y;
};

/// Triangle t has the half-edges 3t, 3t + 1 and 3t + 2, anticlockwise.
class Triangulation {
 public:
  /// `points` is a side × side grid by rows, each point less than half a cell from its place.
  Triangulation(std::vector<Point> points, Index side) : points_(std::move(points)) {
    std::vector<Index> tops_below(side - 1, none);
    for (Index row = 0; row + 1 < side; ++row) {
      Index right_before = none;
      for (Index column = 0; column + 1 < side; ++column) {
        const Index corner = row * side + column;
        const auto [bottom, right, top, left] =
            add_cell({corner, corner + 1, corner + side + 1, corner + side});
        join(bottom, std::exchange(tops_below[column], top));
        join(left, std::exchange(right_before, right));
      }
    }
  }

  /// An edge is Delaunay when its weight is not negative.
  void make_delaunay() {
    std::vector<Index> suspects;
    for (Index first = 0; first < half_edges(); ++first) {
      if (twin(first) > first) suspects.push_back(first);
      while (!suspects.empty()) {
        const Index edge = suspects.back();
        suspects.pop_back();
        if (twin(edge) == none || weight(edge) > -1e-12) continue;
        suspects.insert(suspects.end(), {edge, next(edge), twin(edge), next(twin(edge))});
        flip(edge);
      }
    }
  }

  [[nodiscard]] Index half_edges() const { return static_cast<Index>(from_.size()); }
  [[nodiscard]] Index from(Index edge) const { return from_[edge]; }
  [[nodiscard]] Index twin(Index edge) const { return twin_[edge]; }

  /// The stiffness of an inner edge: half the sum of the cotangents of the angles that face it.
  [[nodiscard]] double weight(Index edge) const { return (cotangent(edge) + cotangent(twin(edge))) / 2; }

 private:
  static Index next(Index edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }
  static Index previous(Index edge) { return next(next(edge)); }

  [[nodiscard]] Point arrow(Index tail, Index head) const {
    return {points_[head].x - points_[tail].x, points_[head].y - points_[tail].y};
  }

  [[nodiscard]] double twice_area(Index a, Index b, Index c) const {
    const Point u = arrow(a, b);
    const Point v = arrow(a, c);
    return u.x * v.y - u.y * v.x;
  }

  [[nodiscard]] double cotangent(Index edge) const {
    const Index apex = from(previous(edge));
    const Point u = arrow(apex, from(edge));
    const Point v = arrow(apex, from(next(edge)));
    return (u.x * v.x + u.y * v.y) / twice_area(apex, from(edge), from(next(edge)));
  }

  void join(Index edge, Index other) {
    twin_[edge] = other;
    if (other != none) twin_[other] = edge;
  }

  /// Cuts a quadrilateral along a diagonal that lies inside it. Returns the half-edge leaving each corner.
  std::array<Index, 4> add_cell(const std::array<Index, 4>& corners) {
    const auto [a, b, c, d] = corners;
    const Index e = half_edges();
    twin_.resize(e + 6, none);
    join(e + 2, e + 5);
    if (twice_area(a, b, c) > 0 && twice_area(c, d, a) > 0) {
      from_.insert(from_.end(), {a, b, c, c, d, a});
      return {e, e + 1, e + 3, e + 4};
    }
    from_.insert(from_.end(), {b, c, d, d, a, b});
    return {e + 4, e, e + 1, e + 3};
  }

  /// Replaces the edge by the other diagonal of its two triangles, which takes the slots before it and its
  /// twin.
  void flip(Index edge) {
    const Index other = twin(edge);
    const Index before_edge = previous(edge);
    const Index before_other = previous(other);
    from_[edge] = from(before_other);
    from_[other] = from(before_edge);
    join(edge, twin(before_other));
    join(other, twin(before_edge));
    join(before_edge, before_other);
  }

  std::vector<Point> points_;
  std::vector<Index> from_;
  std::vector<Index> twin_;
};

}  // namespace

Matrix mesh2d(Index size, Random& random) {
  const Index side = side_for(size, 2, 3);
  std::vector<Point> points;
  std::vector<Index> unknown;  // Of each point; the boundary is held at zero and has none.
  Index unknowns = 0;
  for (Index row = 0; row < side; ++row) {
    for (Index column = 0; column < side; ++column) {
      const bool inside = std::min(row, column) > 0 && std::max(row, column) < side - 1;
      const auto jitter = [&] { return inside ? 0.9 * (random.uniform() - 0.5) : 0; };
      points.push_back({column + jitter(), row + jitter()});
      unknown.push_back(inside ? unknowns++ : none);
    }
  }
  Triangulation mesh(std::move(points), side);
  mesh.make_delaunay();

  Network network(unknowns, mesh.half_edges() / 2, 0);
  for (Index edge = 0; edge < mesh.half_edges(); ++edge) {
    const Index i = unknown[mesh.from(edge)];
    if (i == none) continue;
    const Index j = unknown[mesh.from(mesh.twin(edge))];
    if (j == none) {
      network.ground(i, mesh.weight(edge));
    } else if (j < i) {
      network.connect(i, j, mesh.weight(edge));
    }
  }
  return network.matrix();
}

}  // namespace gabp::generators
