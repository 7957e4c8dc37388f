// What the CUDA back end's files share: errors, memory, and the one queue of work.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "kernels/backend.hpp"

namespace gabp::kernels::cuda {

inline constexpr int warp_threads = 32;
inline constexpr int block_threads = 256;
inline constexpr int block_warps = block_threads / warp_threads;
/// No launch has more blocks; each loops over its part of the rows.
inline constexpr int max_blocks = 2048;

/// Throws InputError if the device is missing, full or of the wrong kind, and otherwise std::runtime_error.
void check(cudaError_t status);

/// Where the blocks of a kernel's launches meet. All zero between kernels.
struct Tally {
  double partial[max_sums][max_blocks];  // NOLINT(modernize-avoid-c-arrays): device code indexes it.
  unsigned arrived;
};

struct Queue {
  cudaStream_t stream = nullptr;
  Tally* tally = nullptr;  ///< In the device's memory.
  int multiprocessors = 0;
};

// One entry a family of kernels.
void enqueue(const Queue& queue, const Rows& rows, const TransferKernel& kernel);
void enqueue(const Queue& queue, const Rows& rows, const DenseKernel& kernel);
void enqueue(const Queue& queue, const Rows& rows, const PassKernel<float>& kernel);
void enqueue(const Queue& queue, const Rows& rows, const PassKernel<double>& kernel);
void enqueue(const Queue& queue, const Rows& rows, const PassCgKernel<float>& kernel);
void enqueue(const Queue& queue, const Rows& rows, const PassCgKernel<double>& kernel);
void enqueue(const Queue& queue, const Rows& rows, const KrylovKernel& kernel);
void enqueue(const Queue& queue, const Rows& rows, const SweepKernel& kernel);

}  // namespace gabp::kernels::cuda
