// cuSPARSE does the products and the triangular solves. The vector operations are fused, the coefficients
// stay on the device, an iteration is one CUDA graph, and the host reads each residual while the next
// iteration runs, so the device never waits.
#define DISABLE_CUSPARSE_DEPRECATED  // csric02 has no successor.
#include <cusparse.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cub/block/block_reduce.cuh>
#include <functional>
#include <stdexcept>
#include <vector>

#include "cuda/cusparse_cg.hpp"

namespace gabp::bench {
namespace {

constexpr int threads = 256;
constexpr int blocks = 1024;
constexpr double one = 1;
constexpr double zero = 0;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}
void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

struct Scalars {
  double old_rho;
  double rho;
  double next_rho;
  double curvature;
  double square;  ///< ‖r‖².
};

template <class Body>
__device__ void for_each_row(int n, const Body& body) {
  for (int i = blockIdx.x * threads + threadIdx.x; i < n; i += blocks * threads) body(i);
}

__device__ void add_block_sum(double value, double* total) {
  const double sum = cub::BlockReduce<double, threads>().Sum(value);
  if (threadIdx.x == 0) atomicAdd(total, sum);
  __syncthreads();
}

__global__ void dot(int n, const double* u, const double* v, double* total) {
  double sum = 0;
  for_each_row(n, [&](int i) { sum += u[i] * v[i]; });
  add_block_sum(sum, total);
}

/// p = w∘z + βp, where a null w is one.
__global__ void direct(int n, const double* w, const double* z, double* p, const Scalars* s) {
  const double beta = s->old_rho != 0 ? s->rho / s->old_rho : 0;
  for_each_row(n, [&](int i) { p[i] = (w != nullptr ? w[i] : 1) * z[i] + beta * p[i]; });
}

__global__ void update(int n, const double* w, const double* p, const double* ap, double* x, double* r,
                       Scalars* s) {
  const double alpha = s->curvature != 0 ? s->rho / s->curvature : 0;
  double square = 0;
  double rho = 0;
  for_each_row(n, [&](int i) {
    const double residual = r[i] - alpha * ap[i];
    const double solution = x[i] + alpha * p[i];
    rho += w != nullptr ? residual * w[i] * residual : 0;
    square += residual * residual;
    x[i] = solution;
    r[i] = residual;
  });
  add_block_sum(square, &s->square);
  add_block_sum(rho, &s->next_rho);
}

__global__ void close_iteration(Scalars* s, volatile double* square) {
  *square = s->square;
  *s = {s->rho, s->next_rho, 0, 0, 0};
}

/// Undoes, in reverse, what was set up.
class Resources {
 public:
  ~Resources() {
    std::for_each(undo_.rbegin(), undo_.rend(), [](const auto& undo) { undo(); });
  }
  template <class Handle, class Destroy>
  void own(Handle handle, Destroy destroy) {
    undo_.emplace_back([=] { destroy(handle); });
  }
  template <class T>
  T* allocate(std::size_t count, const T* values = nullptr) {
    T* block = nullptr;
    check(cudaMalloc(&block, count * sizeof(T)));
    own(block, cudaFree);
    if (values != nullptr) check(cudaMemcpy(block, values, count * sizeof(T), cudaMemcpyHostToDevice));
    return block;
  }

 private:
  std::vector<std::function<void()>> undo_;
};

}  // namespace

class CusparseCg::State : Resources {
 public:
  State(const Matrix& a, Preconditioner preconditioner) : n_(a.size()) {
    check(cudaStreamCreate(&stream_));
    own(stream_, cudaStreamDestroy);
    check(cusparseCreate(&handle_));
    own(handle_, cusparseDestroy);
    check(cusparseSetStream(handle_, stream_));
    check(cudaMallocHost(&square_, sizeof(double)));
    own(square_, cudaFreeHost);
    for (cudaEvent_t& event : done_) {
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
      own(event, cudaEventDestroy);
    }
    for (Dense* v : {&x_, &r_, &p_, &ap_, &y_, &z_}) {
      check(cusparseCreateDnVec(&v->handle, n_, v->data = allocate<double>(n_), CUDA_R_64F));
      own(v->handle, cusparseDestroyDnVec);
    }
    b_ = allocate<double>(n_);
    scalars_ = allocate<Scalars>(1);
    prepare_product(a);
    if (preconditioner == Preconditioner::jacobi) {
      std::vector<double> w(a.diagonal().begin(), a.diagonal().end());
      for (double& value : w) value = 1 / value;
      w_ = allocate(w.size(), w.data());
    } else {
      factorise(a);
    }
    record_iteration();
  }

