#include "analysis/marginals/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/marginals/findings.hpp"

namespace gabp {
namespace {

double coupling_sum(const Csr& a, Index i) {
  return std::accumulate(a.value + a.start[i], a.value + a.start[i + 1], 0.0);
}

/// A caller who asks for the condition means a Laplacian, even if a file has cut its last digits.
Facts with_nearly_balanced_rows(const Csr& a, Facts facts) {
  constexpr double lost_digits = 1e-11;
  for (Index i = 0; i < a.size; ++i) {
    if (facts.balanced[i] != 0 || std::abs(a.diagonal[i] + coupling_sum(a, i)) > lost_digits * a.diagonal[i])
      continue;
    facts.balanced[i] = 1;
    ++facts.balanced_rows;
  }
  return facts;
}

void require_positive_diagonal(const Csr& a, const Facts& facts, Index stride) {
  if (facts.positive_diagonals + facts.empty_rows == a.size) return;
  if (facts.negative_diagonals == a.size)
    throw not_definite("its whole diagonal is negative; if it is negative definite, negate it and b");
  for (Index i = 0; i < a.size; ++i) {
    const auto is_zero = [](double value) { return value == 0; };
    if (a.diagonal[i] > 0 ||
        (a.diagonal[i] == 0 && std::all_of(a.value + a.start[i], a.value + a.start[i + 1], is_zero)))
      continue;
    throw not_definite(
        fmt::format("the diagonal entry of row {} (counting from 1) is {}", i / stride + 1, a.diagonal[i]));
  }
}

}  // namespace

GaussianModel::GaussianModel(const Matrix& a, const Facts& facts, bool sum_to_zero)
    : matrix_(a),
      given_(csr_of(a)),
      stride_(a.is_complex() ? 2 : 1),
      is_strongly_held_(facts.weakly_held_rows <= facts.size / 10),
      loose_share_(!is_strongly_held_ || facts.repulsive_share > 0
                       ? 1
                       : facts.weakly_held_rows / std::max(1.0, 1.0 * facts.size)) {
  require_positive_diagonal(given_, facts, stride_);
  if (facts.weakly_held_rows == 0 && facts.repulsive_share == 0)
    inverse_norm_bound_ = 1 / weak_hold;  // By Gershgorin.
  floating_ = sum_to_zero ? FloatingComponents(given_, with_nearly_balanced_rows(given_, facts))
                          : FloatingComponents(given_, facts);
  if (floating_.count() == 0) return;
  if (!sum_to_zero) {
    throw not_definite(fmt::format(
        "it is singular, as every row sums to zero in the component of row {} (counting from 1); ground a "
        "variable there, or set the sum-to-zero option",
        floating_.rows(0)[0] / stride_ + 1));
  }
  ground();
}

/// Tying any variable to ground by γ gives the determinant γ/m times the product of the nonzero eigenvalues.
/// The best connected one adds the least variance that P must take off again.
void GaussianModel::ground() {
  diagonal_.assign(given_.diagonal, given_.diagonal + given_.size);
  component_.assign(given_.size, -1);
  for (Index c = 0; c < floating_.count(); ++c) {
    const auto rows = floating_.rows(c);
    for (const Index i : rows) {
      component_[i] = c;
      diagonal_[i] = -coupling_sum(given_, i);
    }
    double& anchor = diagonal_[*std::ranges::max_element(rows, {}, [&](Index i) { return diagonal_[i]; })];
    const double tie = anchor > 0 ? anchor : 1;
    anchor += tie;
    log_determinant_shift_ += std::log(static_cast<double>(rows.size())) - std::log(tie);
  }
}

Csr GaussianModel::grounded() const {
  Csr a = given_;
  if (!diagonal_.empty()) a.diagonal = diagonal_.data();
  return a;
}

Matrix GaussianModel::grounded_matrix() const {
  if (diagonal_.empty() && matrix_.known_value_entries().empty()) return matrix_;
  OwnedCsr rows = matrix_.storage().symmetric;
  if (!diagonal_.empty()) rows.diagonal = diagonal_;
  return matrix_of(std::move(rows));
}

void GaussianModel::centre(std::span<double> x) const {
  for (Index c = 0; c < floating_.count(); ++c) {
    const auto rows = floating_.rows(c);
    const double first = x[rows[0]];  // Taken off before the mean, so that a constant leaves exact zeros.
    long double sum = 0;
    for (const Index i : rows) sum += x[i] -= first;
    const auto mean = static_cast<double>(sum / static_cast<long double>(rows.size()));
    for (const Index i : rows) x[i] -= mean;
  }
}

}  // namespace gabp
