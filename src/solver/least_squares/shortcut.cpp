#include "solver/least_squares/shortcut.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "methods/refinement.hpp"
#include "sparse/assembly.hpp"

namespace gabp {
namespace {

/// The diagonal is not tried where a factorisation costs fewer iterations than this.
constexpr double fewest_iterations = 30;

/// Whether the sparse rows hardly see a constant, as on a large network of differences with few anchors.
/// That is slow for the diagonal, and is what the default solver is made for.
bool is_loose_network(const Objective& objective, std::span<const Index> dense) {
  constexpr Index smallest_size = 4000;
  const WeightedRows& rows = objective.rows();
  const SparseRows& h = rows.h();
  if (h.width < smallest_size) return false;
  const Index dense_length = dense.empty() ? max_index : h.length(dense.back());
  double seen = 0;
  for (Index i = 0; i < h.height(); ++i) {
    if (h.length(i) >= dense_length) continue;
    const double response =
        std::accumulate(h.value.data() + h.start[i], h.value.data() + h.start[i + 1], 0.0);
    seen += rows.weight[i] * response * response;
  }
  return seen < 0.01 * std::reduce(objective.diagonal().begin(), objective.diagonal().end());
}

}  // namespace

Shortcut::Shortcut(const Objective& objective, std::span<const Index> dense)
    : objective_(&objective), factor_(objective.rows()) {
  const SparseRows& h = objective.rows().h();
  const double iteration = h.entries() + 3.0 * h.width + 1;
  const double products = count_products(objective.rows());
  double sparse_products = products;
  for (const Index i : dense) sparse_products -= h.length(i) * (h.length(i) - 1.0);
  constexpr Index cached_unknowns = 50'000;  // Beyond them an iteration waits on memory.
  const double by_solver = (h.width > cached_unknowns ? 60 : 120) + 10 * sparse_products / iteration;
  const double by_factor =
      (0.3 * products + 0.5 * factor_.multiplications() + 4 * static_cast<double>(factor_.entries())) /
      iteration;
  may_factorise_ = by_factor < by_solver;
  budget_ = std::min(by_factor, by_solver);
  if (budget_ < fewest_iterations || is_loose_network(objective, dense)) budget_ = 0;
}

bool Shortcut::change_to_factor() {
  if (!std::exchange(may_factorise_, false)) return false;
  spent_ = 0;
  return is_factorised_ = factor_.factorise(objective_->rows());
}

std::optional<Result> Shortcut::correct(std::span<const Correction> corrections, const Options& options) {
  // Over many solves a set-up repays itself.
  const bool is_due = static_cast<double>(spent_) >= 4 * budget_;
  if (!is_factorised_ && is_due && !change_to_factor()) return std::nullopt;
  do {
    Result step = corrections.size() == 1 ? iterate<double>(corrections, options)
                                          : iterate<Lanes>(corrections, options);
    spent_ += step.iterations;
    step.method = is_factorised_ ? Method::junction_tree : Method::cg;
    step.reason = is_factorised_ ? "the model is small or narrow, so it factorises with no ordering"
                                 : "CG on the rows of H converged before a set-up could repay itself";
    if (step.status == Status::converged || is_interruption(step.status)) return step;
  } while (change_to_factor());
  return std::nullopt;
}

template <class V>
Result Shortcut::iterate(std::span<const Correction> corrections, const Options& options) const {
  const auto precondition = [this](std::span<const V> r, std::span<V> v) {
    if (is_factorised_) return factor_.solve(r, v);
    with_wide_instructions([r, v, diagonal = objective_->diagonal()] {
      for (std::size_t j = 0; j < r.size(); ++j) v[j] = (1 / diagonal[j]) * r[j];
    });
  };
  // The first run must be on course for four digits within the budget. Later ones start from smooth errors.
  const double iterations = is_factorised_ ? 10 : spent_ == 0 ? budget_ : 20 * budget_;
  const double pace = std::pow(1e-4, 1 / iterations);
  return cg_on_rows<V>(objective_->rows(), precondition, corrections, options, pace);
}

std::string Shortcut::summary() const {
  if (!is_factorised_) return "normal equations, not formed\nCG on the rows of H, with the diagonal\n";
  return fmt::format("normal equations in their envelope\nCholesky factorisation: {} entries in a triangle\n",
                     factor_.entries() + objective_->unknowns());
}

}  // namespace gabp
