#include "kernels/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/krylov.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gabp::kernels::HWY_NAMESPACE {
#include "kernels/cpu/rows.inc"
#include "kernels/equations/krylov.inc"
// After the equations that it calls.
#include "kernels/cpu/sweep.inc"

void run_krylov(const Rows& rows, const KrylovKernel& kernel) { sweep_any(rows, kernel); }
}  // namespace gabp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gabp::kernels {
HWY_EXPORT(run_krylov);
void run_on_cpu(const Rows& rows, const KrylovKernel& kernel) {
  HWY_DYNAMIC_DISPATCH(run_krylov)(rows, kernel);
}
}  // namespace gabp::kernels
#endif
