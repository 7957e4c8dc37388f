// Variances from the triangle of a QR factorisation, for models too ill-conditioned for any other route.
#pragma once

#include "gabp/marginals.hpp"
#include "methods/least_squares/qr.hpp"

namespace gabp {

/// The largest A_jj·variance_j, which is A's condition number as the variances feel it, whatever the units.
double largest_inflation(std::span<const double> diagonal, std::span<const double> variances);

/// Takes in the relative error of the weakest direction, to which the rounding of every row contributes.
void add_rounding(double error_of_a_row, Marginals& found);

/// Fills the variances, covariances, log-determinant and errors of A = RᵀR, whose diagonal is given.
void invert_qr(const QrTriangle& triangle, std::span<const double> diagonal, const MarginalOptions& options,
               Marginals& found);

}  // namespace gabp
