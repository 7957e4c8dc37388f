#include "methods/stationary/stationary.hpp"

#include <fmt/core.h>

#include "methods/stationary/routes.hpp"
#include "sparse/parallel.hpp"

namespace gabp {
namespace {

/// The classical methods gather too little to repay other numbers.
NumberingGoals goals_for(Method method, const Csr& a) {
  switch (method) {
    case Method::gabp_sync:
    case Method::gabp_damped:
      return {.near = is_scattered(a)};
    case Method::gabp_serial:
    case Method::gabp_reweighted:
    case Method::gabp_loaded:
      return {.near = is_scattered(a), .in_turn = true};
    case Method::gabp_async: {
      // A large mesh that is already in order gains nothing from levels, as it waits on memory.
      const bool near = is_scattered(a);
      return {.near = near, .in_turn = true, .levelled = near || a.size < smallest_beyond_caches};
    }
    default:
      return {};
  }
}

std::unique_ptr<Route> route_as_numbered(const Csr& a, const Options& options, kernels::Hardware hardware) {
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

}  // namespace

std::unique_ptr<Route> stationary_route(const Csr& a, const Options& options, kernels::Hardware hardware) {
  const auto make = [&](const Csr& matrix) { return route_as_numbered(matrix, options, hardware); };
  auto other = hardware.backend->on_host() ? renumber(a, goals_for(options.method, a)) : std::nullopt;
  return other ? renumbered_route(std::move(*other), make) : make(a);
}

}  // namespace gabp
