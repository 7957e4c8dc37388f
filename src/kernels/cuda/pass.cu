#include "kernels/cuda/sweep.cuh"

namespace gabp::kernels::cuda {

#include "kernels/equations/pass.inc"
#include "kernels/equations/pass_cg.inc"

/// The inverse is symmetric, so a block can read a column as its row.
template <class T>
GABP_EQUATION void apply(const DenseProduct<T>& k, Cursor<T>& rows) {
  const T* row = k.inverse + std::int64_t{rows.index()} * k.size;
  T sum = 0;
  rows.each_of(
      0, k.size, [&](Index j) { sum += row[j] * k.r[j]; }, sum);
  rows.store(k.x, sum);
}

void enqueue(const Queue& queue, const Rows& rows, const PassKernel<float>& kernel) {
  sweep_any(queue, rows, kernel);
}
void enqueue(const Queue& queue, const Rows& rows, const PassKernel<double>& kernel) {
  sweep_any(queue, rows, kernel);
}
void enqueue(const Queue& queue, const Rows& rows, const PassCgKernel<float>& kernel) {
  sweep_any(queue, rows, kernel);
}
void enqueue(const Queue& queue, const Rows& rows, const PassCgKernel<double>& kernel) {
  sweep_any(queue, rows, kernel);
}

}  // namespace gabp::kernels::cuda
