#include "solver/least_squares/covariances.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>

#include "analysis/marginals/qr_inverse.hpp"
#include "methods/exact/junction_tree.hpp"
#include "methods/least_squares/dense_rows.hpp"
#include "methods/refinement.hpp"
#include "solver/least_squares/low_rank.hpp"

namespace gabp {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

Marginals failure(Status status) { return {.status = status, .cause = std::string(describe(status))}; }

bool allows_factorising(MarginalMethod method) {
  return method == MarginalMethod::automatic || method == MarginalMethod::exact ||
         method == MarginalMethod::junction_tree;
}

Marginals from_triangle(const WeightedRows& rows, const MarginalOptions& options) {
  const Stopwatch clock;
  const QrTriangle triangle = qr_triangle(rows, options.threads);
  if (!triangle.is_regular()) return failure(Status::ill_conditioned);
  Marginals found{.success = true, .status = Status::converged, .method = MarginalMethod::junction_tree};
  found.exact = true;
  found.setup_seconds = clock.seconds();
  invert_qr(triangle, rows.diagonal(), options, found);
  return found;
}

/// A row of length m makes a dense block of m² entries in HᵀWH, and half of that in any factor.
bool longest_row_fits(const WeightedRows& rows) {
  double longest = 0;
  for (Index i = 0; i < rows.h().height(); ++i)
    if (rows.weight[i] > 0) longest = std::max<double>(longest, rows.h().length(i));
  return longest * longest < std::numeric_limits<Index>::max() &&
         fits_in_memory({.entries = longest * longest}, Factorisation::cholesky);
}

Marginals in_own_units(const WeightedRows& rows, bool is_stretched, const Matrix* formed, bool needs_qr,
                       const MarginalOptions& options) {
  const bool may_use_qr = allows_factorising(options.method);
  Marginals found = failure(Status::too_large);
  if (!longest_row_fits(rows)) return found;
  if (!needs_qr || !may_use_qr) {
    const Matrix a = formed != nullptr ? *formed : matrix_of(normal_matrix(rows, options.threads));
    // A tree of partial sums is stiff, which suits a factorisation and not the solves that sampling needs.
    MarginalOptions own = options;
    if (is_stretched && own.method == MarginalMethod::automatic) own.method = MarginalMethod::exact;
    found = marginals(a, {}, own);
    if (!found.success && (found.status != Status::not_definite || !may_use_qr)) return found;
    if (found.success) {
      const double row_error = epsilon * largest_inflation(a.diagonal(), found.variances);
      add_rounding(row_error, found);
      const bool is_sound = options.method == MarginalMethod::automatic
                                ? found.variance_error <= options.accuracy
                                : row_error < 1e-10;
      if (is_sound || !may_use_qr) return found;
    }
  }
  try {
    return from_triangle(rows, options);
  } catch (const std::bad_alloc&) {
    return found.success && found.variance_error <= options.accuracy ? found : failure(Status::too_large);
  }
}

}  // namespace

Marginals covariances_of(const Objective& objective, const Matrix* formed, bool needs_qr,
                         const MarginalOptions& options) {
  const Stretched model = stretch_dense_rows(objective.rows());
  const bool is_stretched = model.rows.unknowns() > objective.unknowns();
  std::optional<Marginals> updated;
  if (is_stretched && !needs_qr && allows_factorising(options.method))
    updated = low_rank_marginals(objective.rows(), find_dense_rows(objective.rows()), options);
  const double added_log_determinant = updated ? 0 : model.added_log_determinant;
  Marginals found =
      updated ? std::move(*updated) : in_own_units(model.rows, is_stretched, formed, needs_qr, options);
  if (!found.success) return found;
  if (found.exact && !(found.variance_error <= options.accuracy)) return failure(Status::ill_conditioned);

  found.variances.resize(objective.unknowns());
  found.log_determinant -= added_log_determinant;
  for (Index j = 0; j < objective.unknowns(); ++j) {
    const double unit = objective.unit(j);
    if (unit == 1) continue;
    found.variances[j] = found.variances[j] * unit * unit;
    found.log_determinant -= 2 * std::log(unit);
    if (!std::isnormal(found.variances[j]))
      throw InputError("a variance is beyond the range of double precision; change the units of H");
  }
  for (std::size_t k = 0; k < options.pairs.size(); ++k) {
    const auto [first, second] = options.pairs[k];
    found.covariances[k] = found.covariances[k] * objective.unit(first) * objective.unit(second);
  }
  return found;
}

}  // namespace gabp
