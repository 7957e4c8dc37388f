// Jacobi's method.
#include "methods/stationary/sweeps.hpp"

namespace gabp {
namespace {

class JacobiIteration final : public SweepIteration {
 public:
  explicit JacobiIteration(const SweptMatrix& a) : SweepIteration(a) {}

 private:
  void begin() override {}  // D⁻¹b is iterate 1 already.
  void sweep(const kernels::SweptSystem& system) override {
    layout().run(kernels::JacobiSweep{{{}, system}});
  }
};

}  // namespace

std::unique_ptr<SweepIteration> jacobi_iteration(const SweptMatrix& a) {
  return std::make_unique<JacobiIteration>(a);
}

}  // namespace gabp
