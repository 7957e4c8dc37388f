#pragma once

#include "kernels/array.hpp"
#include "methods/route.hpp"

namespace gabp {

/// Turns the state of a CG into its report.
class CgProgress {
 public:
  explicit CgProgress(const kernels::Backend& backend) : state_(backend, 1) { state_.zero(); }

  [[nodiscard]] kernels::CgState* state() { return state_.data(); }
  void reset() { state_.zero(); }
  void mark_start() { first_ = state_.get(0); }
  /// `epsilon` is the precision of the method's vectors.
  [[nodiscard]] Step report(double epsilon) const;

 private:
  kernels::Array<kernels::CgState> state_;
  kernels::CgState first_{};
};

}  // namespace gabp
