// The one door between the methods and the hardware: memory, and kernels run over rows.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "gabp/options.hpp"
#include "kernels/dense.hpp"
#include "kernels/krylov.hpp"
#include "kernels/pass.hpp"
#include "kernels/pass_cg.hpp"
#include "kernels/rows.hpp"
#include "kernels/sweeps.hpp"
#include "kernels/transfer.hpp"

namespace gabp::kernels {

/// What a back end remembers of a sequence of kernels.
class Recording {
 public:
  virtual ~Recording() = default;
};

/// Kernels take effect in the order in which one thread runs them. Threads may share a back end.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual Device device() const = 0;
  [[nodiscard]] bool on_host() const { return device() == Device::cpu; }
  /// How many variables of other processes this one's rows touch. A matrix of n rows names them as the
  /// columns from n + 1 on, and the back end keeps their values there in each vector. Needs Ordering::none.
  [[nodiscard]] virtual Index halo() const { return 0; }

  [[nodiscard]] virtual void* allocate(std::size_t bytes) const = 0;
  virtual void release(void* block, std::size_t bytes) const noexcept = 0;
  /// Copies within or between the host and the back end, after the kernels run so far.
  virtual void copy(void* to, const void* from, std::size_t bytes) const = 0;
  /// Copies from and to the host, where `threads` may share the host's part of a large one.
  virtual void upload(void* to, const void* from, std::size_t bytes, int /*threads*/) const {
    copy(to, from, bytes);
  }
  virtual void download(void* to, const void* from, std::size_t bytes, int /*threads*/) const {
    copy(to, from, bytes);
  }
  virtual void zero(void* block, std::size_t bytes) const = 0;

  /// For Rows::schedule, from the runs, the tasks and the edges' slots, which here are all on the host. Null
  /// if the back end needs none. A back end that makes one runs all of a stage's rows at once.
  [[nodiscard]] virtual std::unique_ptr<const Schedule> schedule(const Rows& /*rows*/) const {
    return nullptr;
  }

  virtual void run(const Rows& rows, const TransferKernel& kernel) const = 0;
  virtual void run(const Rows& rows, const DenseKernel& kernel) const = 0;
  virtual void run(const Rows& rows, const PassKernel<float>& kernel) const = 0;
  virtual void run(const Rows& rows, const PassKernel<double>& kernel) const = 0;
  virtual void run(const Rows& rows, const PassCgKernel<float>& kernel) const = 0;
  virtual void run(const Rows& rows, const PassCgKernel<double>& kernel) const = 0;
  virtual void run(const Rows& rows, const KrylovKernel& kernel) const = 0;
  virtual void run(const Rows& rows, const SweepKernel& kernel) const = 0;

  /// Calls `sequence`, which must run the same kernels with the same arguments at every call and
  /// nothing else. A back end may instead replay what it recorded the first time.
  virtual void repeat(std::unique_ptr<Recording>& recording, const std::function<void()>& sequence) const = 0;
};

/// For rows that each loop over a list, from start[row] to start[row + 1] on the host.
std::unique_ptr<const Schedule> schedule_for_lists(const Backend& backend, std::span<const Index> start);

const Backend& cpu_backend();
/// These two throw InputError if the device is missing.
const Backend& cuda_backend();
const Backend& backend_for(Device device);

}  // namespace gabp::kernels
