// The routes among which stationary_route chooses.
#pragma once

#include <memory>

#include "methods/route.hpp"
#include "methods/stationary/numbering.hpp"

namespace gabp {

/// gabp-sync, gabp-damped, gabp-serial, gabp-reweighted, jacobi, gauss-seidel and sor; on a device,
/// gabp-async.
std::unique_ptr<Route> sweep_route(const Csr& a, const Options& options, kernels::Hardware hardware);

// These run on the host.
/// Starts exactly `threads` threads, however small the matrix.
std::unique_ptr<Route> asynchronous_route(const Csr& a, int threads);
std::unique_ptr<Route> residual_driven_route(const Csr& a);
std::unique_ptr<Route> forest_route(const Csr& a);
std::unique_ptr<Route> loaded_route(const Csr& a, std::optional<double> loading, int threads);
/// Runs the route of `make` under the other numbers.
std::unique_ptr<Route> renumbered_route(Renumbered matrix, const RouteMaker& make);

}  // namespace gabp
