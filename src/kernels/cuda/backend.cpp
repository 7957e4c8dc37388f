#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <stdexcept>

#include "gabp/error.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/cuda/tiling.hpp"
#include "sparse/parallel.hpp"

namespace gabp::kernels {
namespace cuda {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next caller, ours or the application's, would meet it again.
  if (status == cudaErrorMemoryAllocation) {
    throw InputError("the CUDA device has too little free memory; free some, or use the cpu device");
  }
  if (status == cudaErrorNoKernelImageForDevice) {
    throw InputError("gabp was not built for this GPU; rebuild it with -DCMAKE_CUDA_ARCHITECTURES=native");
  }
  throw std::runtime_error(fmt::format("the CUDA device failed: {}", cudaGetErrorString(status)));
}

namespace {

/// The device reaches only pinned memory at the speed of its link, and the driver fills that with one thread.
constexpr std::size_t staging_bytes = std::size_t{8} << 20;

void copy_on_host(char* to, const char* from, std::size_t bytes, int threads) {
  const auto size = static_cast<Index>(bytes);
  for_each_range(size, threads_for(size / 16, threads), [&](int /*part*/, Index begin, Index end) {
    std::copy(from + begin, from + end, to + begin);
  });
}

class Graph final : public Recording {
 public:
  Graph(cudaStream_t stream, const std::function<void()>& sequence) {
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    cudaGraph_t captured = nullptr;
    try {
      sequence();
    } catch (...) {
      if (cudaStreamEndCapture(stream, &captured) == cudaSuccess) cudaGraphDestroy(captured);
      throw;
    }
    check(cudaStreamEndCapture(stream, &captured));
    const cudaError_t status = cudaGraphInstantiate(&graph_, captured, 0);
    cudaGraphDestroy(captured);
    check(status);
  }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() override { cudaGraphExecDestroy(graph_); }

  void replay(cudaStream_t stream) const { check(cudaGraphLaunch(graph_, stream)); }

 private:
  cudaGraphExec_t graph_ = nullptr;
};

/// All threads share one stream, so a set-up made on one is ready for the others, and one tally serves.
class CudaBackend final : public Backend {
 public:
  CudaBackend() {
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
      throw InputError(
          fmt::format("there is no usable CUDA device ({}); check nvidia-smi, or use the cpu device",
                      cudaGetErrorString(status)));
    }
    check(cudaGetDevice(&ordinal_));
    check(cudaDeviceGetAttribute(&queue_.multiprocessors, cudaDevAttrMultiProcessorCount, ordinal_));
    queue_.tally = static_cast<Tally*>(allocate(sizeof(Tally)));
    void* pinned = nullptr;
    check(cudaMallocHost(&pinned, staging_bytes));
    staging_ = static_cast<char*>(pinned);
    check(cudaStreamCreateWithFlags(&queue_.stream, cudaStreamNonBlocking));
    zero(queue_.tally, sizeof(Tally));
  }

  [[nodiscard]] Device device() const override { return Device::cuda; }

  [[nodiscard]] void* allocate(std::size_t bytes) const override {
    const Turn turn(*this);
    void* block = nullptr;
    check(cudaMalloc(&block, bytes));
    return block;
  }
  void release(void* block, std::size_t /*bytes*/) const noexcept override {
    const Turn turn(*this);
    cudaStreamSynchronize(queue_.stream);
    cudaFree(block);
  }
  void copy(void* to, const void* from, std::size_t bytes) const override {
    if (bytes == 0 || to == from) return;
    const Turn turn(*this);
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue_.stream));
    check(cudaStreamSynchronize(queue_.stream));
  }
  void upload(void* to, const void* from, std::size_t bytes, int threads) const override {
    const Turn turn(*this);
    for (std::size_t done = 0; done < bytes; done += staging_bytes) {
      const std::size_t piece = std::min(bytes - done, staging_bytes);
      copy_on_host(staging_, static_cast<const char*>(from) + done, piece, threads);
      copy(static_cast<char*>(to) + done, staging_, piece);
    }
  }
  void download(void* to, const void* from, std::size_t bytes, int threads) const override {
    const Turn turn(*this);
    for (std::size_t done = 0; done < bytes; done += staging_bytes) {
      const std::size_t piece = std::min(bytes - done, staging_bytes);
      copy(staging_, static_cast<const char*>(from) + done, piece);
      copy_on_host(static_cast<char*>(to) + done, staging_, piece, threads);
    }
  }
  void zero(void* block, std::size_t bytes) const override {
    const Turn turn(*this);
    if (bytes > 0) check(cudaMemsetAsync(block, 0, bytes, queue_.stream));
  }

  [[nodiscard]] std::unique_ptr<const Schedule> schedule(const Rows& rows) const override {
    return std::make_unique<Tiling>(*this, rows, queue_.multiprocessors);
  }

  void run(const Rows& rows, const TransferKernel& kernel) const override { submit(rows, kernel); }
  void run(const Rows& rows, const DenseKernel& kernel) const override { submit(rows, kernel); }
  void run(const Rows& rows, const PassKernel<float>& kernel) const override { submit(rows, kernel); }
  void run(const Rows& rows, const PassKernel<double>& kernel) const override { submit(rows, kernel); }
  void run(const Rows& rows, const PassCgKernel<float>& kernel) const override { submit(rows, kernel); }
  void run(const Rows& rows, const PassCgKernel<double>& kernel) const override { submit(rows, kernel); }
  void run(const Rows& rows, const KrylovKernel& kernel) const override { submit(rows, kernel); }
  void run(const Rows& rows, const SweepKernel& kernel) const override { submit(rows, kernel); }

  void repeat(std::unique_ptr<Recording>& recording, const std::function<void()>& sequence) const override {
    const Turn turn(*this);
    if (!recording) recording = std::make_unique<Graph>(queue_.stream, sequence);
    static_cast<const Graph&>(*recording).replay(queue_.stream);
  }

 private:
  /// Holds the stream, with its device current on this thread.
  class Turn {
   public:
    explicit Turn(const CudaBackend& backend)
        : lock_(backend.mutex_), own_(backend.ordinal_), callers_(own_) {
      cudaGetDevice(&callers_);
      if (callers_ != own_) cudaSetDevice(own_);
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      if (callers_ != own_) cudaSetDevice(callers_);
    }

   private:
    std::scoped_lock<std::recursive_mutex> lock_;
    int own_;
    int callers_;
  };

  template <class Family>
  void submit(const Rows& rows, const Family& kernel) const {
    const Turn turn(*this);
    enqueue(queue_, rows, kernel);
  }

  int ordinal_ = 0;
  Queue queue_;
  char* staging_ = nullptr;
  mutable std::recursive_mutex mutex_;
};

}  // namespace
}  // namespace cuda

const Backend& cuda_backend() {
  // Never destroyed: a static Solver may outlive any other static.
  static const Backend* const backend = new cuda::CudaBackend;
  return *backend;
}

}  // namespace gabp::kernels
