#include "analysis/marginals/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "sparse/parallel.hpp"

namespace gabp {
namespace {

constexpr int lanes = SampleBatch::count;

/// Small enough that a deep neighbourhood's terms stay in the cache, and that threads have several each.
Index block_size_for(const SamplingPlan& plan, Index reported) {
  return static_cast<Index>(std::clamp(reported / (16 + plan.terms / 50'000), 1.0, 2048.0));
}

}  // namespace

Estimates::Estimates(const Neighbourhoods& graph, const SamplingPlan& plan, int threads,
                     std::function<void()> pause)
    : graph_(graph),
      plan_(plan),
      pause_(std::move(pause)),
      stride_(graph.model().stride()),
      reported_(graph.model().given().size / stride_),
      block_size_(block_size_for(plan, reported_)),
      kept_((reported_ - 1) / block_size_ + 1),
      explorers_(threads_for(static_cast<std::int64_t>(plan.terms), threads), Explorer(graph)),
      room_(explorers_.size(),
            plan.samples > lanes ? most_kept_terms(reported_) / static_cast<double>(explorers_.size()) : 0),
      known_(reported_),
      totals_(reported_, Lanes{}) {}

void Estimates::add(const SampleBatch& batch, bool is_fresh) {
  samples_ += lanes;
  const auto blocks = static_cast<Index>(kept_.size());
  const auto parts = static_cast<int>(explorers_.size());
  std::vector<Lanes> shares(blocks);
  const int slabs = 1 + static_cast<int>(std::min(plan_.terms / 4e6, blocks / (8.0 * parts)));
  for (int slab = 0; slab < slabs; ++slab) {
    pause_();
    const Index first = part_begin(blocks, slab, slabs);
    for_each_range(part_begin(blocks, slab + 1, slabs) - first, parts, [&](int part, Index begin, Index end) {
      for (Index block = first + begin; block < first + end; ++block)
        shares[block] = add_block(batch, block, part);
    });
  }
  if (is_fresh) runs_.resize(runs_.size() + lanes);
  for (int lane = 0; lane < lanes; ++lane) {
    Run& run = runs_[runs_.size() - lanes + lane];
    for (const Lanes& block : shares) run.shares += double{block[lane]} / reported_;
    ++run.length;
  }
}

Estimates::Lanes Estimates::add_block(const SampleBatch& batch, Index block, int part) {
  const Index first = block * block_size_;
  TermRows& w = kept_[block];
  const bool is_new = w.size() == 0;
  if (is_new) {
    Explorer explorer = std::move(explorers_[part]);  // Off the cache lines of the other threads'.
    w.terms.reserve(static_cast<std::size_t>(1.2 * plan_.terms * block_size_ / reported_));
    for (Index k = first; k < first + std::min(block_size_, reported_ - first); ++k) {
      known_[k] = explorer.explore(k * stride_, plan_.threshold);
      w.terms.insert(w.terms.end(), explorer.w().begin(), explorer.w().end());
      w.end_row();
    }
    explorers_[part] = std::move(explorer);
  }
  const Lanes shares = tally_rows(
      {w, &batch.x[first * stride_], stride_, batch.y.data(), &totals_[first], &known_[first], samples_});
  if (is_new && (room_[part] -= static_cast<double>(w.terms.size())) < 0) w = {};
  return shares;
}

Rest Estimates::rest() const {
  Rest rest{.runs = static_cast<double>(runs_.size())};
  for (Index k = 0; k < reported_; ++k) {
    const double mean = std::reduce(totals_[k].begin(), totals_[k].end(), 0.0) / lanes;
    if (mean == 0) continue;
    const auto square = [mean](double total) { return (total - mean) * (total - mean); };
    const double squares =
        std::transform_reduce(totals_[k].begin(), totals_[k].end(), 0.0, std::plus(), square);
    // Few values understate a standard deviation, the more so the longer their tail. This is a gamma law's.
    const double shortfall = (2 + 6 * squares / ((lanes - 1) * mean * mean)) / (8 * lanes);
    const double sum = known_[k] * samples_ + mean * lanes;
    rest.share += mean * lanes / sum;
    rest.own += (1 + shortfall) * std::sqrt(squares * lanes / (lanes - 1)) / sum;
  }
  rest.share /= reported_;
  rest.own /= reported_;

  double mean = 0;
  for (const Run& run : runs_) mean += run.shares / samples_;
  for (const Run& run : runs_) rest.common += std::pow(run.shares - run.length * mean, 2);
  rest.common = std::sqrt(rest.common * rest.runs / (rest.runs - 1)) / samples_;
  return rest;
}

std::vector<double> Estimates::variances() const {
  std::vector<double> result(graph_.model().given().size, 0.0);
  for (Index k = 0; k < reported_; ++k)
    result[k * stride_] = known_[k] + std::reduce(totals_[k].begin(), totals_[k].end(), 0.0) / samples_;
  return result;
}

}  // namespace gabp
