#include "analysis/marginals/neighbourhoods.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sparse/shape.hpp"

namespace gabp {

Neighbourhoods::Neighbourhoods(const GaussianModel& model)
    : model_(model), unit_(model.given().size), edges_(model.given().entries()) {
  const Csr a = model.given();
  // In an expander the neighbourhoods of successive variables share nothing, so each row comes from memory.
  constexpr std::int64_t fits_in_cache = 1'000'000;
  work_per_entry_ = a.nonzeros() > fits_in_cache && looks_like_expander(a) ? 12 : 4;
  for (Index i = 0; i < a.size; ++i) unit_[i] = a.diagonal[i] > 0 ? 1 / std::sqrt(a.diagonal[i]) : 0;
  for (Index i = 0; i < a.size; ++i) {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      const double coupling = a.value[k] * unit_[i] * unit_[a.column[k]];
      // No float may be subnormal, which is slow, or overflow, as it could if the matrix is not definite.
      edges_[k] = {a.column[k],
                   std::abs(coupling) < 1e-12 ? 0 : static_cast<float>(std::clamp(coupling, -1.0, 1.0))};
    }
  }
}

void Neighbourhoods::store(std::span<const double> x, std::span<const double> y, int lane,
                           SampleBatch& batch) const {
  const double* diagonal = model_.given().diagonal;
  for (std::size_t i = 0; i < x.size(); ++i) {
    batch.x[i][lane] = static_cast<float>(x[i] * (diagonal[i] * unit_[i]));
    batch.y[i][lane] = static_cast<float>(y[i] * unit_[i]);
  }
}

void Neighbourhoods::add_mode(std::span<const double> x, std::span<const double> y, int lane) {
  if (!modes_) {
    modes_.emplace(static_cast<Index>(x.size()));
    std::ranges::fill(modes_->x, SampleBatch::Lanes{});
    std::ranges::fill(modes_->y, SampleBatch::Lanes{});
  }
  store(x, y, lane, *modes_);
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
  relaxations_.clear();
  work_ = 0;
  if (graph_->unit_[i] == 0) return 0;

  const Edge* edges = graph_->edges_.data();
  double known = 0;
  double entries = 0;
  residual_[i] = 1;
  queue_[0] = i;
  for (std::size_t head = 0, tail = 1; head < tail && entries < most_entries && known < largest_part;
       ++head) {
    __builtin_prefetch(a_.start + queue_[std::min(head + 8, tail - 1)]);
    __builtin_prefetch(edges + a_.start[queue_[std::min(head + 4, tail - 1)]]);
    const Index j = queue_[head];
    const float own = residual_[j];
    const float cost = std::max(long_row_, static_cast<float>(a_.degree(j)));
    if (own * own * long_row_ <= threshold * static_cast<float>(known) * cost) continue;
    const float step = relax(j, threshold, tail);
    known += step * (2.0 * own - step);
    entries += a_.degree(j);
  }
  for (const Relaxation& done : relaxations_) {
    residual_[done.variable] = 0;
    for (Index k = a_.start[done.variable]; k < a_.start[done.variable + 1]; ++k)
      residual_[edges[k].neighbour] = 0;
  }
  work_ = graph_->work_per_entry_ * (entries + 5 * static_cast<double>(relaxations_.size()));
  known = std::max(0.0, centred(known));
  if (known == 0) relaxations_.clear();
  if (!graph_->modes_) return known;
  const SampleBatch::Lanes in_modes = rest(*graph_->modes_);
  return std::accumulate(in_modes.begin(), in_modes.end(), known);
}

/// Goes beyond the residual by about what the neighbours will send back, which halves the work.
inline float Explorer::relax(Index j, float threshold, std::size_t& tail) {
  const std::span row(graph_->edges_.data() + a_.start[j], a_.degree(j));
  if (queue_.size() <= tail + row.size()) queue_.resize(2 * (tail + row.size()));
  Index* queue = queue_.data();
  float* residual = residual_.data();
  float echo = 0;
  for (const Edge& edge : row) echo += edge.coupling * edge.coupling;
  const float step = residual[j] * std::min(1.4F, 1 + 1.5F * echo);
  for (const Edge& edge : row) {
    const float before = residual[edge.neighbour];
    const float now = residual[edge.neighbour] = before - edge.coupling * step;
    queue[tail] = edge.neighbour;
    tail += static_cast<std::size_t>(now * now > threshold) &
            static_cast<std::size_t>(before * before <= threshold);
  }
  const float left = residual[j] -= step;
  queue[tail] = j;
  tail += left * left > threshold ? 1 : 0;
  relaxations_.push_back({j, step});
  return step;
}

/// Under the sum-to-zero condition x_i has covariance (P w)_i with wᵀA x, in place of w_i.
double Explorer::centred(double known) const {
  const double weight = graph_->model_.shared_weight(variable_, variable_);
  if (weight == 0) return known;
  double sum = 0;
  for (const Relaxation& done : relaxations_) sum += done.step * graph_->unit_[done.variable];
  return known - 2 * weight * sum / graph_->unit_[variable_];
}

SampleBatch::Lanes Explorer::rest(const SampleBatch& batch) const {
  SampleBatch::Lanes error = batch.x[variable_];
  for (const Relaxation& done : relaxations_) {
    const SampleBatch::Lanes& y = batch.y[done.variable];
#pragma GCC unroll 16
    for (int lane = 0; lane < SampleBatch::count; ++lane) error[lane] -= done.step * y[lane];
  }
  for (float& value : error) value *= value;
  return error;
}

}  // namespace gabp
