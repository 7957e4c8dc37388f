#include "gabp/marginals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <utility>

#include "analysis/marginals/exact.hpp"
#include "methods/junction_tree.hpp"
#include "methods/refinement.hpp"
#include "solver/costs.hpp"
#include "solver/problem.hpp"
#include "sparse/parallel.hpp"

namespace gabp {
namespace {

void check_sizes(const Matrix& a, std::span<const double> b) {
  if (a.size() == 0 ? !b.empty() : b.size() % a.size() != 0) {
    throw InputError(
        fmt::format("the matrix has {} rows, but b has {} values; give whole columns", a.size(), b.size()));
  }
  if (!std::ranges::all_of(b, [](double value) { return std::isfinite(value); }))
    throw InputError("b holds a NaN or an infinity; it must be finite");
}

/// The entries of the real form that hold the covariances: the real and the imaginary part of a complex one.
std::vector<VariablePair> real_pairs(const Matrix& a, std::span<const VariablePair> pairs) {
  const Index unknowns = a.is_complex() ? a.size() / 2 : a.size();
  std::vector<VariablePair> result;
  for (const auto [i, j] : pairs) {
    if (std::min(i, j) < 0 || std::max(i, j) >= unknowns) {
      throw InputError(
          fmt::format("the pair ({}, {}) is out of range; the variables are 0 to {}", i, j, unknowns - 1));
    }
    if (a.is_complex()) {
      result.insert(result.end(), {{2 * i, 2 * j}, {2 * i + 1, 2 * j}});
    } else {
      result.push_back({i, j});
    }
  }
  return result;
}

/// One call: the choice of a route, its findings and the means.
class Inference {
 public:
  Inference(const Matrix& a, std::span<const double> b, const MarginalOptions& options, Marginals& result)
      : b_(b),
        options_(options),
        pairs_(real_pairs(a, options.pairs)),
        result_(result),
        problem_(a, {.method = Method::cg, .threads = options.threads}, nullptr),
        model_(a, problem_.facts(), options.sum_to_zero) {}

  void run() {
    result_.status = Status::converged;
    result_.constrained_components = model_.floating().count() / model_.stride();
    report(find());
    result_.success = true;
  }

 private:
  Findings find() {
    const MarginalMethod asked = options_.method;
    if (asked != MarginalMethod::junction_tree) {
      if (auto factor = forest_factor(model_.grounded(), pairs_)) {
        result_.method = MarginalMethod::two_pass;
        return from_factor(std::move(*factor), options_.threads);
      }
    }
    if (asked == MarginalMethod::two_pass)
      throw Refusal{Status::not_a_forest, "two-pass needs a graph with no cycle; use the method exact"};
    return by_junction_tree();
  }

  Findings by_junction_tree() {
    result_.method = MarginalMethod::junction_tree;
    const std::optional<OwnedCsr> widened = with_pairs(model_.grounded(), pairs_);
    const Csr a = widened ? widened->view() : model_.grounded();
    if (!tree_) tree_ = find_junction_tree(a);
    if (!fits_in_memory(tree_->size(), Factorisation::cholesky)) {
      throw Refusal{Status::too_large, fmt::format("a factor of {:.2g} entries would not fit in memory; ask "
                                                   "for an accuracy instead of exact values",
                                                   tree_->size().entries)};
    }
    const int threads = factor_threads(tree_->size(), options_.threads);
    return from_factor(tree_->cliques(a, threads), threads);
  }

  Findings from_factor(CliqueFactor factor, int threads) {
    if (!factor.storage)
      throw not_definite("elimination met a precision that is not positive, so it is indefinite or singular");
    result_.setup_seconds = clock_.seconds();
    result_.exact = true;
    const double rounding = rounding_error(model_.grounded(), factor);
    if (!b_.empty()) find_means_by(factor);
    Findings found = exact_findings(model_, std::move(factor), pairs_, threads);
    found.variance_error = rounding;
    return found;
  }

  void find_means_by(const CliqueFactor& factor) {
    Refinement refinement(problem_.system(kernels::cpu_backend()));
    const auto iteration = exact_iteration(factor.solver(), factor.size());
    const Options options{.tolerance = options_.tolerance};
    find_means([&](std::span<const double> b, std::span<double> x) {
      Task task{b, x, true, RightHandSideNorms(b, problem_.facts()), options, {}, {}};
      set_known_values(problem_.matrix(), task);
      refinement.attempt(task, {.method = Method::junction_tree, .exact = true}, *iteration, nullptr);
      return std::move(task.result);
    });
  }

  /// Under the sum-to-zero condition the means are P A⁺ P b.
  template <class Solve>
  void find_means(const Solve& solve) {
    const std::size_t n = model_.given().size;
    result_.means.resize(b_.size());
    for (std::size_t first = 0; first < b_.size(); first += n) {
      Vector<double> b(b_.begin() + first, b_.begin() + first + n);
      model_.centre(b);
      const std::span<double> x(result_.means.data() + first, n);
      const Result solved = solve(b, x);
      if (solved.status != Status::converged) result_.status = solved.status;
      if (!solved.success) {
        throw Refusal{solved.status, fmt::format("the means stopped at a residual of {:.1e}: {}",
                                                 solved.residual, describe(solved.status))};
      }
      result_.residual = std::max(result_.residual, solved.residual);
      model_.centre(x);
    }
  }

  /// The real form of a complex matrix has each variance and each eigenvalue twice.
  void report(Findings found) {
    const Index stride = model_.stride();
    std::vector<double>& variances = found.variances;
    for (std::size_t i = 0; stride > 1 && i < variances.size(); i += stride)
      variances[i / stride] = variances[i];
    variances.resize(variances.size() / stride);
    result_.variances = std::move(variances);
    result_.covariances = std::move(found.covariances);
    result_.variance_error = found.variance_error;
    result_.log_determinant = (found.log_determinant + model_.log_determinant_shift()) / stride;
    result_.log_determinant_error = found.log_determinant_error / stride;
  }

  Stopwatch clock_;
  std::span<const double> b_;
  const MarginalOptions& options_;
  std::vector<VariablePair> pairs_;
  Marginals& result_;
  Problem problem_;  ///< For the facts and the true residual only.
  GaussianModel model_;
  std::unique_ptr<JunctionTree> tree_;
};

}  // namespace

Marginals marginals(const Matrix& a, std::span<const double> b, const MarginalOptions& options) {
  const Stopwatch clock;
  validate(options);
  check_sizes(a, b);
  Marginals result;
  const auto refuse = [&](const Refusal& refusal) {
    result = {.status = refusal.status,
              .cause = refusal.cause,
              .method = result.method,
              .samples = result.samples,
              .setup_seconds = result.setup_seconds};
  };
  try {
    Inference(a, b, options, result).run();
  } catch (const Refusal& refusal) {
    refuse(refusal);
  } catch (const std::bad_alloc&) {
    refuse({Status::too_large, "memory ran out; free some, or ask for less accuracy"});
  }
  result.solve_seconds = clock.seconds() - result.setup_seconds;
  return result;
}

}  // namespace gabp
