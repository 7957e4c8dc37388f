// A run of one method under the stopping rule, within a budget of work.
#pragma once

#include <span>

#include "methods/route.hpp"

namespace gabp {

struct Trial {
  Result result;
  bool cut_short = false;    ///< The budget ended it.
  double last_residual = 1;  ///< The method's own estimate.
};

/// `route` is for `a`. `work` is in the units of Route::Traits::work.
Trial run_trial(const Matrix& a, const Route& route, std::span<const double> b, std::span<double> x,
                double tolerance, double work);

}  // namespace gabp
