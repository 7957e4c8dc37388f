#pragma once

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace gabp::kernels {

/// While it lives, this thread rounds denormal results to zero. A response that decays away from its
/// source fills float vectors with them, and many processors are a hundred times slower on each.
class FlushDenormals {
 public:
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
#ifdef __SSE2__
  explicit FlushDenormals(bool wanted) : wanted_(wanted), saved_(wanted ? _mm_getcsr() : 0) {
    if (wanted_) _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON);
  }
  ~FlushDenormals() {
    if (wanted_) _mm_setcsr(saved_);
  }

 private:
  bool wanted_;
  unsigned saved_;
#else
  explicit FlushDenormals(bool /*wanted*/) {}
#endif
};

}  // namespace gabp::kernels
