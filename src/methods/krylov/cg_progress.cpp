#include "methods/krylov/cg_progress.hpp"

#include <cmath>

namespace gabp {

Step CgProgress::report(double epsilon) const {
  const kernels::CgState now = state_.get(0);
  Step step{.residual = std::sqrt(kernels::ratio(now.plain, first_.plain)),
            .scaled = std::sqrt(kernels::ratio(now.scaled, first_.scaled)),
            .size = std::sqrt(kernels::ratio(now.scaled_terms, first_.scaled))};
  const bool broke_down = now.alpha == 0 || (needs_definite_ && !(now.curvature > 0));
  if (broke_down && now.plain > 0) step.failure = Status::not_definite;
  // Refresh the residual before its rounding errors matter (van der Vorst and Ye 2000), but not before it has
  // fallen.
  const double margin = std::pow(60 * epsilon, 2);
  const auto noisy = [&](double square, double terms, double first) {
    return square < margin * terms && (square < first / 16 || margin * terms > 1e3 * first);
  };
  step.exhausted =
      noisy(now.plain, now.plain_terms, first_.plain) || noisy(now.scaled, now.scaled_terms, first_.scaled);
  return step;
}

}  // namespace gabp
