#include "methods/local/region.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "graph/messages.hpp"

namespace gabp {
namespace {

/// A variable sends if its urgency is at least this share of the greatest.
constexpr double sending_share = 0.03;
/// ω − 1 for a variable with the strongest pull, in a region that is all loops.
constexpr double greatest_relaxation = 0.5;
/// The work is judged in stages, each of which lowers the greatest urgency by this factor.
constexpr double stage_reduction = 4;
/// A stage this small says nothing about growth.
constexpr double least_stage_work = 4000;
/// Below this share of the first residual, messages carry only rounding.
constexpr double deepest_reduction = 64 * std::numeric_limits<double>::epsilon();
/// A row that joins costs this many entries' visits: its data come from far memory, and it is measured after.
constexpr int joining_work = 30;

}  // namespace

Region::Region(const EditableGraph& a, const ResidualLedger& ledger)
    : a_(&a), ledger_(&ledger), place_(a.size(), -1) {
  make_room(a.size() / 64, 1 + a.size() / 16);  // Spares the first updates their page faults.
}

void Region::make_room(std::size_t members, std::size_t edges) {
  if (members_.size() < members) {
    members_.resize(2 * members);
    variables_.resize(2 * members);
  }
  if (edges_.size() < edges) edges_.resize(2 * edges);
}

/// Needs room for one more member.
inline Index Region::place_of(Index variable) {
  if (place_[variable] < 0) {
    variables_[size_] = variable;
    members_[size_] = {};
    place_[variable] = size_++;
  }
  return place_[variable];
}

/// A row brings the residual that earlier updates left in it, so that leftovers never add up. Of one that is
/// over its allowance it brings only a part: chasing what a full solve left would cross the whole graph.
/// Rows are read many at a time, so that their cache misses overlap.
void Region::read_new_rows(bool are_seeds) {
  for (; rows_read_ < size_; ++rows_read_) {
    const Index variable = variables_[rows_read_];
    const ResidualLedger::Row& measured = ledger_->row(variable);
    const EditableGraph::Row row = a_->row(variable);
    __builtin_prefetch(row.columns.data());
    __builtin_prefetch(row.values);
    ledger_->will_measure(variable);
    Member& member = members_[rows_read_];
    member.weight = std::max(per_allowance_.plain, per_allowance_.scaled * measured.inverse_row_max);
    const double most = are_seeds ? std::numeric_limits<double>::infinity() : 0.9 / member.weight;
    member.unary = {a_->diagonal(variable), std::min(std::max(measured.residual, -most), most)};
    member.unsent += member.unary.information;
    member.couplings = row.values;
    member.degree = static_cast<Index>(row.columns.size());
    work_ += joining_work + member.degree;
  }
}

void Region::add_edges(Index member) {
  const Index variable = variables_[member];
  const EditableGraph::Row row = a_->row(variable);
  const Index degree = members_[member].degree;
  const Index first = members_[member].first = std::exchange(edges_used_, edges_used_ + degree);
  make_room(size_ + degree, edges_used_);
  double absolute = 0;
  for (Index k = 0; k < degree; ++k) {
    const Index receiver = place_of(row.columns[k]);
    Index reverse = members_[receiver].first;
    if (reverse > 0) {
      reverse += a_->row(row.columns[k]).place(variable);
      edges_[reverse].reverse = first + k;
      ++links_;
    }
    edges_[first + k] = {{}, receiver, reverse};
    absolute += std::abs(row.values[k]);
  }
  const double ratio = absolute / std::abs(a_->diagonal(variable));
  members_[member].pull = std::min(1.0, ratio * ratio);
  is_dominant_ = is_dominant_ && ratio < 1.01;
  ++senders_;
}

/// With (P, h) the belief less the receiver's own message, g = −A_ij / P and the message is (g A_ij, g h).
/// That subtraction can cancel, unlike compute_messages() which is slower; the true residual would show it.
inline bool Region::send_from(Index member, double relaxation) {
  if (members_[member].first == 0) add_edges(member);
  Member* const members = members_.data();
  Member& sender = members[member];
  const Index degree = sender.degree;
  const double* const couplings = sender.couplings;
  const Edge* const all = edges_.data();
  Edge* const own = edges_.data() + sender.first;

  const double overshoot = relaxation * sender.pull * sender.unsent;
  Gaussian belief = sender.unary + Gaussian{0, overshoot};
  for (Index k = 0; k < degree; ++k) belief = belief + all[own[k].reverse].sent;
  sender.mean = belief.mean();
  sender.unsent = -overshoot;
  const auto deliver = [&](Index k, Gaussian now) {
    const Gaussian before = std::exchange(own[k].sent, now);
    Member& receiver = members[own[k].receiver];
    receiver.unsent +=
        (now.information - before.information) - (now.precision - before.precision) * receiver.mean;
  };
  if (sends_means_) {
    for (Index k = 0; k < degree; ++k) deliver(k, {0, -couplings[k] * sender.mean});
  } else {
    for (Index k = 0; k < degree; ++k) {
      const Gaussian back = all[own[k].reverse].sent;
      const double gain = couplings[k] / (back.precision - belief.precision);
      deliver(k, {gain * couplings[k], gain * (belief.information - back.information)});
    }
  }
  work_ += 1 + degree;
  return std::isfinite(sender.mean);
}

double Region::greatest_urgency() const {
  double greatest = 0;
  for (const Member& member : std::span(members_).first(size_))
    greatest = std::max(greatest, member.urgency());
  return greatest;
}

/// An outward sweep takes in the variables that join during it. On a tree one sweep each way is exact; among
/// loops, outward sweeps alone converge faster.
bool Region::sweep(bool may_go_inwards, double threshold, double work_limit) {
  const double loop_share = links_ > senders_ ? 1 - static_cast<double>(senders_) / links_ : 0;
  const bool inwards = may_go_inwards && loop_share < 0.25;
  for (Index begin = 0; begin < rows_read_;) {
    const Index end = rows_read_;
    for (Index k = begin; k < end; ++k) {
      const Index member = inwards ? end - 1 - k : k;
      if (members_[member].urgency() <= threshold) continue;
      if (!send_from(member, greatest_relaxation * loop_share) || work() > work_limit) return false;
    }
    read_new_rows(false);
    begin = inwards ? rows_read_ : end;
  }
  work_ += 1 + rows_read_ / 2;
  return work() <= work_limit;
}

void Region::restart(std::span<const Index> seeds) {
  for (const Index variable : variables()) place_[variable] = -1;
  make_room(seeds.size(), 1);
  work_ = size_ = rows_read_ = senders_ = links_ = 0;
  edges_used_ = 1;
  is_dominant_ = true;
  for (const Index seed : seeds) place_of(seed);
  read_new_rows(true);
  for (const Index seed : seeds) {
    if (!a_->known_values_in_column(seed).empty()) members_[place_[seed]].unsent = 0;  // It is settled.
  }
}

bool Region::spread(std::span<const Index> seeds, Norms allowance, double budget) {
  per_allowance_ = {1 / allowance.plain, 1 / allowance.scaled};
  restart(seeds);
  double greatest = greatest_urgency();
  const double goal = std::max(1.0, deepest_reduction * greatest);
  double stage_end = std::numeric_limits<double>::infinity();
  double work_limit = 0;
  for (int sweeps = 0; greatest > goal; ++sweeps) {
    const double threshold = std::max(goal, sending_share * greatest);
    if (greatest <= stage_end) {
      // While the threshold falls the region grows, so the stages to come are taken to cost 1, 2, 3, ...
      // times this one.
      const double stages = 1 + std::log(threshold / goal) / std::log(stage_reduction);
      const double allowed = (budget - work()) / (stages * (stages + 1) / 2);
      work_limit = std::min(budget, work() + std::max(allowed, least_stage_work));
      stage_end = greatest / stage_reduction;
    }
    if (!sweep(sweeps % 2 == 1, threshold, work_limit)) return false;
    greatest = greatest_urgency();
  }
  return std::isfinite(greatest);
}

bool Region::spread_otherwise(std::span<const Index> seeds, Norms allowance, double budget) {
  if (is_dominant_ && !sends_means_) return false;
  sends_means_ = !sends_means_;
  const bool settled = spread(seeds, allowance, budget - work());
  sends_means_ = sends_means_ && settled;
  return settled;
}

void Region::add_to(std::span<double> x) const {
  for (Index member = 0; member < size_; ++member) x[variables_[member]] += members_[member].mean;
}

}  // namespace gabp
