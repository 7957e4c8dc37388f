// Successive over-relaxation, which is Gauss-Seidel at ω = 1.
#include <algorithm>
#include <cmath>

#include "methods/spectrum/lanczos.hpp"
#include "methods/stationary/sweeps.hpp"

namespace gabp {
namespace {

class SorIteration final : public SweepIteration {
 public:
  SorIteration(const SweptMatrix& a, double omega)
      : SweepIteration(a), omega_(omega), lower_sum_(row_array()) {}

 private:
  void begin() override {
    iterate(0).zero();
    lower_sum_.zero();
    advance();
  }
  void sweep(const kernels::SweptSystem& system) override {
    layout().run(kernels::SorSweep{{{}, system}, omega_, lower_sum_.data()});
  }

  double omega_;
  kernels::Array<double> lower_sum_;
};

}  // namespace

std::unique_ptr<SweepIteration> sor_iteration(const SweptMatrix& a, double omega) {
  return std::make_unique<SorIteration>(a, omega);
}

/// Young's ω = 2 / (1 + √(1 − ρ²)), with ρ the radius of Jacobi's iteration.
double choose_relaxation(const Csr& a, const SweptMatrix& swept) {
  if (!has_one_sign(a)) return 1;
  const auto gap_is_known = [](Interval before, Interval now) {
    return now.high >= 1 || now.high - before.high < 0.03 * (1 - now.high);
  };
  const Interval spectrum = jacobi_spectrum(a, swept.matrix, 5000, gap_is_known).ritz;
  // An eigenvalue near −1 slows Jacobi but not Gauss-Seidel, as on mass matrices, and must not drive ω to 2.
  const double radius = spectrum.low > -0.95 ? std::max(spectrum.high, -spectrum.low) : spectrum.high;
  return radius < 1 - 1e-12 ? 2 / (1 + std::sqrt(1 - radius * radius)) : 1;
}

}  // namespace gabp
