#pragma once

#include <functional>
#include <memory>
#include <string>

#include "adapters/petsc/rank_rows.hpp"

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

/// Collective. For an approximation that hands other rows to another one.
using ApproximationMaker = std::function<std::unique_ptr<Approximation>(RankRows)>;

}  // namespace gabp::petsc
