#include "solver/problem.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "methods/exact/forest_factor.hpp"
#include "methods/krylov/krylov.hpp"
#include "methods/multilevel/multilevel.hpp"
#include "methods/pass/pass_cg.hpp"
#include "methods/reduction/blocks.hpp"
#include "methods/reduction/marginalising_route.hpp"
#include "methods/stationary/stationary.hpp"
#include "sparse/pruning.hpp"
#include "sparse/rescaling.hpp"

namespace gabp {
namespace {

/// A solve of a few milliseconds gains less from threads than it risks on a busy core. gabp-async is its
/// threads.
int threads_worth_waking(const Matrix& a, const Options& options) {
  return a.nonzeros() < 250'000 && options.method != Method::gabp_async ? 1 : options.threads;
}

Facts facts_of(const Matrix& a, int threads) {
  Facts facts(csr_of(a), threads);
  for (const Entry& entry : a.known_value_entries()) {
    double& inverse = facts.inverse_row_max[entry.row];
    inverse = std::min(inverse, 1 / std::abs(entry.value));
  }
  return facts;
}

/// The textbook methods and baselines see the caller's own matrix.
bool may_transform(Method method) {
  return method == Method::automatic || method == Method::gabp_multilevel || method == Method::gabp_cg ||
         method == Method::junction_tree;
}

Transform choose_transform(Method method, const Csr& a, const Facts& facts) {
  const bool multilevel = method == Method::automatic || method == Method::gabp_multilevel;
  const int sign = may_transform(method) ? facts.diagonal_sign() : 0;
  return {.sign = sign < 0 ? -1.0 : 1.0,
          .scaling = multilevel && sign != 0 ? find_rescaling(a, facts) : Vector<double>(),
          .floating = FloatingComponents(a, facts)};
}

const Transform& identity() {
  static const Transform transform;
  return transform;
}

}  // namespace

Problem::Problem(Matrix a, const Options& options, const Problem* previous)
    : matrix_(std::move(a)),
      options_(options),
      hardware_{&kernels::backend_for(options.device), threads_worth_waking(matrix_, options)},
      facts_(facts_of(matrix_, threads())),
      transform_(choose_transform(options.method, csr_of(matrix_), facts_)),
      pruned_(may_transform(options.method) ? pruned(csr_of(matrix_), threads()) : std::nullopt),
      prepared_(pruned_ ? pruned_->view() : csr_of(matrix_), transform_for({options.method})),
      own_facts_(pruned_ || !transform_.scaling.empty() ? std::optional<Facts>({prepared(), threads()})
                                                        : std::nullopt),
      scale_(prepared_facts().centring_scale()) {
  keeps_pattern_ =
      previous != nullptr && matrix_.same_pattern(previous->matrix_) &&
      (pruned_ ? previous->pruned_ && pruned_->same_pattern(*previous->pruned_) : !previous->pruned_);
  if (!keeps_pattern_) return;
  if (std::abs(std::log2(scale_ / previous->scale_)) < 16) scale_ = previous->scale_;
  const std::scoped_lock lock(previous->mutex_);
  tree_ = previous->tree_;
  guessed_size_ = previous->guessed_size_;
}

bool Problem::resembles(const Problem& other) const {
  const Facts& mine = prepared_facts();
  const Facts& theirs = other.prepared_facts();
  return scale_ == other.scale_ && mine.diagonal_sign() == theirs.diagonal_sign() &&
         mine.couplings() == theirs.couplings() && mine.is_nearly_dominated() == theirs.is_nearly_dominated();
}

bool Problem::is_inconsistent(std::span<const double> b, const RightHandSideNorms& norms,
                              double tolerance) const {
  if (!matrix_.known_value_entries().empty()) return false;
  // On a floating component the residuals sum to Σb whatever x is, which bounds their norm from below.
  double least_square = 0;
  bool lone_row_unmet = false;
  for (Index component = 0; component < transform_.floating.count(); ++component) {
    const auto rows = transform_.floating.rows(component);
    double sum = 0;
    double size = 0;
    for (const Index i : rows) {
      sum += b[i] * norms.unit.plain;
      size += std::abs(b[i] * norms.unit.plain);
    }
    if (std::abs(sum) > 100 * std::numeric_limits<double>::epsilon() * size)
      least_square += sum * sum / static_cast<double>(rows.size());
    lone_row_unmet = lone_row_unmet || (rows.size() == 1 && std::abs(b[rows[0]]) * norms.unit.scaled >
                                                                tolerance * norms.size.scaled);
  }
  return lone_row_unmet || std::sqrt(least_square) > tolerance * norms.size.plain;
}

const Transform& Problem::transform_for(const Course& course) const {
  return may_transform(course.method) ? transform_ : identity();
}

Csr Problem::matrix_for(const Course& course) const {
  return may_transform(course.method) ? prepared() : csr_of(matrix_);
}

std::unique_ptr<Route> Problem::make_route(const Course& course) const {
  switch (course.method) {
    case Method::gabp_cg:
    case Method::gabp_multilevel: {
      const PassSettings settings{
          .hardware = hardware_,
          .scale = scale_,
          .couplings = prepared_facts().couplings(),
          .single_precision = course.single_precision,
          .leaves_first = course.expander && course.marginalise == 0,
          // Grounding leaves the constant nearly free.
          .corrects_constant =
              hardware_.backend->on_host() && (course.expander || transform_.floating.count() > 0),
          .nearly_definite = options_.method == Method::automatic && prepared_facts().is_nearly_dominated()};
      const auto make = course.method == Method::gabp_cg ? pass_cg_route : multilevel_route;
      if (course.blocks) {
        const PassSettings whitened{hardware_, 1, Couplings::mixed, course.single_precision};
        return block_route(
            prepared(), [=](const Csr& a) { return make(a, whitened); }, hardware_.threads);
      }
      if (course.marginalise == 0) return make(prepared(), settings);
      return marginalising_route(
          prepared(), course.marginalise, hardware_, [=, whole = prepared().nonzeros()](const Csr& core) {
            // Float needs more true residuals, and each of those costs the whole matrix.
            PassSettings own = settings;
            own.single_precision = settings.single_precision && 4 * core.nonzeros() > whole;
            return make(core, own);
          });
    }
    case Method::junction_tree:
      return junction_tree_route(prepared(), junction_tree(), course.factorisation, options_.threads);
    case Method::cg:
    case Method::cg_plain:
    case Method::minres:
      return krylov_route(course.method, matrix_for(course), facts_.centring_scale(), hardware_);
    default:
      return stationary_route(prepared(), options_, hardware_);
  }
}

std::shared_ptr<const Route> Problem::route(const Course& course, const Route* same_pattern) const {
  const std::scoped_lock lock(mutex_);
  auto known = std::ranges::find_if(routes_, [&](const auto& entry) { return entry.first == course; });
  if (known == routes_.end()) known = routes_.insert(known, {course, {}});
  std::shared_ptr<const Route> route = known->second.lock();
  if (!route)
    known->second = route =
        same_pattern != nullptr ? same_pattern->with_values(matrix_for(course)) : make_route(course);
  return route;
}

const TrueSystem& Problem::system(const kernels::Backend& backend) const {
  const std::scoped_lock lock(mutex_);
  std::optional<TrueSystem>& system = systems_.at(static_cast<std::size_t>(backend.device()));
  return system ? *system : system.emplace(matrix_, facts_, kernels::Hardware{&backend, hardware_.threads});
}

bool Problem::has_junction_tree() const {
  const std::scoped_lock lock(mutex_);
  return tree_ != nullptr;
}

std::shared_ptr<const JunctionTree> Problem::junction_tree() const {
  const std::scoped_lock lock(mutex_);
  if (!tree_) tree_ = forest_as_junction_tree(prepared());
  if (!tree_) tree_ = find_junction_tree(prepared());
  return tree_;
}

FactorSize Problem::factor_size() const {
  const std::scoped_lock lock(mutex_);
  if (tree_) return tree_->size();
  if (!guessed_size_) guessed_size_ = guess_factor_size(prepared());
  return *guessed_size_;
}

}  // namespace gabp
