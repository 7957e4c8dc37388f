#include "solver/least_squares/low_rank.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/marginals/conditioning.hpp"
#include "methods/exact/junction_tree.hpp"
#include "methods/least_squares/dense_rows.hpp"
#include "sparse/vectors.hpp"

namespace gabp {
namespace {

std::span<double> column(std::vector<double>& columns, std::size_t k, std::size_t height) {
  return std::span(columns).subspan(k * height, height);
}

/// The null vectors of S lie in the span of (S + shift)⁻¹Uᵀ, so none is zero at all the pivots of that.
std::vector<Index> find_anchors(const OwnedCsr& shifted, std::vector<double> u, int threads) {
  const Csr a = shifted.view();
  const auto tree = find_junction_tree(a);
  if (!fits_in_memory(tree->size(), Factorisation::cholesky)) return {};
  const auto factor = tree->cholesky(a, factor_threads(tree->size(), threads));
  if (!factor) return {};
  const auto solver = factor->solver();
  std::vector<Index> anchors;
  for (std::size_t k = 0; k < u.size() / a.size; ++k) {
    const std::span<double> z = column(u, k, a.size);
    solver->solve(z.data(), z.data());
    for (Index j = 0; j < a.size; ++j) z[j] *= std::sqrt(a.diagonal[j]);
    for (std::size_t before = 0; before < k; ++before) {
      const std::span<double> earlier = column(u, before, a.size);
      if (const double pivot = earlier[anchors[before]]; pivot != 0)
        add_multiple(-z[anchors[before]] / pivot, earlier, z);
    }
    const auto peak = std::ranges::max_element(z, {}, [](double value) { return std::abs(value); });
    anchors.push_back(static_cast<Index>(peak - z.begin()));
  }
  return anchors;
}

/// Adds v vᵀ to the matrix for the first `added` columns v, and takes it off for the rest. The means are the
/// solutions for these columns. Returns the factor by which cancellation has raised the errors.
double update(std::vector<double>& columns, std::size_t added, std::span<const VariablePair> pairs,
              Marginals& found) {
  const std::size_t n = found.variances.size();
  std::vector<double> magnitude = found.variances;
  std::vector<double> pivots;
  double growth = 1;
  for (std::size_t k = 0; k < columns.size() / n; ++k) {
    const std::span<double> v = column(columns, k, n);
    const std::span<double> y = column(found.means, k, n);
    const double size = 1 + std::abs(inner(v, y));
    for (std::size_t before = 0; before < k; ++before) {
      const std::span<double> earlier = column(found.means, before, n);
      add_multiple(-inner(earlier, v) / pivots[before], earlier, y);
    }
    const double sign = k < added ? 1 : -1;
    const double pivot = pivots.emplace_back(sign + inner(v, y));
    if (!(sign * pivot > 0)) return HUGE_VAL;
    growth += size / std::abs(pivot);
    found.log_determinant += std::log(std::abs(pivot));
    for (std::size_t j = 0; j < n; ++j) {
      found.variances[j] -= y[j] / pivot * y[j];
      magnitude[j] += std::abs(y[j] / pivot * y[j]);
    }
    for (std::size_t p = 0; p < pairs.size(); ++p)
      found.covariances[p] -= y[pairs[p].first] / pivot * y[pairs[p].second];
  }
  double loss = 1;
  for (std::size_t j = 0; j < n; ++j)
    loss = std::max(loss, found.variances[j] > 0 ? magnitude[j] / found.variances[j] : HUGE_VAL);
  return growth * loss;
}

}  // namespace

std::optional<Marginals> low_rank_marginals(const WeightedRows& rows, std::span<const Index> dense,
                                            const MarginalOptions& options) {
  const SparseRows& h = rows.h();
  const std::size_t n = h.width;
  WeightedRows rest = rows;
  std::vector<double> columns(dense.size() * n, 0.0);
  for (std::size_t place = 0; place < dense.size(); ++place) {
    const Index i = dense[place];
    const double root = std::sqrt(std::exchange(rest.weight[i], 0));
    for (Index k = h.start[i]; k < h.start[i + 1]; ++k) columns[place * n + h.column[k]] = root * h.value[k];
  }
  const OwnedCsr shifted = sparse_part(rows, dense, options.threads);
  OwnedCsr grounded = normal_matrix(rest, options.threads);
  for (const Index anchor : find_anchors(shifted, columns, options.threads)) {
    grounded.diagonal[anchor] += shifted.diagonal[anchor];
    columns.resize(columns.size() + n, 0.0);
    columns[columns.size() - n + anchor] = std::sqrt(shifted.diagonal[anchor]);
  }

  MarginalOptions own = options;
  if (own.method == MarginalMethod::automatic) own.method = MarginalMethod::exact;
  own.tolerance.reset();
  Marginals found = marginals(matrix_of(std::move(grounded)), columns, own);
  if (found.status == Status::stopped) return found;
  if (!found.success) return std::nullopt;
  const double root = std::sqrt(static_cast<double>(n));
  const double growth = update(columns, dense.size(), options.pairs, found);
  found.means = {};
  found.variance_error = growth * (found.variance_error + entry_rounding * root);
  found.log_determinant_error += found.variance_error + entry_rounding * std::abs(found.log_determinant);
  if (!(found.variance_error <= std::min(options.accuracy, 1e-8 * root))) return std::nullopt;
  return found;
}

}  // namespace gabp
