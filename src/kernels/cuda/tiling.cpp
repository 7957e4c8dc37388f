#include "kernels/cuda/tiling.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace gabp::kernels::cuda {
namespace {

/// Rows longer than this are hubs, and get a block each.
constexpr Index longest_warp_row = 512;

Index slots_between(const Edges& edges, Index first_unit, Index end_unit) {
  return edges.slot != nullptr ? edges.slot[end_unit] - edges.slot[first_unit] : 0;
}

/// Cuts the runs of one stage into tiles.
class StageTiler {
 public:
  StageTiler(const Rows& rows, std::span<const Run> runs, int multiprocessors) : rows_(rows) {
    std::int64_t slots = 0;
    for (const Run& run : runs) {
      const Index end = run.first_unit + run.units;
      slots +=
          slots_between(rows.lower, run.first_unit, end) + slots_between(rows.upper, run.first_unit, end);
    }
    // A stage that cannot fill the device takes as long as its longest thread.
    const std::int64_t threads = std::int64_t{multiprocessors} * 1024;
    depth_ = static_cast<Index>(std::clamp<std::int64_t>(slots / threads, 4, 16));
    for (const Run& run : runs) add_run(run);
  }

  /// Appends whole blocks, the hubs first.
  void append_to(Vector<Tile>& tiles) const {
    for (const Tile& hub : hubs_) tiles.insert(tiles.end(), block_warps, hub);
    tiles.insert(tiles.end(), others_.begin(), others_.end());
    tiles.resize((tiles.size() + block_warps - 1) / block_warps * block_warps, Tile{});
  }

 private:
  [[nodiscard]] int team_for(Index unit, bool sliced) const {
    const Index slots =
        std::max(slots_between(rows_.lower, unit, unit + 1), slots_between(rows_.upper, unit, unit + 1));
    const Index length = sliced ? slots / slice_rows : slots;
    if (length > longest_warp_row) return block_threads;
    const auto team = static_cast<int>(std::bit_ceil(static_cast<unsigned>((length + depth_ - 1) / depth_)));
    // A slice's edges lie column by column, so a warp wastes less of each cache line with more rows.
    return std::min(team, sliced ? std::max(8, team / 4) : warp_threads);
  }

  void add_run(const Run& run) {
    const int unit_rows = run.sliced() ? slice_rows : 1;
    bool open = false;  // The last tile ends with the unit before.
    for (Index at = 0; at < run.units; ++at) {
      const int team = team_for(run.first_unit + at, run.sliced());
      const auto bits = static_cast<std::uint8_t>(std::countr_zero(static_cast<unsigned>(team)));
      if (open && join(others_.back(), unit_rows, bits)) continue;
      const int tile_rows = std::clamp(warp_threads / team, 1, unit_rows);
      open = team <= warp_threads;
      for (int lane = 0; lane < unit_rows; lane += tile_rows) {
        (open ? others_ : hubs_)
            .push_back({run.first_row + at * unit_rows + lane, run.first_unit + at,
                        static_cast<std::uint8_t>(lane), static_cast<std::uint8_t>(tile_rows), bits,
                        run.sliced()});
      }
    }
  }

  static bool join(Tile& tile, int rows, std::uint8_t team_bits) {
    team_bits = std::max(team_bits, tile.team_bits);
    if ((tile.rows + rows) << team_bits > warp_threads) return false;
    tile.rows = static_cast<std::uint8_t>(tile.rows + rows);
    tile.team_bits = team_bits;
    return true;
  }

  const Rows& rows_;
  Index depth_;  ///< The edges that a thread should take.
  std::vector<Tile> hubs_;
  std::vector<Tile> others_;
};

}  // namespace

Tiling::Tiling(const Backend& backend, const Rows& rows, int multiprocessors) {
  Vector<Tile> all;
  for (std::size_t task = 0; task + 1 < rows.task_start.size(); task += rows.threads) {
    const Index first = rows.task_start[task];
    const auto runs = rows.runs.subspan(first, rows.task_start[task + rows.threads] - first);
    StageTiler(rows, runs, multiprocessors).append_to(all);
    const Index blocks = static_cast<Index>(all.size() / block_warps) - whole.blocks;
    if (blocks == 1 && !waves.empty() && waves.back().serial) {
      ++waves.back().blocks;
    } else if (blocks > 0) {
      waves.push_back({whole.blocks, blocks, blocks == 1});
    }
    whole.blocks += blocks;
  }
  if (waves.empty()) waves.emplace_back();  // A kernel finishes even with no rows.
  tiles = {backend, std::move(all)};
}

}  // namespace gabp::kernels::cuda
