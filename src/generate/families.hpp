// The families themselves; generate.cpp describes each.
#pragma once

#include <algorithm>
#include <cmath>

#include "gabp/matrix.hpp"
#include "generate/random.hpp"

namespace gabp::generators {

/// The side of the square or cube that is nearest to having `points` points.
inline Index side_for(Index points, int dimensions, Index at_least = 1) {
  return std::max(at_least, static_cast<Index>(std::lround(std::pow(points, 1.0 / dimensions))));
}

Matrix poisson2d(Index size, Random& random);
Matrix poisson3d(Index size, Random& random);
Matrix anisotropic2d(Index size, Random& random);
Matrix porous3d(Index size, Random& random);
Matrix heat3d(Index size, Random& random);
Matrix image2d(Index size, Random& random);
Matrix mesh2d(Index size, Random& random);
Matrix random_graph(Index size, Random& random);
Matrix social_graph(Index size, Random& random);
Matrix power_grid(Index size, Random& random);
Matrix knn_graph(Index size, Random& random);
Matrix elasticity3d(Index size, Random& random);

}  // namespace gabp::generators
