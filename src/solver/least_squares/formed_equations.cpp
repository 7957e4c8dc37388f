#include "solver/least_squares/formed_equations.hpp"

#include <fmt/core.h>

#include <memory>
#include <utility>

#include "methods/least_squares/dense_rows.hpp"
#include "methods/refinement.hpp"
#include "sparse/noise.hpp"

namespace gabp {
namespace {

Matrix semidefinite(OwnedCsr a) {
  return Matrix(std::make_shared<Matrix::Storage>(
      Matrix::Storage{.symmetric = std::move(a), .known_value_entries = {}, .is_semidefinite = true}));
}

/// Raises the diagonal by a little more than the rounding errors of a factorisation.
Matrix shifted(const Matrix& a) {
  constexpr double shift = 1e-14;
  OwnedCsr copy = a.storage().symmetric;
  for (double& entry : copy.diagonal) entry += shift * entry;
  return semidefinite(std::move(copy));
}

}  // namespace

FormedEquations::FormedEquations(const WeightedRows& rows, std::span<const Index> dense,
                                 const Options& options)
    : rows_(&rows),
      dense_(dense.begin(), dense.end()),
      solver_(semidefinite(dense.empty() ? normal_matrix(rows, options.threads)
                                         : sparse_part(rows, dense, options.threads)),
              options) {}

Result FormedEquations::correct(std::span<const double> g, std::span<double> e, const Options& options) {
  if (!dense_.empty()) return correct_with_dense_rows(g, e, options);
  solver_.options() = options;
  return latest_ = solver_.solve(g, e);
}

bool FormedEquations::has_failed_to_factorise() const {
  return dense_.empty() && latest_.method == Method::junction_tree && !latest_.success &&
         latest_.status != Status::too_large && !is_interruption(latest_.status);
}

Result FormedEquations::correct_in_range(std::span<const double> g, std::span<double> e,
                                         const Options& options) {
  if (!has_failed_to_factorise()) {
    Result step = correct(g, e, options);
    if (!has_failed_to_factorise()) return step;
  }
  if (!just_regular_) {
    just_regular_.emplace(shifted(solver_.matrix()),
                          Options{.method = Method::junction_tree, .threads = options.threads});
  }
  just_regular_->options() = options;
  return just_regular_->solve(g, e);
}

Result FormedEquations::correct_with_dense_rows(std::span<const double> g, std::span<double> e,
                                                const Options& options) {
  if (!deflation_) {
    // A solve lets the solver settle on a method that suits the sparse part, and so on a preconditioner.
    const Vector<double> noise = uniform_noise(rows_->unknowns(), 0);
    Vector<double> b(noise.size());
    solver_.matrix().multiply(noise, b);
    solver_.options() = options;
    solver_.options().max_iterations.reset();
    solver_.options().default_tolerance = 1e-6;
    latest_ = solver_.solve(b, e);
    if (!latest_.success) return latest_;
    deflation_.emplace(*rows_, dense_, [this](auto r, auto z) { solver_.precondition(r, z); });
  }
  const Correction correction{g, e, options.default_tolerance};
  Result step = cg_on_rows<double>(*rows_, std::cref(*deflation_), {&correction, 1}, options);
  step.method = latest_.method;
  step.threads = latest_.threads;
  step.reason = "dense rows are kept out of the normal equations";
  return step;
}

std::string FormedEquations::summary() const {
  const std::string apart = dense_.empty() ? "" : fmt::format(", without {} dense rows", dense_.size());
  return fmt::format("normal equations with {} nonzeros{}\n{}", solver_.matrix().nonzeros(), apart,
                     solver_.summary());
}

}  // namespace gabp
