#pragma once

#include "kernels/array.hpp"
#include "methods/route.hpp"

namespace gabp {

/// Turns the state of a CG into its report.
class CgProgress {
 public:
  /// If `needs_definite`, a direction of negative curvature is a failure.
  CgProgress(const kernels::Backend& backend, bool needs_definite)
      : state_(backend, 1), needs_definite_(needs_definite) {
    state_.zero();
  }

  [[nodiscard]] kernels::CgState* state() { return state_.data(); }
  void reset() { state_.zero(); }
  void mark_start() { first_ = state_.get(0); }
  /// `epsilon` is the precision of the method's vectors.
  [[nodiscard]] Step report(double epsilon) const;

 private:
  kernels::Array<kernels::CgState> state_;
  kernels::CgState first_{};
  bool needs_definite_;
};

}  // namespace gabp
