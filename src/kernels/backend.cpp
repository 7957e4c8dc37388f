#include "kernels/backend.hpp"

#include "gabp/error.hpp"

namespace gabp::kernels {

const Backend& backend_for(Device device) {
  if (device == Device::cpu) return cpu_backend();
  throw InputError("this build of gabp has no CUDA back end; use the cpu device");
}

}  // namespace gabp::kernels
