#include "gabp/marginals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <new>
#include <utility>

#include "analysis/marginals/bethe.hpp"
#include "analysis/marginals/conditioning.hpp"
#include "analysis/marginals/exact.hpp"
#include "analysis/marginals/sampling.hpp"
#include "gabp/solver.hpp"
#include "methods/exact/junction_tree.hpp"
#include "methods/refinement.hpp"
#include "solver/costs.hpp"
#include "solver/marginals/exact_option.hpp"
#include "solver/marginals/marginal_options.hpp"
#include "solver/problem.hpp"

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
  check_pairs(pairs, a.is_complex() ? a.size() / 2 : a.size());
  if (!a.is_complex()) return {pairs.begin(), pairs.end()};
  std::vector<VariablePair> result;
  for (const auto [i, j] : pairs) result.insert(result.end(), {{2 * i, 2 * j}, {2 * i + 1, 2 * j}});
  return result;
}

/// Throws a Refusal if the matrix is singular to working precision.
double rounding_error(const GaussianModel& model, const ExactFactor& factor) {
  if (const auto bound = model.inverse_norm_bound()) return entry_rounding * *bound;
  return entry_rounding * estimate_inverse_norm(model.grounded(), [&](auto b, auto x) {
           factor.solver()->solve(b.data(), x.data());
         });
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
        model_(a, problem_.facts(), options.sum_to_zero),
        exact_(model_.grounded()) {}

  void run() {
    result_.status = Status::converged;
    result_.constrained_components = model_.floating().count() / model_.stride();
    report(find());
    result_.success = true;
  }

 private:
  Findings find() {
    const MarginalMethod asked = options_.method;
    const bool has_variables = model_.given().size > 0;
    if (asked == MarginalMethod::sampling && has_variables) return by_sampling();
    if (asked == MarginalMethod::gabp && has_variables) return by_plain_gabp();
    if (asked != MarginalMethod::junction_tree || !has_variables) {
      if (const auto factor = factor_of_forest(model_.grounded(), pairs_)) {
        result_.method = MarginalMethod::two_pass;
        return from_factor(*factor);
      }
    }
    if (asked == MarginalMethod::two_pass)
      throw Refusal{
          Status::not_a_forest,
          "two-pass needs a graph with no cycle, and pairs that are its edges; use the method exact"};
    if (asked == MarginalMethod::automatic && pairs_.empty()) return by_cheapest();
    return by_junction_tree();
  }

  Findings by_cheapest() {
    if (exact_.beats(least_sampling_work(model_))) return by_junction_tree();
    try {
      return by_sampling();
    } catch (const Refusal& refusal) {
      if (refusal.is_final() || !exact_.beats(HUGE_VAL)) throw;
    }
    solver_.reset();
    return by_junction_tree();
  }

  Findings by_sampling() {
    result_.method = MarginalMethod::sampling;
    Findings found = sampled_findings(model_, sampling_settings());
    find_means_by_solver();
    return found;
  }

  Findings by_plain_gabp() {
    result_.method = MarginalMethod::gabp;
    const Csr a = model_.given();
    try {
      require_definite(a, sampling_settings());
    } catch (const Refusal& refusal) {
      if (refusal.is_final() || !exact_.beats(HUGE_VAL)) throw;
      rounding_error(model_, *factor_of_cliques(a, exact_.tree(), options_.threads));
    }
    Findings found = bethe_findings(a);
    find_means_by_solver();
    return found;
  }

  SamplingSettings sampling_settings() {
    const auto announce = [this](double work) {
      heed_cancelling();
      if (options_.method != MarginalMethod::sampling && exact_.beats(work))
        throw Refusal{Status::stalled, "a factorisation is cheaper"};
    };
    return {options_.accuracy, options_.seed, options_.threads,
            std::bind_front(&Inference::solve_grounded, this), announce};
  }

  [[nodiscard]] bool is_cancelled() const { return options_.cancelled && options_.cancelled(); }
  void heed_cancelling() const {
    if (is_cancelled()) throw Refusal{Status::stopped, std::string(describe(Status::stopped))};
  }

  void set_solver_up(Matrix a) {
    const Stopwatch clock;
    solver_.emplace(std::move(a), Options{.threads = options_.threads,
                                          .callback = [this](const Progress&) { return !is_cancelled(); }});
    result_.setup_seconds += clock.seconds();
  }

  double solve_grounded(std::span<const double> b, std::span<double> x, double tolerance) {
    if (!solver_) set_solver_up(model_.grounded_matrix());
    solver_->options().default_tolerance = tolerance;
    const Result solved = solver_->solve(b, x);
    if (!solved.success)
      throw Refusal{
          solved.status == Status::stopped ? Status::stopped : Status::stalled,
          fmt::format("the matrix is too nearly singular for sampling: {}", describe(solved.status))};
    if (solved.method == Method::junction_tree && options_.method == MarginalMethod::automatic)
      throw Refusal{Status::stalled, "the solver itself factorises"};
    const Csr a = model_.given();
    return static_cast<double>(solved.iterations * a.nonzeros()) * solver_->passes_per_iteration() +
           verification_work(a);
  }

  void find_means_by_solver() {
    if (b_.empty()) return;
    if (!solver_ || &solver_->matrix().storage() != &problem_.matrix().storage())
      set_solver_up(problem_.matrix());
    solver_->options().default_tolerance = Options().default_tolerance;
    solver_->options().tolerance = options_.tolerance;
    find_means([this](std::span<const double> b, std::span<double> x) { return solver_->solve(b, x); });
  }

  Findings by_junction_tree() {
    result_.method = MarginalMethod::junction_tree;
    const std::optional<OwnedCsr> widened = with_pairs(model_.grounded(), pairs_);
    const Csr a = widened ? widened->view() : model_.grounded();
    if (widened) exact_ = ExactOption(a);
    const JunctionTree& tree = exact_.tree();
    if (!fits_in_memory(tree.size(), Factorisation::cholesky)) {
      throw Refusal{Status::too_large, fmt::format("a factor of {:.2g} entries would not fit in memory; ask "
                                                   "for an accuracy, and for no covariances",
                                                   tree.size().entries)};
    }
    return from_factor(*factor_of_cliques(a, tree, factor_threads(tree.size(), options_.threads)));
  }

  Findings from_factor(ExactFactor& factor) {
    result_.setup_seconds = clock_.seconds();
    result_.exact = true;
    const double rounding = rounding_error(model_, factor);
    heed_cancelling();
    if (!b_.empty()) find_means_by(factor);
    Findings found = exact_findings(model_, factor, pairs_);
    found.variance_error = rounding;
    return found;
  }

  void find_means_by(const ExactFactor& factor) {
    Refinement refinement(problem_.system(kernels::cpu_backend()));
    const auto iteration = exact_iteration(factor.solver(), model_.given().size);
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
    result_.status = Status::converged;
    result_.residual = 0;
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
    if (!std::ranges::all_of(variances, [](double value) { return std::isfinite(value); }))
      throw Refusal{Status::diverged, "a variance is beyond the range of a double; scale the matrix up"};
    for (std::size_t i = 0; stride > 1 && i < variances.size(); i += stride)
      variances[i / stride] = variances[i];
    variances.resize(variances.size() / stride);
    result_.variances = std::move(variances);
    result_.covariances = std::move(found.covariances);
    result_.samples = found.samples;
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
  ExactOption exact_;
  std::optional<Solver<>> solver_;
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
