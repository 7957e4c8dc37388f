// Laplacians of graphs that are not meshes.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "generate/families.hpp"
#include "generate/neighbours.hpp"
#include "generate/network.hpp"

namespace gabp::generators {
namespace {

std::vector<Index> identity_permutation(Index size) {
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<Index> random_permutation(Index size, Random& random) {
  std::vector<Index> order = identity_permutation(size);
  for (Index i = size - 1; i > 0; --i) std::swap(order[i], order[random.below(i + 1)]);
  return order;
}

/// Grounds each node with the given probability, and at least one.
void ground_some(Network& network, Index size, double probability, Random& random) {
  const Index certain = random.below(size);
  for (Index i = 0; i < size; ++i) {
    if (random.chance(probability) || i == certain) network.ground(i, 1);
  }
}

/// Uniform in the unit square, and numbered along strips about eight points high.
std::vector<KdTree<2>::Point> points_in_strips(Index size, Random& random) {
  std::vector<KdTree<2>::Point> points(size);
  for (auto& point : points) point = {random.uniform(), random.uniform()};
  const double strips = std::sqrt(size) / 8;
  const auto place = [strips](const auto& p) { return std::pair{static_cast<Index>(p[1] * strips), p[0]}; };
  std::sort(points.begin(), points.end(), [&](const auto& p, const auto& q) { return place(p) < place(q); });
  return points;
}

/// Kruskal's algorithm, on edges whose values are their lengths.
std::vector<Entry> minimum_spanning_forest(Index size, std::vector<Entry> edges) {
  std::sort(edges.begin(), edges.end(), [](const Entry& a, const Entry& b) {
    return std::tie(a.value, a.row) < std::tie(b.value, b.row);
  });
  std::vector<Index> parent = identity_permutation(size);
  const auto root = [&parent](Index i) {
    for (; parent[i] != i; i = parent[i]) parent[i] = parent[parent[i]];
    return i;
  };
  std::vector<Entry> forest;
  for (const Entry& edge : edges) {
    const Index a = root(edge.row);
    const Index b = root(edge.column);
    if (a == b) continue;
    parent[std::max(a, b)] = std::min(a, b);
    forest.push_back(edge);
  }
  return forest;
}

}  // namespace

Matrix random_graph(Index size, Random& random) {
  Network network(size, 2 * size, 1e-2);
  for (Index edge = 0; edge < 2 * size; ++edge) {
    const Index i = random.below(size);
    const Index j = random.below(size);
    network.connect(i, j, random.lognormal(1));
  }
  return network.matrix();
}

// Each member makes a geometric number of friends among those who joined earlier, favouring the earliest.
Matrix social_graph(Index size, Random& random) {
  const std::vector<Index> number = random_permutation(size, random);
  Network network(size, 3 * size, 1e-2);
  for (Index i = 0; i < size; ++i) {
    do {
      network.connect(number[i], number[static_cast<Index>(i * std::pow(random.uniform(), 2.5))], 1);
    } while (!random.chance(0.35));
  }
  return network.matrix();
}

// Lines may run from a bus to its six nearest. The shortest tree of them is built, and one in 18 besides.
Matrix power_grid(Index size, Random& random) {
  const std::size_t count = std::min(6, size - 1);
  Network network(size, 3 * size / 2, 1e-8);
  std::vector<Entry> routes;
  routes.reserve(size * count);
  for (const Neighbour& near : KdTree<2>(points_in_strips(size, random)).nearest_to_each(count)) {
    const auto bus = static_cast<Index>(routes.size() / count);
    routes.push_back({bus, near.point, near.squared_distance});
    if (random.chance(1.0 / 18)) network.connect(bus, near.point, random.lognormal(1.5));
  }
  for (const Entry& line : minimum_spanning_forest(size, std::move(routes))) {
    network.connect(line.row, line.column, random.lognormal(1.5));
  }
  ground_some(network, size, 1e-3, random);
  return network.matrix();
}

// Each sample is tied to its eight nearest by a Gaussian as wide as they reach; one in 500 has a label.
Matrix knn_graph(Index size, Random& random) {
  const Index samples = std::max(1, size / 2);
  const std::size_t count = std::min(8, samples - 1);
  std::vector<KdTree<4>::Point> points(samples);
  for (auto& point : points) point = {random.normal(), random.normal(), random.normal(), random.normal()};
  const std::vector<Neighbour> nearest = KdTree<4>(points).nearest_to_each(count);
  Network network(samples, nearest.size(), 1e-6);
  for (Index i = 0; i < samples; ++i) {
    const auto own = std::span(nearest).subspan(i * count, count);
    for (const Neighbour& near : own) {
      network.connect(i, near.point, std::exp(-2 * near.squared_distance / own.back().squared_distance));
    }
  }
  ground_some(network, samples, 2e-3, random);
  return network.matrix();
}

}  // namespace gabp::generators