  void upload(std::span<const double> b) {
    check(cudaMemcpy(b_, b.data(), b.size_bytes(), cudaMemcpyDefault));
  }
  void download(std::span<double> x) {
    check(cudaMemcpy(x.data(), x_.data, x.size_bytes(), cudaMemcpyDefault));
  }

  std::int64_t solve(double tolerance, double seconds) {
    const std::size_t bytes = n_ * sizeof(double);
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    check(cudaMemcpyAsync(r_.data, b_, bytes, cudaMemcpyDefault, stream_));
    for (const Dense& v : {x_, p_, ap_}) check(cudaMemsetAsync(v.data, 0, bytes, stream_));
    check(cudaMemsetAsync(scalars_, 0, sizeof(Scalars), stream_));
    step();  // Of length zero: it measures b.
    check(cudaStreamSynchronize(stream_));
    const double goal = tolerance * tolerance * *square_;
    std::int64_t iterations = 0;
    double square = *square_;
    for (; square > goal && std::chrono::steady_clock::now() < end; ++iterations) {
      check(cudaGraphLaunch(iteration_, stream_));
      check(cudaEventRecord(done_[iterations % 2], stream_));
      check(cudaEventSynchronize(done_[1 - iterations % 2]));
      square = *static_cast<volatile double*>(square_);
    }
    check(cudaStreamSynchronize(stream_));
    return square <= goal ? iterations : -1;
  }

 private:
  struct Dense {
    double* data;
    cusparseDnVecDescr_t handle;
  };
  struct Sparse {
    int entries;
    int* start;
    int* column;
    double* value;
    cusparseSpMatDescr_t handle;
  };

