// Corrections from the default solver on HᵀWH, or on its sparse part if there are dense rows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gabp/solver.hpp"
#include "methods/least_squares/deflation.hpp"

namespace gabp {

class FormedEquations {
 public:
  /// Borrows the rows, of which `dense` are kept out of the matrix.
  FormedEquations(const WeightedRows& rows, std::span<const Index> dense, const Options& options);
  FormedEquations(const FormedEquations&) = delete;
  FormedEquations& operator=(const FormedEquations&) = delete;
  ~FormedEquations() = default;

  /// Aims at options.default_tolerance.
  Result correct(std::span<const double> g, std::span<double> e, const Options& options);
  /// The same where A may be singular, for a g in its range.
  Result correct_in_range(std::span<const double> g, std::span<double> e, const Options& options);

  [[nodiscard]] std::string summary() const;
  /// HᵀWH, unless dense rows were kept out of it.
  [[nodiscard]] const Matrix* whole_matrix() const { return dense_.empty() ? &solver_.matrix() : nullptr; }

 private:
  Result correct_with_dense_rows(std::span<const double> g, std::span<double> e, const Options& options);
  [[nodiscard]] bool has_failed_to_factorise() const;

  const WeightedRows* rows_;
  std::vector<Index> dense_;
  Solver<> solver_;
  Result latest_;                         ///< Of solver_.
  std::optional<Deflation> deflation_;    ///< Over solver_, if there are dense rows.
  std::optional<Solver<>> just_regular_;  ///< Factorises A with a shift, where A itself would not.
};

}  // namespace gabp
