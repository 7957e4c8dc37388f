// Linear elasticity on a cube of trilinear hexahedra, with Young's modulus 1 and Poisson's ratio 0.3.
#include <array>
#include <vector>

#include "generate/families.hpp"

namespace gabp::generators {
namespace {

constexpr double poisson_ratio = 0.3;
constexpr double lambda = poisson_ratio / ((1 + poisson_ratio) * (1 - 2 * poisson_ratio));
constexpr double mu = 1 / (2 * (1 + poisson_ratio));

using Node = std::array<Index, 3>;

/// ∫ φ_p φ_q over a line of `side` nodes with unit spacing, where φ is the hat function or its derivative.
double line_integral(Index side, Index p, bool derive_p, Index q, bool derive_q) {
  double sum = 0;
  for (Index cell = std::max({p, q, 1}) - 1; cell <= std::min({p, q, side - 2}); ++cell) {
    const auto mean = [cell](Index node, bool derive) { return derive ? (node == cell ? -1 : 1) : 0.5; };
    const double mass = p == q ? 1.0 / 3 : 1.0 / 6;
    sum += derive_p || derive_q ? mean(p, derive_p) * mean(q, derive_q) : mass;
  }
  return sum;
}

/// ∫ ∂_i φ_p ∂_j φ_q over the cube: shape functions are products of hats, so it is a product too.
double gradient_integral(Index side, const Node& p, int i, const Node& q, int j) {
  double product = 1;
  for (int axis = 0; axis < 3; ++axis) product *= line_integral(side, p[axis], axis == i, q[axis], axis == j);
  return product;
}

/// The face p[0] = 0 is clamped, and each other node has three displacements.
Index first_unknown(Index side, const Node& p) { return 3 * (((p[0] - 1) * side + p[1]) * side + p[2]); }

/// K_ij = λ G_ij + μ G_ji + μ δ_ij tr G, with G the gradient integrals. Entries that cancel are left out.
void add_block(std::vector<Entry>& lower, Index side, const Node& p, const Node& q) {
  std::array<std::array<double, 3>, 3> g{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) g[i][j] = gradient_integral(side, p, i, q, j);
  }
  const double trace = g[0][0] + g[1][1] + g[2][2];
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      const Entry entry{first_unknown(side, p) + i, first_unknown(side, q) + j,
                        lambda * g[i][j] + mu * g[j][i] + (i == j ? mu * trace : 0)};
      if (entry.column <= entry.row && entry.value != 0) lower.push_back(entry);
    }
  }
}

}  // namespace

Matrix elasticity3d(Index size, Random& /*random*/) {
  const Index side = side_for(size / 24, 3, 2);
  const auto is_free = [side](const Node& p) {
    return p[0] > 0 && std::min(p[1], p[2]) >= 0 && std::max(p[1], p[2]) < side;
  };
  std::vector<Entry> lower;
  for (Index node = side * side; node < side * side * side; ++node) {
    const Node p{node / (side * side), node / side % side, node % side};
    for (int k = 0; k <= 13; ++k) {  // Of the 27 nodes around p, those up to p itself.
      const Node q{p[0] + k / 9 - 1, p[1] + k / 3 % 3 - 1, p[2] + k % 3 - 1};
      if (is_free(q)) add_block(lower, side, p, q);
    }
  }
  return Matrix::from_entries(3 * (side - 1) * side * side, lower, Triangle::lower);
}

}  // namespace gabp::generators
