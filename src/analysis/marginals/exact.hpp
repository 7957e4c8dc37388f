// The exact routes: two passes on a forest, or a junction tree with selected inversion.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "analysis/marginals/findings.hpp"
#include "analysis/marginals/model.hpp"
#include "gabp/marginals.hpp"
#include "methods/exact/factor.hpp"

namespace gabp {

/// A factorisation of a positive definite matrix. Making one of any other throws a Refusal.
class ExactFactor {
 public:
  virtual ~ExactFactor() = default;
  /// Borrows the factor.
  [[nodiscard]] virtual std::unique_ptr<FactorSolver> solver() const = 0;
  /// May use the factor up, and sets no errors.
  virtual Findings invert(std::span<const VariablePair> pairs) = 0;
};

/// Null, unless the graph is a forest and each pair is an edge or one variable.
std::unique_ptr<ExactFactor> factor_of_forest(const Csr& a, std::span<const VariablePair> pairs);
std::unique_ptr<ExactFactor> factor_of_cliques(const Csr& a, const JunctionTree& tree, int threads);

/// The matrix with a stored zero at each pair that it lacks, or nothing if it lacks none. Rows are sorted.
std::optional<OwnedCsr> with_pairs(const Csr& a, std::span<const VariablePair> pairs);

/// Uses up the factor, which is of the grounded matrix.
Findings exact_findings(const GaussianModel& model, ExactFactor& factor, std::span<const VariablePair> pairs);

}  // namespace gabp
