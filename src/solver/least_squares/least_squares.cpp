#include "gabp/least_squares.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "solver/least_squares/covariances.hpp"
#include "solver/least_squares/normal_route.hpp"
#include "solver/least_squares/qr_route.hpp"
#include "solver/marginals/marginal_options.hpp"

namespace gabp {
namespace {

const Options& validated(const Options& options) {
  validate(options);
  if (options.stop == StopRule::step)
    throw InputError("least squares is judged on its gradient, and has no step rule; leave it out");
  return options;
}

/// Cancellation is asked for after each iteration, and exact marginals come with means to match.
Options options_for_means(Options options, const MarginalOptions& wanted) {
  if (wanted.tolerance) options.tolerance = wanted.tolerance;
  if (wanted.method != MarginalMethod::automatic && wanted.method != MarginalMethod::sampling)
    options.default_tolerance = std::min(options.default_tolerance, 1e-12);
  if (wanted.cancelled)
    options.callback = [&wanted](const Progress& /*progress*/) { return !wanted.cancelled(); };
  return options;
}

}  // namespace

class LeastSquares::State {
 public:
  State(const RectangularMatrix& h, const Weighting& weighting, Options options, const Stopwatch& clock)
      : options_(std::move(options)), setup_options_(validated(options_)), objective_(h, weighting) {
    const std::span<const double> diagonal = objective_.diagonal();
    if (const auto unmeasured = std::ranges::find(diagonal, 0.0); unmeasured != diagonal.end()) {
      refusal_ = {Status::unobservable, static_cast<Index>(unmeasured - diagonal.begin())};
    } else if (!(may_change_route() && has_swamping_row(objective_.rows()) && change_to_qr())) {
      normal_.emplace(objective_, setup_options_);
    }
    setup_seconds_ = clock.seconds();
  }

  LeastSquaresResult solve(std::span<const double> z, std::span<double> x, bool from_zero,
                           const Options& options) {
    if (std::ssize(x) != objective_.unknowns()) {
      throw InputError(fmt::format("H has {} columns, but x has {} values; give one for each unknown",
                                   objective_.unknowns(), x.size()));
    }
    Fit fit(objective_, z, from_zero ? std::span<double>() : x, validated(options));
    const double earlier_setup = setup_seconds_;
    const Status status = run(fit);
    credit(fit.result);
    LeastSquaresResult result = fit.finish(status, x);
    result.solve_seconds = fit.clock.seconds() - (setup_seconds_ - earlier_setup);
    result.setup_seconds = std::exchange(setup_seconds_, 0);
    return result;
  }

  LeastSquaresMarginals marginals(std::span<const double> z, MarginalOptions wanted) {
    const Stopwatch clock;
    check(z, wanted);
    if (wanted.threads == 0) wanted.threads = setup_options_.threads;
    const double earlier_setup = setup_seconds_;
    const Options options = options_for_means(options_, wanted);
    const std::size_t m = objective_.measurements();
    const std::size_t n = objective_.unknowns();
    const std::vector<double> zero(z.empty() ? m : 0);  // Without z, a solve still tells what is observable.
    const std::size_t count = z.empty() ? 1 : z.size() / m;
    std::vector<double> means(count * n);
    double residual = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const LeastSquaresResult result =
          solve(z.empty() ? zero : z.subspan(k * m, m), std::span(means).subspan(k * n, n), true, options);
      if (!result.success) {
        return {{.status = result.status, .cause = std::string(describe(result.status))},
                result.undetermined};
      }
      residual = std::max(residual, result.residual);
    }
    Marginals found =
        covariances_of(objective_, normal_ ? normal_->whole_matrix() : nullptr, !normal_, wanted);
    if (found.success && !z.empty()) found.means = std::move(means);
    found.residual = residual;
    found.solve_seconds = std::max(clock.seconds() - found.setup_seconds, 0.0);
    found.setup_seconds += earlier_setup;
    return {std::move(found)};
  }

  Options& options() { return options_; }

