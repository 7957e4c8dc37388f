#include "gabp/generate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "generate/families.hpp"
#include "generate/random.hpp"
#include "sparse/memory.hpp"

namespace gabp {
namespace {

using namespace generators;

struct Family {
  FamilyInfo info;
  Matrix (*make)(Index size, Random& random);
  int nonzeros_per_size;  ///< Rounded up.
};

constexpr std::array<Family, 12> table{{
    {{"poisson2d", "five-point Laplacian on a square"}, poisson2d, 5},
    {{"poisson3d", "seven-point Laplacian on a cube"}, poisson3d, 7},
    {{"anisotropic2d", "diffusion 1,000 times stronger along one axis"}, anisotropic2d, 5},
    {{"porous3d", "flow through rock of log-normal permeability"}, porous3d, 7},
    {{"heat3d", "one implicit step of the heat equation on a cube"}, heat3d, 7},
    {{"image2d", "edge-preserving smoothing of a noisy image"}, image2d, 5},
    {{"mesh2d", "linear finite elements on a Delaunay mesh"}, mesh2d, 7},
    {{"random_graph", "shifted Laplacian of a random graph of mean degree four"}, random_graph, 5},
    {{"social_graph", "shifted Laplacian of a graph with hubs, in random order"}, social_graph, 7},
    {{"power_grid", "a planar tree with extra lines, grounded at a few buses"}, power_grid, 4},
    {{"knn_graph", "label propagation on nearest neighbours in four dimensions"}, knn_graph, 6},
    {{"elasticity3d", "a clamped elastic cube of hexahedra; not walk-summable"}, elasticity3d, 11},
}};

const Family& family_named(std::string_view name) {
  std::string names;
  for (const Family& family : table) {
    if (family.info.name == name) return family;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", family.info.name);
  }
  throw InputError(fmt::format("there is no family '{}'; choose one of {}", name, names));
}

void check_size(const Family& family, std::int64_t size) {
  const std::int64_t largest = std::numeric_limits<Index>::max() / (family.nonzeros_per_size + 1);
  if (size < 1 || size > largest) {
    throw InputError(
        fmt::format("the size of {} must be from 1 to {}, not {}", family.info.name, largest, size));
  }
  constexpr double bytes_per_nonzero = 40;  // The geometry, the list of entries and the matrix.
  const double needed = static_cast<double>(size) * family.nonzeros_per_size * bytes_per_nonzero;
  const auto available = static_cast<double>(available_memory());
  if (needed > available) {
    throw InputError(
        fmt::format("{} of size {} needs about {:.1f} GB of memory and {:.1f} GB are free; "
                    "choose a smaller size",
                    family.info.name, size, needed / 1e9, available / 1e9));
  }
}

}  // namespace

std::span<const FamilyInfo> families() {
  static constexpr auto infos = [] {
    std::array<FamilyInfo, table.size()> all;
    std::transform(table.begin(), table.end(), all.begin(), [](const Family& family) { return family.info; });
    return all;
  }();
  return infos;
}

Matrix generate(std::string_view family, std::int64_t size, std::uint64_t seed) {
  const Family& chosen = family_named(family);
  check_size(chosen, size);
  Random random(~seed);  // Not the stream of normal_vector(n, seed), which may become this matrix's b.
  return chosen.make(static_cast<Index>(size), random);
}

std::vector<double> normal_vector(std::size_t size, std::uint64_t seed) { return Random(seed).normals(size); }

}  // namespace gabp
