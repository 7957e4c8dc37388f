#include <cstring>

#include "kernels/cpu/targets.hpp"
#include "sparse/memory.hpp"

namespace gabp::kernels {
namespace {

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] Device device() const override { return Device::cpu; }

  [[nodiscard]] void* allocate(std::size_t bytes) const override { return allocate_bytes(bytes); }
  void release(void* block, std::size_t bytes) const noexcept override { release_bytes(block, bytes); }
  void copy(void* to, const void* from, std::size_t bytes) const override {
    if (bytes > 0 && to != from) std::memcpy(to, from, bytes);
  }
  void zero(void* block, std::size_t bytes) const override {
    if (bytes > 0) std::memset(block, 0, bytes);
  }

  void run(const Rows& rows, const TransferKernel& kernel) const override { run_on_cpu(rows, kernel); }
  void run(const Rows& rows, const DenseKernel& kernel) const override { run_on_cpu(rows, kernel); }
  void run(const Rows& rows, const PassKernel<float>& kernel) const override { run_on_cpu(rows, kernel); }
  void run(const Rows& rows, const PassKernel<double>& kernel) const override { run_on_cpu(rows, kernel); }
  void run(const Rows& rows, const PassCgKernel<float>& kernel) const override { run_on_cpu(rows, kernel); }
  void run(const Rows& rows, const PassCgKernel<double>& kernel) const override { run_on_cpu(rows, kernel); }
  void run(const Rows& rows, const KrylovKernel& kernel) const override { run_on_cpu(rows, kernel); }
  void run(const Rows& rows, const SweepKernel& kernel) const override { run_on_cpu(rows, kernel); }

  void repeat(std::unique_ptr<Recording>& /*recording*/,
              const std::function<void()>& sequence) const override {
    sequence();
  }
};

}  // namespace

const Backend& cpu_backend() {
  static const CpuBackend backend;
  return backend;
}

}  // namespace gabp::kernels
