// The exact routes. On a forest the cliques are the edges, so that factorising sends the messages from the
// leaves to the roots, and selected inversion sends them back.
#pragma once

#include <optional>
#include <span>

#include "analysis/marginals/findings.hpp"
#include "analysis/marginals/model.hpp"
#include "gabp/marginals.hpp"
#include "methods/exact/clique_factor.hpp"

namespace gabp {

/// Nothing, unless the graph is a forest and each pair is an edge or one variable. Its storage is null if a
/// precision is not positive.
std::optional<CliqueFactor> forest_factor(const Csr& a, std::span<const VariablePair> pairs);

/// The matrix with a stored zero at each pair that it lacks, or nothing if it lacks none. Rows are sorted.
std::optional<OwnedCsr> with_pairs(const Csr& a, std::span<const VariablePair> pairs);

/// Uses up the factor, which is of the grounded matrix.
Findings exact_findings(const GaussianModel& model, CliqueFactor factor, std::span<const VariablePair> pairs,
                        int threads);

}  // namespace gabp
