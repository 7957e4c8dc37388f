#pragma once

#include <memory>

#include "methods/route.hpp"

namespace gabp {

/// Marginalises the variables with at most `neighbours` neighbours exactly, and solves the core with `make`.
std::unique_ptr<Route> marginalising_route(const Csr& a, int neighbours, kernels::Hardware hardware,
                                           const RouteMaker& make);

}  // namespace gabp
