#include "solver/marginals/exact_option.hpp"

#include <algorithm>

#include "methods/exact/junction_tree.hpp"
#include "solver/costs.hpp"

namespace gabp {
namespace {

/// A few milliseconds.
constexpr double trivial_work = 1e7;
/// Sampling's forecasts leave out its log-determinant, and start out too hopeful.
constexpr double understatement = 2;

/// Selected inversion has twice the operations of the factorisation, in larger products.
double marginals_work(const FactorSize& size) { return 2 * factor_work(size); }

}  // namespace

const JunctionTree& ExactOption::tree() {
  if (!tree_) tree_ = find_junction_tree(a_);
  return *tree_;
}

bool ExactOption::is_worth_ordering(double work) {
  const double ordering = ordering_work(a_);
  if (ordering < trivial_work / 4) return true;
  if (work < ordering) return false;
  if (!least_work_for_ordering_) {
    // The guess is near the truth for meshes, and far too large for graphs with hubs or nearly a tree's
    // edges. Large expanders take far longer to order than ordering_work says.
    const bool nearly_a_tree = a_.entries() < 3.0 * a_.size;
    const double doubt = nearly_a_tree ? 2 : ordering < 5 * trivial_work ? 15 : 300;
    const double guess = marginals_work(guess_factor_size(a_));
    least_work_for_ordering_ = ordering + std::min(guess / 2, doubt * ordering);
  }
  return work > *least_work_for_ordering_;
}

bool ExactOption::beats(double work) {
  if (work == 0) return false;
  work = std::max(understatement * work, trivial_work);
  if (!tree_ && !is_worth_ordering(work)) return false;
  return marginals_work(tree().size()) < work && fits_in_memory(tree().size(), Factorisation::cholesky);
}

}  // namespace gabp
