#include "methods/least_squares/deflated_cg.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "methods/least_squares/dense_rows.hpp"
#include "methods/least_squares/objective.hpp"
#include "methods/refinement.hpp"
#include "sparse/vectors.hpp"

namespace gabp {
namespace {

/// Decides after each iteration whether to go on.
class Watch final : Progress {
 public:
  Watch(std::span<const double> x, const Options& options) : x_(x), options_(&options) {}

  [[nodiscard]] std::span<const double> x() const override { return x_; }

  std::optional<Status> verdict(std::int64_t done, double now) {
    iteration = done;
    residual = now;
    seconds = clock_.seconds();
    if (now < 0.9 * best_) {
      best_ = now;
      best_at_ = done;
    }
    if (now <= options_->default_tolerance) return Status::converged;
    if (options_->max_iterations && done >= *options_->max_iterations) return Status::iteration_limit;
    if (options_->time_limit && seconds >= *options_->time_limit) return Status::time_limit;
    if (done > 0 && options_->callback && !options_->callback(*this)) return Status::stopped;
    if (!(now < 1e8 * best_) || done > 500 + 4 * best_at_) return Status::stalled;
    return std::nullopt;
  }

 private:
  std::span<const double> x_;
  const Options* options_;
  Stopwatch clock_;
  double best_ = 1;
  std::int64_t best_at_ = 0;
};

}  // namespace

DeflatedCg::DeflatedCg(const WeightedRows& rows, std::span<const Index> dense, Preconditioner preconditioner)
    : rows_(&rows), preconditioner_(std::move(preconditioner)) {
  for (const Index row : dense.first(std::min(dense.size(), most_separate_rows))) add_direction(row);
}

void DeflatedCg::add_direction(Index row) {
  const SparseRows& h = rows_->h();
  Direction next{Vector<double>(h.width, 0.0), Vector<double>(h.width)};
  for (Index k = h.start[row]; k < h.start[row + 1]; ++k) next.z[h.column[k]] = h.value[k];
  preconditioner_(next.z, next.z);
  const double size = safe_norm(next.z);
  for (double& entry : next.z) entry /= size;
  for (int pass = 0; pass < 2; ++pass) {
    for (const auto& [z, az] : directions_) add_multiple(-inner(az, next.z), z, next.z);
  }
  if (!(safe_norm(next.z) > 1e-13)) return;  // The row repeats earlier ones.
  rows_->apply(next.z, next.az);
  const double energy = inner(next.z, next.az);
  if (!(energy > 0)) return;
  const double factor = 1 / std::sqrt(energy);
  for (double& entry : next.z) entry *= factor;
  for (double& entry : next.az) entry *= factor;
  directions_.push_back(std::move(next));
}

/// v = Z Zᵀ r + (I − Z ZᵀA) M⁻¹ (I − A Z Zᵀ) r.
void DeflatedCg::precondition(std::span<const double> r, std::span<double> v) const {
  std::ranges::copy(r, v.begin());
  std::vector<double> share;
  for (const auto& [z, az] : directions_) add_multiple(-share.emplace_back(inner(z, v)), az, v);
  preconditioner_(v, v);
  for (std::size_t k = 0; k < share.size(); ++k)
    add_multiple(share[k] - inner(directions_[k].az, v), directions_[k].z, v);
}

Result DeflatedCg::solve(std::span<const double> b, std::span<double> x, const Options& options) const {
  const std::size_t n = b.size();
  Vector<double> r(b.begin(), b.end());
  Vector<double> v(n);
  Vector<double> p(n, 0.0);
  Vector<double> ap(n, 0.0);
  std::ranges::fill(x, 0);
  const double size = safe_norm(b);
  Watch watch(x, options);
  double energy = 1;
  for (std::int64_t done = 0;; ++done) {
    if (const auto status = watch.verdict(done, size > 0 ? safe_norm(r) / size : 0))
      return {.status = *status, .iterations = done};
    precondition(r, v);
    const double beta = -inner(v, ap) / energy;  // The flexible form, since M may work in float.
    for (std::size_t j = 0; j < n; ++j) p[j] = v[j] + beta * p[j];
    rows_->apply(p, ap);
    energy = inner(p, ap);
    if (!(energy > 0 && std::isfinite(energy))) return {.status = Status::not_definite, .iterations = done};
    const double alpha = inner(p, r) / energy;
    add_multiple(alpha, p, x);
    add_multiple(-alpha, ap, r);
  }
}

}  // namespace gabp
