// Stands in for the CUDA back end in a build without it.
#include "gabp/error.hpp"
#include "kernels/backend.hpp"

namespace gabp::kernels {

const Backend& cuda_backend() {
  throw InputError("this build of gabp has no CUDA back end; rebuild it with nvcc, or use the cpu device");
}

}  // namespace gabp::kernels
