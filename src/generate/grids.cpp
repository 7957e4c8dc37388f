// Finite differences on squares and cubes.
#include <cmath>
#include <numeric>
#include <vector>

#include "generate/families.hpp"
#include "generate/network.hpp"

namespace gabp::generators {
namespace {

/// Points are numbered along axis 0 first.
struct Grid {
  Grid(Index size, int dimension_count) : dimensions(dimension_count), side(side_for(size, dimensions)) {}

  [[nodiscard]] Index stride(int axis) const { return axis == 0 ? 1 : side * stride(axis - 1); }
  [[nodiscard]] Index points() const { return stride(dimensions); }

  int dimensions;
  Index side;
};

enum class Walls {
  fixed,      ///< Zero beyond the grid.
  insulated,  ///< No flux, and the identity is added.
};

/// weight(axis, i, j) joins neighbours, and weight(axis, i, i) joins i to a fixed wall.
template <class Weight>
Matrix diffusion(const Grid& grid, Walls walls, const Weight& weight) {
  const Index points = grid.points();
  Network network(points, std::size_t{1} * points * grid.dimensions, walls == Walls::insulated ? 1 : 0);
  for (Index i = 0; i < points; ++i) {
    Index stride = 1;
    for (int axis = 0; axis < grid.dimensions; ++axis, stride *= grid.side) {
      const Index position = i / stride % grid.side;
      if (position > 0) network.connect(i, i - stride, weight(axis, i, i - stride));
      const int walls_touched = (position == 0 ? 1 : 0) + (position == grid.side - 1 ? 1 : 0);
      if (walls == Walls::fixed && walls_touched > 0) network.ground(i, walls_touched * weight(axis, i, i));
    }
  }
  return network.matrix();
}

double unit_weight(int /*axis*/, Index /*i*/, Index /*j*/) { return 1; }

/// A Gaussian cut at four standard deviations, with sum one.
std::vector<double> gaussian_taps(double sigma) {
  const auto radius = static_cast<int>(std::lround(4 * sigma));
  std::vector<double> taps;
  for (int k = -radius; k <= radius; ++k) taps.push_back(std::exp(-k * k / (2 * sigma * sigma)));
  const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
  for (double& tap : taps) tap /= sum;
  return taps;
}

/// Convolves the `length` numbers line[0], line[stride], ..., mirrored at both ends.
void blur_line(double* line, Index length, Index stride, const std::vector<double>& taps) {
  const auto radius = static_cast<Index>(taps.size() / 2);
  const Index period = 2 * length;
  std::vector<double> padded;
  padded.reserve(length + taps.size());
  for (Index k = -radius; k < length + radius; ++k) {
    const Index folded = (k % period + period) % period;
    padded.push_back(line[std::min(folded, period - 1 - folded) * stride]);
  }
  for (Index k = 0; k < length; ++k) {
    line[k * stride] = std::transform_reduce(taps.begin(), taps.end(), padded.begin() + k, 0.0);
  }
}

std::vector<double> blurred_noise(const Grid& grid, double sigma, Random& random) {
  const Index points = grid.points();
  const std::vector<double> taps = gaussian_taps(sigma);
  std::vector<double> field = random.normals(points);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const Index stride = grid.stride(axis);
    for (Index slab = 0; slab < points; slab += stride * grid.side) {
      for (Index i = slab; i < slab + stride; ++i) blur_line(&field[i], grid.side, stride, taps);
    }
  }
  return field;
}

double root_mean_square(const std::vector<double>& v) {
  return std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), 0.0) / static_cast<double>(v.size()));
}

}  // namespace

Matrix poisson2d(Index size, Random& /*random*/) { return diffusion({size, 2}, Walls::fixed, unit_weight); }

Matrix poisson3d(Index size, Random& /*random*/) { return diffusion({size, 3}, Walls::fixed, unit_weight); }

Matrix heat3d(Index size, Random& /*random*/) { return diffusion({size, 3}, Walls::insulated, unit_weight); }

Matrix anisotropic2d(Index size, Random& /*random*/) {
  return diffusion({size, 2}, Walls::fixed, [](int axis, Index, Index) { return axis == 0 ? 1 : 1e-3; });
}

Matrix porous3d(Index size, Random& random) {
  const Grid grid(size, 3);
  std::vector<double> k = blurred_noise(grid, 1.5, random);
  const double scale = 3 / root_mean_square(k);
  for (double& permeability : k) permeability = std::exp(scale * permeability);
  return diffusion(grid, Walls::fixed,
                   [&](int, Index i, Index j) { return 2 * k[i] * k[j] / (k[i] + k[j]); });
}

Matrix image2d(Index size, Random& random) {
  const Grid grid(size, 2);
  std::vector<double> image = blurred_noise(grid, 12, random);
  for (double& pixel : image)
    pixel = std::floor(200 * pixel) / 10 + 0.01 * random.normal();  // Noisy terraces.
  return diffusion(grid, Walls::insulated, [&](int, Index i, Index j) {
    return 1 / (std::pow(std::abs(image[i] - image[j]), 1.2) + 1e-4);
  });
}

}  // namespace gabp::generators
