#include "analysis/marginals/neighbourhoods.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace gabp {

Neighbourhoods::Neighbourhoods(const GaussianModel& model, double rounding)
    : model_(model),
      rounding_(rounding),
      unit_(unit_scales(model.given())),
      couplings_(scaled_couplings(model.given(), unit_)),
      misses_cache_(misses_cache(model.given())),
      entry_work_(batch_entry_work(misses_cache_)) {}

void Neighbourhoods::store(std::span<const double> x, std::span<const double> y, int lane,
                           SampleBatch& batch) const {
  const double* diagonal = model_.given().diagonal;
  for (std::size_t i = 0; i < x.size(); ++i) {
    batch.x[i][lane] = static_cast<float>(x[i] * (diagonal[i] * unit_[i]));
    batch.y[i][lane] = static_cast<float>(y[i] * unit_[i]);
  }
}

void Neighbourhoods::add_mode(std::span<const double> x, std::span<const double> y) {
  modes_.x.resize(x.size(), SampleBatch::Lanes{});
  modes_.y.resize(x.size(), SampleBatch::Lanes{});
  store(x, y, mode_count_++, modes_);
}

Explorer::Explorer(const Neighbourhoods& graph)
    : graph_(&graph),
      a_(graph.model_.given()),
      long_row_(static_cast<float>(2.0 * static_cast<double>(a_.nonzeros()) / a_.size)),
      residual_(a_.size, 0.0F),
      queue_(64) {}

double Explorer::explore(Index i, float threshold) {
  constexpr double most_entries = 1e6;
  constexpr double largest_part = 1e12;  // Reached only if the matrix is not definite.
  variable_ = i;
  w_.clear();
  work_ = 0;
  if (graph_->unit_[i] == 0) return 0;

  if (graph_->misses_cache_) look_ahead(i);
  const Term* edges = graph_->couplings_.terms.data();
  const Index* start = graph_->couplings_.start.data();
  double known = 0;
  double entries = 0;
  residual_[i] = 1;
  queue_[0] = i;
  for (std::size_t head = 0, tail = 1; head < tail && entries < most_entries && known < largest_part;
       ++head) {
    __builtin_prefetch(start + queue_[std::min(head + 8, tail - 1)]);
    __builtin_prefetch(edges + start[queue_[std::min(head + 4, tail - 1)]]);
    const Index j = queue_[head];
    const float own = residual_[j];
    const float cost = std::max(long_row_, static_cast<float>(start[j + 1] - start[j]));
    if (own * own * long_row_ <= threshold * static_cast<float>(known) * cost) continue;
    const float step = relax(j, threshold, tail);
    known += step * (2.0 * own - step);
    entries += start[j + 1] - start[j];
  }
  work_ = (graph_->misses_cache_ ? 12 : 4) * (entries + 5 * static_cast<double>(w_.size()));
  join_steps();
  double squares = 0;
  for (const Term& term : w_) {
    squares += term.factor * term.factor;
    residual_[term.variable] = 0;
    for (const Term& edge : graph_->couplings_.row(term.variable)) residual_[edge.variable] = 0;
  }
  // Rounding the couplings changes wᵀA w by about ε ‖w‖², which is much where variables are tightly tied.
  if (std::numeric_limits<float>::epsilon() * squares > graph_->rounding_ * known) known = known_in_double();
  known = std::max(0.0, centred(known));
  if (known == 0) w_.clear();
  if (graph_->mode_count_ == 0) return known;
  const SampleBatch::Lanes in_modes = error(graph_->modes_);
  return std::inner_product(in_modes.begin(), in_modes.end(), in_modes.begin(), known);
}

/// Fetches what the next few variables will need first, a step further for each turn that they come nearer.
void Explorer::look_ahead(Index i) const {
  constexpr std::size_t most = 16;
  if (i + 3 >= a_.size) return;
  const auto near = [&](Index j) {
    return graph_->couplings_.row(j).first(std::min<std::size_t>(most, graph_->couplings_.row(j).size()));
  };
  const auto fetch = [&](const Term& edge) {
    __builtin_prefetch(&graph_->couplings_.start[edge.variable]);
    __builtin_prefetch(&residual_[edge.variable]);
  };
  for (const Term& edge : near(i + 3)) fetch(edge);
  for (const Term& edge : near(i + 2)) __builtin_prefetch(graph_->couplings_.row(edge.variable).data());
  for (const Term& edge : near(i + 1))
    for (const Term& next : near(edge.variable)) fetch(next);
}

/// Leaves one term for each variable. The residuals hold the sums meanwhile.
void Explorer::join_steps() {
  for (const Term& step : w_) residual_[step.variable] = 0;
  for (const Term& step : w_) residual_[step.variable] += step.factor;
  std::size_t count = 0;
  for (const Term step : w_) {
    const float sum = std::exchange(residual_[step.variable], HUGE_VALF);
    w_[count] = {step.variable, sum};
    count += sum != HUGE_VALF ? 1 : 0;
  }
  w_.resize(count);
}

double Explorer::known_in_double() {
  const Vector<double>& unit = graph_->unit_;
  for (const Term& term : w_) residual_[term.variable] = term.factor;
  double known = 2.0 * residual_[variable_];
  for (const auto [j, factor] : w_) {
    double coupled = 0;
    for (Index k = a_.start[j]; k < a_.start[j + 1]; ++k)
      coupled += a_.value[k] * unit[a_.column[k]] * residual_[a_.column[k]];
    known -= factor * (factor + unit[j] * coupled);
  }
  for (const Term& term : w_) residual_[term.variable] = 0;
  return known;
}

/// Goes beyond the residual by about what the neighbours will send back, which halves the work.
inline float Explorer::relax(Index j, float threshold, std::size_t& tail) {
  const std::span row = graph_->couplings_.row(j);
  if (queue_.size() <= tail + row.size()) queue_.resize(2 * (tail + row.size()));
  Index* queue = queue_.data();
  float* residual = residual_.data();
  float echo = 0;
  for (const Term& edge : row) echo += edge.factor * edge.factor;
  const float step = residual[j] * std::min(1.4F, 1 + 1.5F * echo);
  for (const Term& edge : row) {
    const float before = residual[edge.variable];
    const float now = residual[edge.variable] = before - edge.factor * step;
    queue[tail] = edge.variable;
    tail += static_cast<std::size_t>(now * now > threshold) &
            static_cast<std::size_t>(before * before <= threshold);
  }
  const float left = residual[j] -= step;
  queue[tail] = j;
  tail += left * left > threshold ? 1 : 0;
  w_.push_back({j, step});
  return step;
}

/// Under the sum-to-zero condition x_i has covariance (P w)_i with wᵀA x, in place of w_i.
double Explorer::centred(double known) const {
  const double weight = graph_->model_.shared_weight(variable_, variable_);
  if (weight == 0) return known;
  double sum = 0;
  for (const Term& term : w_) sum += term.factor * graph_->unit_[term.variable];
  return known - 2 * weight * sum / graph_->unit_[variable_];
}

SampleBatch::Lanes Explorer::error(const SampleBatch& batch) const {
  SampleBatch::Lanes error = batch.x[variable_];
  for (const Term& term : w_) {
    const SampleBatch::Lanes& y = batch.y[term.variable];
#pragma GCC unroll 16
    for (int lane = 0; lane < SampleBatch::count; ++lane) error[lane] -= term.factor * y[lane];
  }
  return error;
}

}  // namespace gabp
