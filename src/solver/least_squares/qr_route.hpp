// Corrections from the triangle of a QR factorisation, with x and the gradient in twice the precision. These
// corrected semi-normal equations converge while H's condition number, with its columns scaled, is under
// 1e13.
#pragma once

#include <string>

#include "methods/least_squares/observability.hpp"
#include "methods/least_squares/qr.hpp"
#include "solver/least_squares/fit.hpp"

namespace gabp {

class QrRoute {
 public:
  /// Factorises, and finds out whether x is determined. Borrows the objective.
  QrRoute(const Objective& objective, int threads);

  /// Its status may also be `too_large`.
  [[nodiscard]] const Observability& observability() const { return observability_; }
  /// If x is determined: improves it until it passes or cannot go on.
  Status refine(Fit& fit) const;

  [[nodiscard]] std::string summary() const;

 private:
  QrTriangle triangle_;
  Observability observability_;
};

}  // namespace gabp
