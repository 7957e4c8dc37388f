#include "kernels/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/sweeps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gabp::kernels::HWY_NAMESPACE {
#include "kernels/cpu/rows.inc"
#include "kernels/equations/sweeps.inc"
// After the equations that it calls.
#include "kernels/cpu/sweep.inc"

void run_sweeps(const Rows& rows, const SweepKernel& kernel) { sweep_any(rows, kernel); }
}  // namespace gabp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gabp::kernels {
HWY_EXPORT(run_sweeps);
void run_on_cpu(const Rows& rows, const SweepKernel& kernel) {
  HWY_DYNAMIC_DISPATCH(run_sweeps)(rows, kernel);
}
}  // namespace gabp::kernels
#endif
