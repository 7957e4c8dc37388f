#include "kernels/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/pass.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gabp::kernels::HWY_NAMESPACE {
#include "kernels/cpu/rows.inc"
#include "kernels/equations/pass.inc"
// After the equations that it calls.
#include "kernels/cpu/sweep.inc"

void run_pass_float(const Rows& rows, const PassKernel<float>& kernel) { sweep_any(rows, kernel); }
void run_pass_double(const Rows& rows, const PassKernel<double>& kernel) { sweep_any(rows, kernel); }
}  // namespace gabp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gabp::kernels {
HWY_EXPORT(run_pass_float);
void run_on_cpu(const Rows& rows, const PassKernel<float>& kernel) {
  HWY_DYNAMIC_DISPATCH(run_pass_float)(rows, kernel);
}
HWY_EXPORT(run_pass_double);
void run_on_cpu(const Rows& rows, const PassKernel<double>& kernel) {
  HWY_DYNAMIC_DISPATCH(run_pass_double)(rows, kernel);
}
}  // namespace gabp::kernels
#endif
