// Shares rows among warps. The longer a row and the smaller its stage, the more threads walk its edges.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/array.hpp"
#include "kernels/cuda/runtime.hpp"

namespace gabp::kernels::cuda {

/// The consecutive rows of one warp, each with a team of 2^team_bits threads. A team that is a whole block
/// has the same tile in each of its warps.
struct alignas(16) Tile {
  Index first_row = 0;
  Index first_unit = 0;
  std::uint8_t first_lane = 0;  ///< Of the first row, in its slice.
  std::uint8_t rows = 0;
  std::uint8_t team_bits = 0;
  bool sliced = false;
};

/// Consecutive blocks of tiles, for one launch.
struct Wave {
  Index first_block = 0;
  Index blocks = 0;
  bool serial = false;  ///< Each block is a stage, and one block of threads takes them in turn.
};

struct Tiling final : Schedule {
  /// The slots of `rows` are on the host.
  Tiling(const Backend& backend, const Rows& rows, int multiprocessors);

  Array<Tile> tiles;        ///< `block_warps` a block.
  std::vector<Wave> waves;  ///< In the forward order.
  Wave whole;
};

}  // namespace gabp::kernels::cuda
