#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "gabp/matrix.hpp"

namespace gabp {

struct FamilyInfo {
  std::string_view name;
  std::string_view description;  ///< One line.
};

inline constexpr std::int64_t default_family_size = 1'000'000;

/// Twelve kinds of symmetric positive definite system, from as many fields.
[[nodiscard]] std::span<const FamilyInfo> families();

/// A member of a family with about `size` unknowns: grids round it to a square or a cube, and for a like
/// number of nonzeros knn_graph has half as many and elasticity3d an eighth.
/// Throws InputError for an unknown family, and for a size that is not positive or does not fit.
[[nodiscard]] Matrix generate(std::string_view family, std::int64_t size = default_family_size,
                              std::uint64_t seed = 1);

/// Standard normal numbers. A seed gives the same ones, to rounding, with every standard library.
[[nodiscard]] std::vector<double> normal_vector(std::size_t size, std::uint64_t seed = 1);

}  // namespace gabp
