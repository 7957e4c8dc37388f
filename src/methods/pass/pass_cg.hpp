#pragma once

#include <memory>

#include "methods/pass/message_pass.hpp"
#include "methods/route.hpp"

namespace gabp {

/// gabp-cg: conjugate gradients preconditioned by one message pass, in Eisenstat's form (1981).
std::unique_ptr<Route> pass_cg_route(const Csr& a, const PassSettings& settings);

}  // namespace gabp
