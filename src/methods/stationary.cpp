#include "methods/stationary.hpp"

namespace gabp {

std::unique_ptr<Route> stationary_route(const Csr& /*a*/, const Options& /*options*/,
                                        kernels::Hardware /*hardware*/) {
  throw InputError("this method is not implemented yet");
}

}  // namespace gabp
