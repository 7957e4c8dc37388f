// The function that least squares minimises, in units in which its squares neither overflow nor vanish.
#pragma once

#include <span>

#include "gabp/least_squares.hpp"
#include "methods/least_squares/weighted_rows.hpp"

namespace gabp {

/// A vector held as two parts, for twice the precision. `low` may be empty.
struct WideVector {
  Vector<double> high;
  Vector<double> low;

  void add(std::span<const double> step);
};

/// ‖v‖, at any scale.
double safe_norm(std::span<const double> v);

/// The ridge becomes rows of H, after the measurements. Its own x_j is the caller's divided by unit(j), which
/// is a power of two.
class Objective {
 public:
  /// Throws InputError for bad weights or a bad ridge.
  Objective(const RectangularMatrix& h, const Weighting& weighting);

  [[nodiscard]] const WeightedRows& rows() const { return rows_; }
  [[nodiscard]] Index unknowns() const { return rows_.unknowns(); }
  [[nodiscard]] Index measurements() const { return measurements_; }
  [[nodiscard]] double unit(Index j) const { return unit_.empty() ? 1 : unit_[j]; }
  /// Of A = HᵀWH.
  [[nodiscard]] std::span<const double> diagonal() const { return diagonal_; }
  /// A lower bound on A's eigenvalues, from the rows that measure a single unknown.
  [[nodiscard]] double least_prior() const { return least_prior_; }

  /// A power of two that brings the weighted z near 1. Throws InputError unless z fits H and is finite.
  [[nodiscard]] double scale_for(std::span<const double> z) const;

  /// g = HᵀW(z − Hx) + load, summed as if in twice the precision, since its rounding errors return multiplied
  /// by A's condition number. An empty z, x or load is zero. Returns the measurements' Σ w_i (z_i − H_i x)².
  double gradient(std::span<const double> z, const WideVector& x, std::span<const double> load,
                  Vector<double>& g) const;

  struct Sizes {
    double plain;   ///< In the caller's units, but for a constant factor.
    double scaled;  ///< With each row divided by its diagonal entry.
  };
  [[nodiscard]] Sizes sizes_of_gradient(std::span<const double> g) const;

  /// ‖e‖ / ‖x‖, in the caller's units or the objective's, whichever is larger.
  [[nodiscard]] double relative(std::span<const double> e, std::span<const double> x) const;
  /// A bound on that, from the norm of e alone.
  [[nodiscard]] double relative(double size, std::span<const double> x) const;

 private:
  /// In the caller's units, over the largest unit.
  [[nodiscard]] double callers_norm(std::span<const double> x) const;
  void choose_units();

  WeightedRows rows_;
  Index measurements_;
  Vector<double> unit_;  ///< Empty if all are 1.
  double smallest_unit_ = 1;
  double largest_unit_ = 1;
  Vector<double> diagonal_;
  double least_prior_ = 0;
};

}  // namespace gabp
