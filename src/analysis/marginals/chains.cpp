#include "analysis/marginals/chains.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "methods/multilevel/regions.hpp"
#include "sparse/noise.hpp"
#include "sparse/parallel.hpp"
#include "sparse/shape.hpp"

namespace gabp {
namespace {

Regions one_region(Index size) {
  Regions all{Vector<Index>(size, 0), {0, size}, Vector<Index>(size)};
  std::iota(all.member.begin(), all.member.end(), 0);
  return all;
}

/// The transfers between two levels that each have a unit diagonal.
TermRows gathering(const Regions& regions, std::span<const double> fine, std::span<const double> coarse) {
  TermRows rows{regions.start, Vector<Term>(regions.member.size())};
  for (std::size_t m = 0; m < rows.terms.size(); ++m) {
    const Index i = regions.member[m];
    rows.terms[m] = {i, static_cast<float>(coarse[regions.of[i]] / fine[i])};
  }
  return rows;
}

TermRows spreading(const Regions& regions, std::span<const double> fine, std::span<const double> coarse) {
  TermRows rows;
  rows.start.reserve(fine.size() + 1);
  rows.terms.reserve(regions.member.size());
  for (std::size_t i = 0; i < fine.size(); ++i) {
    const Index region = regions.of[i];
    if (region < regions.count())
      rows.terms.push_back({region, static_cast<float>(coarse[region] / fine[i])});
    rows.end_row();
  }
  return rows;
}

}  // namespace

Chains::Chains(const Neighbourhoods& graph, std::uint64_t key, int threads)
    : graph_(graph), key_(key), threads_(threads), schedule_(schedule_of(graph.couplings())) {
  // Sweeps alone soon forget in a strongly held model. In an expander they forget all but the constant.
  if (graph.model().is_strongly_held()) return;
  const bool is_expander = looks_like_expander(graph.model().given());
  coarsen(is_expander);
  if (!is_expander) omega_ = 1.75F;  // It smooths the steps between regions, and carries a change further.
}

void Chains::coarsen(bool at_once) {
  Csr fine = graph_.model().given();
  Vector<double> fine_unit = unit_scales(fine);
  OwnedCsr coarse;
  while (fine.size > 1) {
    const Regions regions =
        at_once ? one_region(fine.size) : find_regions(fine, threads_, weakest_links_for(fine));
    if (!is_worth_a_level(regions.count(), fine.size)) return;
    const std::int64_t fine_nonzeros = fine.nonzeros();
    coarse = sum_over_regions(fine, regions, threads_);
    fine = coarse.view();
    Vector<double> unit = unit_scales(fine);
    TermRows couplings = scaled_couplings(fine, unit);
    Schedule schedule = schedule_of(couplings);
    // A visit finds about half of a smooth shift. A second must keep the work linear.
    const int visits = 3 * fine.nonzeros() < fine_nonzeros ? 2 : 1;
    levels_.push_back({std::move(couplings), std::move(schedule), gathering(regions, fine_unit, unit),
                       spreading(regions, fine_unit, unit), Vector<Lanes>(fine.size), SampleBatch(fine.size),
                       visits});
    fine_unit = std::move(unit);
  }
}

Chains::Schedule Chains::schedule_of(const TermRows& couplings) const {
  const Index size = couplings.size();
  const int parts = threads_for(std::ssize(couplings.terms), threads_);
  Schedule schedule(parts + 1);
  for (int part = 0; part < parts; ++part) {
    const Index begin = part_begin(size, part, parts);
    const Index end = part_begin(size, part + 1, parts);
    const auto is_own = [&](const Term& term) { return term.variable >= begin && term.variable < end; };
    for (Index i = begin; i < end; ++i)
      schedule[std::ranges::all_of(couplings.row(i), is_own) ? part : parts].push_back(i);
  }
  return schedule;
}

void Chains::multiply(const BatchProduct& product) const {
  for_each_range(product.m.size(), threads_for(std::ssize(product.m.terms), threads_),
                 [&](int /*part*/, Index begin, Index end) { multiply_rows(product, begin, end); });
}

void Chains::sweep(const TermRows& couplings, const Schedule& schedule, const Lanes* load, Lanes* x) {
  const BatchSweep sweep{couplings, load, x, omega_, random_word(key_, keys_used_++)};
  for_each_part(static_cast<int>(schedule.size() - 1),
                [&](int part) { resample_rows(sweep, schedule[part]); });
  resample_rows(sweep, schedule.back());
}

/// Shifts of zero are the present state, so the level's own chain starts there. `above.y` is left stale.
void Chains::shift_regions(std::size_t depth, SampleBatch& above) {  // NOLINT(misc-no-recursion)
  if (depth == levels_.size()) return;
  Level& level = levels_[depth];
  Lanes* x = level.shifts.x.data();
  multiply({level.gather, above.y.data(), nullptr, nullptr, level.load.data()});
  std::ranges::fill(level.shifts.x, Lanes{});
  for (int visit = 0; visit < level.visits; ++visit) {
    sweep(level.couplings, level.schedule, level.load.data(), x);
    if (depth + 1 == levels_.size()) continue;
    multiply({level.couplings, x, x, level.load.data(), level.shifts.y.data()});
    shift_regions(depth + 1, level.shifts);
  }
  multiply({level.spread, x, above.x.data(), nullptr, above.x.data()});
}

/// Adds the modes with random signs, or takes them out.
void Chains::change_modes(SampleBatch& batch, bool draw) {
  const int count = graph_.mode_count();
  if (count == 0) return;
  const SampleBatch& modes = graph_.modes();
  std::array<Lanes, SampleBatch::count> amounts{};
  for (int mode = 0; mode < count; ++mode) {
    const std::uint64_t signs = random_word(key_, keys_used_++);
    std::array<double, SampleBatch::count> held{};
    for (std::size_t i = 0; !draw && i < batch.x.size(); ++i)
      for (int lane = 0; lane < SampleBatch::count; ++lane) held[lane] += modes.y[i][mode] * batch.x[i][lane];
    for (int lane = 0; lane < SampleBatch::count; ++lane)
      amounts[mode][lane] = static_cast<float>(draw ? ((signs >> lane & 1) != 0 ? 1 : -1) : -held[lane]);
  }
  const auto add = [&](const Vector<Lanes>& shapes, Vector<Lanes>& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      Lanes sum = values[i];
      for (int mode = 0; mode < count; ++mode)
        for (int lane = 0; lane < SampleBatch::count; ++lane)
          sum[lane] += shapes[i][mode] * amounts[mode][lane];
      values[i] = sum;
    }
  };
  add(modes.x, batch.x);
  add(modes.y, batch.y);
}

void Chains::advance(SampleBatch& batch, int cycles) {
  Lanes* x = batch.x.data();
  change_modes(batch, true);
  for (int cycle = 0; cycle < cycles; ++cycle) {
    shift_regions(0, batch);
    sweep(graph_.couplings(), schedule_, nullptr, x);
    if (!levels_.empty() || cycle + 1 == cycles)
      multiply({graph_.couplings(), x, x, nullptr, batch.y.data()});
  }
  change_modes(batch, false);
}

double Chains::work() const {
  double work = (levels_.empty() ? 1.5 : 2.5) * graph_.batch_work(graph_.model().given());
  double visits = 1;
  for (const Level& level : levels_) {
    visits *= level.visits;
    work += 2.5 * visits * graph_.batch_work(level.couplings.size(), level.couplings.start.back());
  }
  return work;
}

double Chains::likely_work(const Neighbourhoods& graph) {
  return 3 * graph.batch_work(graph.model().given());
}

}  // namespace gabp
