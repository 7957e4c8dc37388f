// Runs a kernel's equation over the rows, in its order: a launch for each stage, or for each series of small
// ones. Sums are formed in a fixed order, and the last block to end calls the kernel's finish.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <variant>

#include "kernels/cuda/rows.cuh"

namespace gabp::kernels::cuda {

template <class K>
inline constexpr bool uses_edges =
    K::order == Order::forward || K::order == Order::backward || K::order == Order::any;

struct Launch {
  Pattern pattern;
  const Tile* tiles;
  Index size;
  Wave wave;
  Tally* tally;
  int tallied;  ///< In a kernel's last launch, the most blocks that any had. Otherwise 0.
};

/// From Hopper on, a launch starts while the one before still runs, and reads the pattern meanwhile.
GABP_EQUATION void admit_next_launch() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

GABP_EQUATION void await_earlier_launches() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

/// Moves to this thread's row among those of `block`. Returns false if it has none.
template <class K>
GABP_EQUATION bool find_row(const Launch& launch, Index block, Cursor<typename K::Scalar>& cursor) {
  const auto thread = static_cast<int>(threadIdx.x);
  if constexpr (K::loops == Loops::dense) {
    cursor.move_to(block, {block_threads, thread});
    return true;
  } else if constexpr (uses_edges<K> || K::loops == Loops::sparse) {
    const int4 packed =
        __ldg(reinterpret_cast<const int4*>(launch.tiles) + block * block_warps + thread / warp_threads);
    Tile tile;
    memcpy(&tile, &packed, sizeof(Tile));
    const bool hub = 1 << tile.team_bits == block_threads;
    const int row_bits = hub ? 0 : 5 - tile.team_bits;
    const int nth = thread & ((1 << row_bits) - 1);
    const unsigned lanes = __ballot_sync(all_lanes, nth < tile.rows);
    if (nth >= tile.rows) return false;
    cursor.move_to(tile.first_row + nth,
                   {1 << tile.team_bits, hub ? thread : (thread % warp_threads) >> row_bits, lanes});
    if constexpr (uses_edges<K>) {
      const int at = tile.first_lane + nth;
      cursor.find_edges(launch.pattern, tile.first_unit + (tile.sliced ? at / slice_rows : at), tile.sliced,
                        tile.sliced ? at % slice_rows : 0);
    }
    return true;
  } else {
    cursor.move_to(block * block_threads + thread);
    return thread < launch.size - block * block_threads;
  }
}

template <int Count>
struct Sums {
  double value[Count];
  __device__ Sums operator+(Sums other) const {
    for (int k = 0; k < Count; ++k) other.value[k] += value[k];
    return other;
  }
};

template <class K>
GABP_EQUATION void conclude(const K& kernel, const Launch& launch, const Cursor<typename K::Scalar>& cursor) {
  Tally& tally = *launch.tally;
  Sums<K::sums> sums;
  for (int k = 0; k < K::sums; ++k) sums.value[k] = cursor.sum(k);
  sums = sum_over_block(sums);
  bool last = false;
  if (threadIdx.x == 0) {
    for (int k = 0; k < K::sums; ++k) atomicAdd(&tally.partial[k][blockIdx.x], sums.value[k]);
    if (launch.tallied > 0) {
      __threadfence();
      last = atomicInc(&tally.arrived, gridDim.x - 1) == gridDim.x - 1;
      __threadfence();
    }
  }
  if (launch.tallied == 0 || __syncthreads_or(last) == 0) return;
  sums = {};
#pragma unroll 4
  for (int block = threadIdx.x; block < launch.tallied; block += block_threads) {
    for (int k = 0; k < K::sums; ++k) sums.value[k] += __ldcg(&tally.partial[k][block]);
  }
  for (int block = threadIdx.x; block < launch.tallied; block += block_threads) {
    for (int k = 0; k < K::sums; ++k) tally.partial[k][block] = 0;
  }
  sums = sum_over_block(sums);
  if (threadIdx.x == 0) kernel.finish(sums.value);
}

template <class K>
__global__ void __launch_bounds__(block_threads, 4) sweep_wave(const K kernel, const Launch launch) {
  admit_next_launch();
  Cursor<typename K::Scalar> cursor;
  const Wave wave = launch.wave;
  for (Index step = blockIdx.x; step < wave.blocks; step += gridDim.x) {
    const Index block = wave.first_block + (K::order == Order::backward ? wave.blocks - 1 - step : step);
    const bool has_row = find_row<K>(launch, block, cursor);
    if (step == blockIdx.x) await_earlier_launches();
    if (wave.serial) __syncthreads();
    if (has_row) apply(kernel, cursor);
  }
  if (wave.blocks == 0) await_earlier_launches();
  if constexpr (K::sums > 0) conclude(kernel, launch, cursor);
}

template <class K>
class Launcher {
 public:
  explicit Launcher(const Queue& queue) : queue_(queue) {
    int resident = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, sweep_wave<K>, block_threads, 0));
    most_blocks_ = std::min(resident * queue.multiprocessors, max_blocks);
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, sweep_wave<K>));
    awaits_ = attributes.ptxVersion >= 90;
  }

  void run(const Rows& rows, const K& kernel) const {
    const auto* tiling = static_cast<const Tiling*>(rows.schedule);
    Launch launch{{rows.lower, rows.upper, rows.column}, nullptr, rows.size, {}, queue_.tally, 0};
    Wave only{0, K::loops == Loops::dense ? rows.size : (rows.size - 1) / block_threads + 1};
    std::span<const Wave> waves(&only, 1);
    if constexpr (uses_edges<K> || K::loops == Loops::sparse) {
      launch.tiles = tiling->tiles.data();
      only = tiling->whole;
      if (K::order == Order::forward || K::order == Order::backward) waves = tiling->waves;
    }
    int widest = 0;
    for (std::size_t step = 0; step < waves.size(); ++step) {
      launch.wave = waves[K::order == Order::backward ? waves.size() - 1 - step : step];
      const int blocks = launch.wave.serial ? 1 : std::clamp(launch.wave.blocks, 1, most_blocks_);
      widest = std::max(widest, blocks);
      launch.tallied = step + 1 == waves.size() ? widest : 0;
      start(blocks, kernel, launch);
    }
  }

 private:
  void start(int blocks, const K& kernel, const Launch& launch) const {
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{dim3(blocks), dim3(block_threads), 0, queue_.stream,
                                    &overlap,     awaits_ ? 1U : 0U};
    check(cudaLaunchKernelEx(&config, sweep_wave<K>, kernel, launch));
  }

  Queue queue_;
  int most_blocks_;  ///< That the device holds at once.
  bool awaits_;      ///< The code was compiled with await_earlier_launches.
};

template <class Family>
void sweep_any(const Queue& queue, const Rows& rows, const Family& family) {
  const auto sweep = [&]<class K>(const K& kernel) {
    static const Launcher<K> launcher(queue);
    launcher.run(rows, kernel);
  };
  std::visit(sweep, family);
}

}  // namespace gabp::kernels::cuda
