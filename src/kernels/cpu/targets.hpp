// What the CPU's kernel files share. Include this before any Highway header.
#pragma once

// The equations use operators, which scalable vectors lack; and 128-bit x86 sets gain little.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <variant>

#include "kernels/backend.hpp"
#include "kernels/cpu/flush_denormals.hpp"
#include "sparse/parallel.hpp"
#include "sparse/prefetch.hpp"

namespace gabp::kernels {

// One entry a family of kernels; each picks the best instruction set at run time.
void run_on_cpu(const Rows& rows, const TransferKernel& kernel);
void run_on_cpu(const Rows& rows, const DenseKernel& kernel);
void run_on_cpu(const Rows& rows, const PassKernel<float>& kernel);
void run_on_cpu(const Rows& rows, const PassKernel<double>& kernel);
void run_on_cpu(const Rows& rows, const PassCgKernel<float>& kernel);
void run_on_cpu(const Rows& rows, const PassCgKernel<double>& kernel);
void run_on_cpu(const Rows& rows, const KrylovKernel& kernel);
void run_on_cpu(const Rows& rows, const SweepKernel& kernel);

}  // namespace gabp::kernels
