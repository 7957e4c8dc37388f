#include "analysis/convergence/structure.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "graph/traversal.hpp"

namespace gabp {

Structure structure_of(const Csr& a) {
  const Traversal graph(a);
  Structure result{.size = a.size,
                   .nonzeros = a.nonzeros(),
                   .symmetric = true,
                   .components = graph.components(),
                   .forest = graph.is_forest()};
  std::vector<bool> strict(a.size);
  bool weak = true;
  for (Index i = 0; i < a.size; ++i) {
    const double diagonal = a.diagonal[i];
    ++(diagonal > 0   ? result.positive_diagonals
       : diagonal < 0 ? result.negative_diagonals
                      : result.zero_diagonals);
    double sum = 0;
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) sum += std::abs(a.value[k]);
    const double margin = diagonal == 0 && sum == 0 ? 0 : 1 - sum / std::abs(diagonal);
    const double rounding = (4 + a.degree(i)) * std::numeric_limits<double>::epsilon();
    strict[i] = margin > rounding;
    weak = weak && margin >= -rounding;
    if (margin < result.worst_margin) {
      result.worst_margin = margin;
      result.worst_row = i;
    }
  }

  bool irreducible = true;
  for (Index component = 0; component < graph.components(); ++component) {
    irreducible = irreducible && std::any_of(graph.order.begin() + graph.component_start[component],
                                             graph.order.begin() + graph.component_start[component + 1],
                                             [&](Index i) { return strict[i]; });
  }
  if (!weak) {
    result.dominance = Dominance::none;
  } else if (std::find(strict.begin(), strict.end(), false) != strict.end()) {
    result.dominance = irreducible ? Dominance::irreducible : Dominance::weak;
  }
  return result;
}

Structure structure_of(const Matrix& matrix) {
  Structure result = structure_of(csr_of(matrix));
  result.nonzeros = matrix.nonzeros();
  result.symmetric = matrix.known_value_entries().empty();
  return result;
}

}  // namespace gabp
