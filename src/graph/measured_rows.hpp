// A general Gaussian factor graph, assembled as it grows into the weighted rows of a least-squares problem.
#pragma once

#include <span>
#include <vector>

#include "gabp/model.hpp"
#include "sparse/rectangular.hpp"

namespace gabp {

/// Noise with the covariance L D Lᵀ, for a unit lower triangular L, becomes independent with the variances D
/// when the jacobian and the value are multiplied by L⁻¹. The calls behave as those of Model do.
class MeasuredRows {
 public:
  Index add_variables(Index count, Index dimension);
  Index add(const Measurements& given);
  void set_values(Index first, std::span<const double> values);

  [[nodiscard]] Index variables() const { return static_cast<Index>(variable_start_.size() - 1); }
  [[nodiscard]] Index measurements() const { return measurements_; }
  [[nodiscard]] Index dimension(Index variable) const;
  /// The first unknown of each variable, with the end.
  [[nodiscard]] std::span<const Index> variable_start() const { return variable_start_; }

  [[nodiscard]] RectangularMatrix matrix() const { return tidied(rows_, 0); }
  [[nodiscard]] std::span<const double> weights() const { return weights_; }
  [[nodiscard]] std::span<const double> values() const { return values_; }

 private:
  /// The measurements of one call.
  struct Batch {
    Index first;
    Index first_row;
    Index height;               ///< Of each measurement.
    std::vector<double> lower;  ///< L by rows, for all or for each. Empty if the noise is independent.

    [[nodiscard]] const double* lower_of(Index place) const;
  };

  [[nodiscard]] Index width_of(const Measurements& given, Index place) const;
  void append_noise(const Measurements& given, Batch& batch);
  void append_rows(const Measurements& given, const Batch& batch);

  std::vector<Index> variable_start_{0};
  std::vector<Batch> batches_;
  Index measurements_ = 0;
  SparseRows rows_;
  Vector<double> weights_;
  Vector<double> values_;
};

}  // namespace gabp
