#include "methods/stationary/stationary.hpp"

#include <fmt/core.h>

#include "methods/stationary/routes.hpp"
#include "sparse/parallel.hpp"

namespace gabp {

std::unique_ptr<Route> stationary_route(const Csr& a, const Options& options, kernels::Hardware hardware) {
  const Method method = options.method;
  const bool on_host_only = (method == Method::gabp_async && hardware.backend->on_host()) ||
                            method == Method::gabp_residual || method == Method::gabp_tree ||
                            method == Method::gabp_loaded;
  if (!on_host_only) return sweep_route(a, options, hardware);
  if (!hardware.backend->on_host()) {
    throw InputError(fmt::format("{} runs only on the cpu device; use that, or gabp-sync", name(method)));
  }
  if (method == Method::gabp_async) return asynchronous_route(a, threads_for(a.nonzeros(), hardware.threads));
  if (method == Method::gabp_loaded) return loaded_route(a, options.loading, hardware.threads);
  return method == Method::gabp_tree ? forest_route(a) : residual_driven_route(a);
}

}  // namespace gabp
