#pragma once

#include <dlfcn.h>
#include <omp.h>

#include <mutex>

namespace gabp {

/// Holds the libraries to the caller's thread count while it lives. CHOLMOD's own loops would start four
/// threads for little work, and OpenBLAS has one count for the whole process, restored by the last to leave.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) : levels_(omp_get_max_active_levels()) {
    if (blas().parallelism == nullptr || blas().parallelism() != openmp_blas) omp_set_max_active_levels(0);
    const std::scoped_lock lock(blas().mutex);
    if (blas().set != nullptr && blas().users++ == 0) {
      blas().saved = blas().get();
      if (threads < blas().saved) blas().set(threads);
    }
  }
  ~ThreadLimit() {
    omp_set_max_active_levels(levels_);
    const std::scoped_lock lock(blas().mutex);
    if (blas().set != nullptr && --blas().users == 0 && blas().get() != blas().saved)
      blas().set(blas().saved);
  }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

 private:
  static constexpr int openmp_blas = 2;  ///< That build of OpenBLAS deadlocks if it is denied its threads.

  /// The functions are null under another BLAS.
  struct OpenBlas {
    int (*get)() = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "openblas_get_num_threads"));
    void (*set)(int) = reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "openblas_set_num_threads"));
    int (*parallelism)() = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "openblas_get_parallel"));
    std::mutex mutex;
    int users = 0;
    int saved = 1;
  };
  static OpenBlas& blas() {
    static OpenBlas instance;
    return instance;
  }

  int levels_;
};

}  // namespace gabp
