#pragma once

#include <memory>

#include "methods/route.hpp"

namespace gabp {

/// The set-up of a textbook message schedule or of a stationary baseline, as `options` names it.
std::unique_ptr<Route> stationary_route(const Csr& a, const Options& options, kernels::Hardware hardware);

}  // namespace gabp
