#pragma once

#include <string>

namespace gabp::petsc {

/// A fixed, symmetric positive definite M⁻¹ near A⁻¹. `factor` is a power of two, the same on all ranks, that
/// brings b within the range of float.
class Approximation {
 public:
  virtual ~Approximation() = default;
  /// Collective. x += M⁻¹b.
  virtual void add(const double* b, double factor, double* x) = 0;
  /// Lines that each end in a newline.
  [[nodiscard]] virtual std::string describe() const = 0;
};

}  // namespace gabp::petsc