  Sparse upload_matrix(const Matrix& a, bool lower_only) {
    const auto row_start = a.row_start();
    const auto columns = a.columns();
    const auto values = a.values();
    std::vector<int> start{0};
    std::vector<int> column;
    std::vector<double> value;
    column.reserve(a.nonzeros());
    value.reserve(a.nonzeros());
    for (Index i = 0; i < n_; ++i) {
      Index k = row_start[i];
      const auto copy_until = [&](Index limit) {
        for (; k < row_start[i + 1] && columns[k] < limit; ++k) {
          column.push_back(columns[k]);
          value.push_back(values[k]);
        }
      };
      copy_until(i);
      column.push_back(i);
      value.push_back(a.diagonal()[i]);
      if (!lower_only) copy_until(n_);
      start.push_back(static_cast<int>(column.size()));
    }
    Sparse m{start.back(), allocate(start.size(), start.data()), allocate(column.size(), column.data()),
             allocate(value.size(), value.data())};
    check(cusparseCreateCsr(&m.handle, n_, n_, m.entries, m.start, m.column, m.value, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    own(m.handle, cusparseDestroySpMat);
    return m;
  }

  template <class Call, class Last>
  void product(Call call, Last last) {
    check(call(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a_.handle, p_.handle, &zero, ap_.handle,
               CUDA_R_64F, CUSPARSE_SPMV_CSR_ALG1, last));
  }

  /// Side 0 is y = L⁻¹r, and side 1 is z = L⁻ᵀy.
  template <class Call, class... Last>
  void triangle(Call call, int side, Last... last) {
    check(call(handle_, side == 0 ? CUSPARSE_OPERATION_NON_TRANSPOSE : CUSPARSE_OPERATION_TRANSPOSE, &one,
               l_.handle, (side == 0 ? r_ : y_).handle, (side == 0 ? y_ : z_).handle, CUDA_R_64F,
               CUSPARSE_SPSV_ALG_DEFAULT, solves_[side], last...));
  }

  void prepare_product(const Matrix& a) {
    a_ = upload_matrix(a, false);
    std::size_t bytes = 0;
    product(cusparseSpMV_bufferSize, &bytes);
    product(cusparseSpMV_preprocess, product_space_ = allocate<char>(bytes));
  }

  void factorise(const Matrix& a) {
    l_ = upload_matrix(a, true);
    cusparseMatDescr_t kind = nullptr;
    check(cusparseCreateMatDescr(&kind));
    own(kind, cusparseDestroyMatDescr);
    csric02Info_t info = nullptr;
    check(cusparseCreateCsric02Info(&info));
    own(info, cusparseDestroyCsric02Info);
    const auto factor = [&](auto call, auto... last) {
      check(call(handle_, n_, l_.entries, kind, l_.value, l_.start, l_.column, info, last...));
    };
    int factor_bytes = 0;
    factor(cusparseDcsric02_bufferSize, &factor_bytes);
    char* space = allocate<char>(factor_bytes);
    factor(cusparseDcsric02_analysis, CUSPARSE_SOLVE_POLICY_USE_LEVEL, space);
    factor(cusparseDcsric02, CUSPARSE_SOLVE_POLICY_USE_LEVEL, space);

    cusparseFillMode_t fill = CUSPARSE_FILL_MODE_LOWER;
    check(cusparseSpMatSetAttribute(l_.handle, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof(fill)));
    for (const int side : {0, 1}) {
      check(cusparseSpSV_createDescr(&solves_[side]));
      own(solves_[side], cusparseSpSV_destroyDescr);
      std::size_t bytes = 0;
      triangle(cusparseSpSV_bufferSize, side, &bytes);
      triangle(cusparseSpSV_analysis, side, allocate<char>(bytes));
    }
  }

  void step() {
    update<<<blocks, threads, 0, stream_>>>(n_, w_, p_.data, ap_.data, x_.data, r_.data, scalars_);
    close_iteration<<<1, 1, 0, stream_>>>(scalars_, square_);
    check(cudaGetLastError());
  }

  void record_iteration() {
    check(cudaStreamSynchronize(stream_));
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal));
    if (w_ == nullptr) {
      for (const int side : {0, 1}) triangle(cusparseSpSV_solve, side);
      dot<<<blocks, threads, 0, stream_>>>(n_, r_.data, z_.data, &scalars_->rho);
    }
    direct<<<blocks, threads, 0, stream_>>>(n_, w_, w_ != nullptr ? r_.data : z_.data, p_.data, scalars_);
    product(cusparseSpMV, product_space_);
    dot<<<blocks, threads, 0, stream_>>>(n_, p_.data, ap_.data, &scalars_->curvature);
    step();
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(stream_, &graph));
    own(graph, cudaGraphDestroy);
    check(cudaGraphInstantiate(&iteration_, graph, 0));
    own(iteration_, cudaGraphExecDestroy);
  }

  int n_;
  cudaStream_t stream_ = nullptr;
  cusparseHandle_t handle_ = nullptr;
  Sparse a_{};
  Sparse l_{};
  Dense x_{}, r_{}, p_{}, ap_{}, y_{}, z_{};
  double* b_ = nullptr;
  double* w_ = nullptr;  ///< The inverse diagonal, for Jacobi's preconditioner only.
  char* product_space_ = nullptr;
  std::array<cusparseSpSVDescr_t, 2> solves_{};
  Scalars* scalars_ = nullptr;
  double* square_ = nullptr;  ///< On the host, where the device writes it.
  std::array<cudaEvent_t, 2> done_{};
  cudaGraphExec_t iteration_ = nullptr;
};

CusparseCg::CusparseCg(const Matrix& a, Preconditioner preconditioner)
    : state_(std::make_unique<State>(a, preconditioner)) {}
CusparseCg::~CusparseCg() = default;

void CusparseCg::upload(std::span<const double> b) { state_->upload(b); }
std::int64_t CusparseCg::solve(double tolerance, double seconds) { return state_->solve(tolerance, seconds); }
void CusparseCg::download(std::span<double> x) { state_->download(x); }

}  // namespace gabp::bench
