#include "analysis/marginals/exact.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/marginals/conditioning.hpp"
#include "analysis/marginals/log_sum.hpp"
#include "analysis/marginals/selected_inverse.hpp"
#include "methods/exact/forest_factor.hpp"
#include "sparse/assembly.hpp"

namespace gabp {
namespace {

bool has_too_many_edges_for_a_forest(const Csr& a) {
  if (a.entries() < 2 * std::int64_t{a.size}) return false;
  std::int64_t ends = 0;
  for (Index k = 0; k < a.entries() && ends < 2 * std::int64_t{a.size}; ++k) ends += a.value[k] != 0 ? 1 : 0;
  return a.size > 0 && ends >= 2 * std::int64_t{a.size};
}

Refusal failed_pivot() {
  return not_definite("elimination met a precision that is not positive, so it is indefinite or singular");
}

class TwoPasses final : public ExactFactor {
 public:
  TwoPasses(const Csr& a, Traversal forest) : factor_(a, std::move(forest)) {
    if (!factor_.is_definite()) throw failed_pivot();
  }

  [[nodiscard]] std::unique_ptr<FactorSolver> solver() const override { return factor_.solver(); }

  Findings invert(std::span<const VariablePair> pairs) override {
    Findings found{.variances = factor_.variances()};
    for (const auto [i, j] : pairs) {
      const auto [child, parent] = factor_.forest.parent[i] == j ? std::pair(i, j) : std::pair(j, i);
      found.covariances.push_back((i == j ? 1 : factor_.gain[child]) * found.variances[parent]);
    }
    LogSum sum;
    for (const double precision : factor_.precision) sum.add(precision);
    found.log_determinant = sum.value();
    return found;
  }

 private:
  ForestFactor factor_;
};

class Cliques final : public ExactFactor {
 public:
  Cliques(CliqueFactor factor, int threads) : factor_(std::move(factor)), threads_(threads) {
    if (!factor_.storage) throw failed_pivot();
  }

  [[nodiscard]] std::unique_ptr<FactorSolver> solver() const override { return factor_.solver(); }
  Findings invert(std::span<const VariablePair> pairs) override {
    return selected_inverse(std::move(factor_), pairs, threads_);
  }

 private:
  CliqueFactor factor_;
  int threads_;
};

/// (P G P)_ij = G_ij − c_i − c_j within a floating component, where c is G·1/m less half its own mean.
std::vector<double> centring_terms(const GaussianModel& model, const ExactFactor& factor) {
  if (model.floating().count() == 0) return {};
  const Index size = model.given().size;
  std::vector<double> weights(size);
  for (Index i = 0; i < size; ++i) weights[i] = model.shared_weight(i, i);
  std::vector<double> terms(size);
  factor.solver()->solve(weights.data(), terms.data());
  std::vector<double> centred = terms;
  model.centre(centred);
  std::ranges::transform(terms, centred, terms.begin(), [](double u, double v) { return (u + v) / 2; });
  return terms;
}

}  // namespace

std::unique_ptr<ExactFactor> factor_of_forest(const Csr& a, std::span<const VariablePair> pairs) {
  if (has_too_many_edges_for_a_forest(a)) return nullptr;
  Traversal forest(a);
  const auto is_clique = [&](VariablePair pair) {
    const auto [i, j] = pair;
    return i == j || forest.parent[i] == j || forest.parent[j] == i;
  };
  if (!forest.is_forest() || !std::ranges::all_of(pairs, is_clique)) return nullptr;
  return std::make_unique<TwoPasses>(a, std::move(forest));
}

std::unique_ptr<ExactFactor> factor_of_cliques(const Csr& a, const JunctionTree& tree, int threads) {
  return std::make_unique<Cliques>(tree.cliques(a, threads), threads);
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

Findings exact_findings(const GaussianModel& model, ExactFactor& factor,
                        std::span<const VariablePair> pairs) {
  const Csr a = model.grounded();
  const std::vector<double> terms = centring_terms(model, factor);
  const auto centred = [&](double covariance, Index i, Index j) {
    return model.shared_weight(i, j) > 0 ? covariance - terms[i] - terms[j] : covariance;
  };

  Findings found = factor.invert(pairs);
  double trace = 0;  // Of Â⁻¹: the change of the log-determinant per unit added to Â's diagonal.
  for (Index i = 0; i < a.size; ++i) {
    trace += a.diagonal[i] * found.variances[i];
    found.variances[i] = std::max(0.0, centred(found.variances[i], i, i));
  }
  for (std::size_t k = 0; k < pairs.size(); ++k)
    found.covariances[k] = centred(found.covariances[k], pairs[k].first, pairs[k].second);
  found.log_determinant_error = entry_rounding * (trace + std::abs(found.log_determinant));
  return found;
}

}  // namespace gabp