  [[nodiscard]] std::string summary() const {
    if (normal_) return normal_->summary();
    return qr_ ? qr_->summary() : "an unknown is in no measurement\n";
  }

 private:
  void check(std::span<const double> z, const MarginalOptions& wanted) const {
    validate(wanted);
    if (wanted.sum_to_zero)
      throw InputError("least squares has no sum-to-zero constraint; add a measurement of the sum instead");
    const Index m = objective_.measurements();
    if (!z.empty() && (m == 0 || z.size() % m != 0)) {
      throw InputError(fmt::format("H has {} rows, but z has {} values; give whole vectors", m, z.size()));
    }
    check_pairs(wanted.pairs, objective_.unknowns());
  }

  template <class Step>
  auto as_setup(const Step& step) {
    const Stopwatch clock;
    const auto outcome = step();
    setup_seconds_ += clock.seconds();
    return outcome;
  }

  [[nodiscard]] bool may_change_route() const {
    return setup_options_.method == Method::automatic || setup_options_.method == Method::junction_tree;
  }

  Status run(Fit& fit) {
    if (normal_ && !refusal_) {
      const Status status = try_normal_equations(fit);
      if (!refusal_ && (fit.passes() || status == Status::rounding_floor || is_interruption(status) ||
                        !may_change_route())) {
        return status;
      }
      if (!refusal_ && !change_to_qr()) return Status::too_large;
    }
    if (!refusal_) return qr_->refine(fit);
    fit.result.undetermined = refusal_->undetermined;
    return refusal_->status;
  }

  Status try_normal_equations(Fit& fit) {
    const Observability found = as_setup([&] { return normal_->certify(fit); });
    if (found.status == Status::unobservable) refusal_ = found;
    return found.status == Status::converged ? normal_->refine(fit) : found.status;
  }

  /// Returns false, and stays with the normal equations, if the factorisation does not fit.
  bool change_to_qr() {
    const Observability found = as_setup(
        [&] { return (qr_ ? *qr_ : qr_.emplace(objective_, setup_options_.threads)).observability(); });
    if (found.status == Status::too_large) return false;
    normal_.reset();
    if (found.status != Status::converged) refusal_ = found;
    return true;
  }

  void credit(Result& result) const {
    if (normal_) return normal_->credit(result);
    result.method = Method::junction_tree;
    result.reason = qr_ ? "the normal equations are too ill-conditioned, so H was factorised by QR"
                        : "an unknown is in no measurement";
  }

  Options options_;
  Options setup_options_;  ///< As they were at construction.
  Objective objective_;
  std::optional<NormalRoute> normal_;  ///< Until it fails.
  std::optional<QrRoute> qr_;
  std::optional<Observability> refusal_;  ///< Holds for every z.
  double setup_seconds_ = 0;
};

LeastSquares::LeastSquares(const RectangularMatrix& h, const Weighting& weighting, Options options)
    : state_(std::make_unique<State>(h, weighting, std::move(options), Stopwatch())) {}
LeastSquares::LeastSquares(LeastSquares&& other) noexcept = default;
LeastSquares& LeastSquares::operator=(LeastSquares&& other) noexcept = default;
LeastSquares::~LeastSquares() = default;

LeastSquaresResult LeastSquares::solve(std::span<const double> z, std::span<double> x) {
  return state_->solve(z, x, true, options());
}
LeastSquaresResult LeastSquares::solve_from(std::span<const double> z, std::span<double> x) {
  return state_->solve(z, x, false, options());
}
LeastSquaresMarginals LeastSquares::marginals(std::span<const double> z, const MarginalOptions& options) {
  return state_->marginals(z, options);
}
Options& LeastSquares::options() { return state_->options(); }
std::string LeastSquares::summary() const { return state_->summary(); }

LeastSquaresResult least_squares(const RectangularMatrix& h, std::span<const double> z, std::span<double> x,
                                 const Weighting& weighting, const Options& options) {
  return LeastSquares(h, weighting, options).solve(z, x);
}

}  // namespace gabp
