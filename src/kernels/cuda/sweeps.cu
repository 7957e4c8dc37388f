#include "kernels/cuda/sweep.cuh"

namespace gabp::kernels::cuda {

#include "kernels/equations/sweeps.inc"

void enqueue(const Queue& queue, const Rows& rows, const SweepKernel& kernel) {
  sweep_any(queue, rows, kernel);
}

}  // namespace gabp::kernels::cuda
