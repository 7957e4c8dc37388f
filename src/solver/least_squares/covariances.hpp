#pragma once

#include "gabp/marginals.hpp"
#include "methods/least_squares/objective.hpp"

namespace gabp {

/// The marginals of HᵀWH but for the means, in the caller's units, for a model that is observable. They come
/// from that matrix where its rounding errors allow, and otherwise from a QR factorisation. `formed` is the
/// matrix if it is at hand.
Marginals covariances_of(const Objective& objective, const Matrix* formed, bool needs_qr,
                         const MarginalOptions& options);

}  // namespace gabp
