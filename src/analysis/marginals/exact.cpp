#include "analysis/marginals/exact.hpp"

#include <algorithm>
#include <cmath>

#include <numeric>
#include <utility>

#include "analysis/marginals/conditioning.hpp"
#include "analysis/marginals/selected_inverse.hpp"
#include "graph/traversal.hpp"

#include "sparse/assembly.hpp"

namespace gabp {
namespace {

bool has_too_many_edges_for_a_forest(const Csr& a) {
  std::int64_t ends = 0;
  for (Index k = 0; k < a.entries() && ends < 2 * std::int64_t{a.size}; ++k) ends += a.value[k] != 0 ? 1 : 0;
  return a.size > 0 && ends >= 2 * std::int64_t{a.size};
}

/// Leaves come first, and each column is a supernode: a variable and its parent.
struct ForestArrays {
  explicit ForestArrays(const Traversal& forest)
      : counting(forest.order.size() + 1),
        order(forest.order.rbegin(), forest.order.rend()),
        start(counting.size()),
        row(order.size() + forest.edges),
        value(row.size()) {
    std::iota(counting.begin(), counting.end(), 0);
    start[0] = 0;
  }

  Vector<std::int64_t> counting;
  Vector<std::int64_t> order;
  Vector<std::int64_t> start;
  Vector<std::int64_t> row;
  Vector<double> value;
};

/// (P G P)_ij = G_ij − c_i − c_j within a floating component, where c is G·1/m less half its own mean.
std::vector<double> centring_terms(const GaussianModel& model, const CliqueFactor& factor) {
  if (model.floating().count() == 0) return {};
  std::vector<double> weights(factor.size());
  for (Index i = 0; i < factor.size(); ++i) weights[i] = model.shared_weight(i, i);
  std::vector<double> terms(factor.size());
  factor.solver()->solve(weights.data(), terms.data());
  std::vector<double> centred = terms;
  model.centre(centred);
  std::ranges::transform(terms, centred, terms.begin(), [](double u, double v) { return (u + v) / 2; });
  return terms;
}

}  // namespace

std::optional<CliqueFactor> forest_factor(const Csr& a, std::span<const VariablePair> pairs) {
  if (has_too_many_edges_for_a_forest(a)) return std::nullopt;
  const Traversal forest(a);
  const auto is_clique = [&](VariablePair pair) {
    const auto [i, j] = pair;
    return i == j || forest.parent[i] == j || forest.parent[j] == i;
  };
  if (!forest.is_forest() || !std::ranges::all_of(pairs, is_clique)) return std::nullopt;

  const auto own = std::make_shared<ForestArrays>(forest);
  auto& [counting, order, start, row, value] = *own;
  Vector<Index> column(a.size);
  for (Index j = 0; j < a.size; ++j) {
    column[order[j]] = j;
    start[j + 1] = start[j] + (forest.parent[order[j]] == Traversal::root ? 1 : 2);
    row[start[j]] = j;
    value[start[j]] = a.diagonal[order[j]];
  }
  for (Index j = 0; j < a.size; ++j) {
    const std::int64_t i = order[j];
    const double precision = value[start[j]];
    if (!(precision > 0)) return CliqueFactor();
    const double root = value[start[j]] = std::sqrt(precision);
    if (forest.parent[i] == Traversal::root) continue;
    const std::int64_t parent = row[start[j] + 1] = column[forest.parent[i]];
    value[start[parent]] -= forest.coupling[i] / precision * forest.coupling[i];
    value[start[j] + 1] = forest.coupling[i] / root;
  }
  return CliqueFactor{{a.size, counting.data(), start.data(), start.data(), row.data(), value.data()},
                      value.data(),
                      order.data(),
                      own};
}

std::optional<OwnedCsr> with_pairs(const Csr& a, std::span<const VariablePair> pairs) {
  std::vector<VariablePair> missing;
  for (const auto [i, j] : pairs) {
    if (i != j && !std::binary_search(a.column + a.start[i], a.column + a.start[i + 1], j))
      missing.push_back({i, j});
  }
  if (missing.empty()) return std::nullopt;
  return gather_rows<Mirror::yes>(a.size, 0, [&](const auto& visit) {
    for (Index i = 0; i < a.size; ++i) {
      visit(i, i, a.diagonal[i]);
      for (Index k = a.start[i]; k < a.start[i + 1] && a.column[k] < i; ++k)
        visit(i, a.column[k], a.value[k]);
    }
    for (const auto [i, j] : missing) visit(i, j, 0.0);
  });
}

Findings exact_findings(const GaussianModel& model, CliqueFactor factor, std::span<const VariablePair> pairs,
                        int threads) {
  const Csr a = model.grounded();
  Findings found;
  const std::vector<double> terms = centring_terms(model, factor);
  const auto centred = [&](double covariance, Index i, Index j) {
    return model.shared_weight(i, j) > 0 ? covariance - terms[i] - terms[j] : covariance;
  };

  const SelectedInverse inverse(std::move(factor), threads);
  found.variances = inverse.variances();
  double trace = 0;  // Of Â⁻¹: the change of the log-determinant per unit added to Â's diagonal.
  for (Index i = 0; i < a.size; ++i) {
    trace += a.diagonal[i] * found.variances[i];
    found.variances[i] = std::max(0.0, centred(found.variances[i], i, i));
  }
  found.covariances.reserve(pairs.size());
  for (const auto [i, j] : pairs) found.covariances.push_back(centred(inverse.covariance(i, j), i, j));
  found.log_determinant = inverse.log_determinant();
  found.log_determinant_error = entry_rounding * (trace + std::abs(found.log_determinant));
  return found;
}

}  // namespace gabp
