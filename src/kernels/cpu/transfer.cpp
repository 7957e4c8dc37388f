#include "kernels/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/transfer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gabp::kernels::HWY_NAMESPACE {
#include "kernels/cpu/rows.inc"
#include "kernels/equations/dense.inc"
#include "kernels/equations/transfer.inc"
// After the equations that it calls.
#include "kernels/cpu/sweep.inc"

void run_transfer(const Rows& rows, const TransferKernel& kernel) { sweep_any(rows, kernel); }
void run_dense(const Rows& rows, const DenseKernel& kernel) { sweep_any(rows, kernel); }
}  // namespace gabp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gabp::kernels {
HWY_EXPORT(run_transfer);
void run_on_cpu(const Rows& rows, const TransferKernel& kernel) {
  HWY_DYNAMIC_DISPATCH(run_transfer)(rows, kernel);
}
HWY_EXPORT(run_dense);
void run_on_cpu(const Rows& rows, const DenseKernel& kernel) {
  HWY_DYNAMIC_DISPATCH(run_dense)(rows, kernel);
}
}  // namespace gabp::kernels
#endif
