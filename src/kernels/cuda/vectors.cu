#include "kernels/cuda/sweep.cuh"

namespace gabp::kernels::cuda {

#include "kernels/equations/dense.inc"
#include "kernels/equations/krylov.inc"
#include "kernels/equations/transfer.inc"

void enqueue(const Queue& queue, const Rows& rows, const TransferKernel& kernel) {
  sweep_any(queue, rows, kernel);
}
void enqueue(const Queue& queue, const Rows& rows, const DenseKernel& kernel) {
  sweep_any(queue, rows, kernel);
}
void enqueue(const Queue& queue, const Rows& rows, const KrylovKernel& kernel) {
  sweep_any(queue, rows, kernel);
}

}  // namespace gabp::kernels::cuda
