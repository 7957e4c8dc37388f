#pragma once

#include <memory>

#include "methods/pass/message_pass.hpp"
#include "methods/route.hpp"

namespace gabp {

/// gabp-multilevel: aggregation multigrid smoothed by the message pass, with the K-cycle of Notay and
/// Vassilevski (2008), inside flexible CG.
std::unique_ptr<Route> multilevel_route(const Csr& a, const PassSettings& settings);

}  // namespace gabp
