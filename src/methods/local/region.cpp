#include "methods/local/region.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "graph/messages.hpp"

namespace gabp {
namespace {

/// GaBP's ω − 1 for a variable with the strongest pull, in a region that is all loops.
constexpr double greatest_relaxation = 0.5;
/// SOR takes no stronger pull than this into its ω, which is then 1.6.
constexpr double strongest_pull = 0.94;
/// With this share of its edges closing loops a region is no longer like a tree.
constexpr double many_loops = 0.25;
/// GaBP leaves such a region to SOR at this many senders.
constexpr Index most_loopy_senders = 200;
/// Under SOR a row's first message waits for this multiple of its allowance, since it widens the region. Such
/// rows are a thin rim, and most of them hold far less.
constexpr double rim_patience = 1.5;
/// A row that joins costs this many entries' visits: its data come from far memory, and it is measured after.
constexpr int joining_work = 60;
/// An entry's visit by GaBP, beside one by SOR.
constexpr int gabp_work = 3;
/// Senders are picked from this many members at a time, without a branch to mispredict.
constexpr Index batch = 64;
/// The greatest urgency is sought in this many lanes. As many places past the last member hold zero.
constexpr Index lanes = 8;

}  // namespace

Region::Region(const EditableGraph& a, const ResidualLedger& ledger)
    : a_(&a), ledger_(&ledger), place_(a.size(), -1) {
  make_room(a.size() / 64, 1 + a.size() / 16);  // Spares the first updates their page faults.
}

void Region::make_room(std::size_t members, std::size_t edges) {
  if (members_.size() < members + lanes) {
    const std::size_t room = 2 * members + lanes;
    variables_.resize(room, 0);
    unsent_.resize(room, 0);
    weight_.resize(room, 0);
    members_.resize(room, {});
    priors_.resize(room);
  }
  if (receivers_.size() < edges) receivers_.resize(2 * edges, 0);
}

/// A row brings the residual that earlier updates left in it, so that leftovers never add up. Of one that is
/// over its allowance it brings only a part: chasing what a full solve left would cross the whole graph.
/// Rows are read many at a time, so that their cache misses overlap.
void Region::read_new_rows(bool are_seeds) {
  const Index end = size_;
  std::int64_t entries = 0;
  for (Index member = rows_read_; member < end; ++member) {
    const Index variable = variables_[member];
    const ResidualLedger::Row& measured = ledger_->row(variable);
    const EditableGraph::Row row = a_->row(variable);
    __builtin_prefetch(row.columns.data());
    __builtin_prefetch(row.values);
    __builtin_prefetch(row.values + row.columns.size());
    ledger_->will_measure(variable);
    const double weight = std::max(per_allowance_.plain, per_allowance_.scaled * measured.inverse_row_max);
    const double most = are_seeds ? std::numeric_limits<double>::infinity() : 0.9 / weight;
    const double residual = std::min(std::max(measured.residual, -most), most);
    const double diagonal = a_->diagonal(variable);
    weight_[member] = sends_means_ ? weight / rim_patience : weight;
    unsent_[member] += residual;
    members_[member] = {row.values, static_cast<Index>(row.columns.size()), 0, 1 / diagonal, 0, 0};
    if (!sends_means_) priors_[member].unary = {diagonal, residual};
    entries += joining_work + std::ssize(row.columns);
  }
  rows_read_ = end;
  work_ += entries;
}

/// Its neighbours join. Young's ω is 2 / (1 + √(1 − ρ²)), and the row's own pull stands for ρ².
void Region::add_edges(Index member) {
  const EditableGraph::Row row = a_->row(variables_[member]);
  const Index degree = members_[member].degree;
  const Index first = members_[member].first = std::exchange(edges_used_, edges_used_ + degree);
  make_room(size_ + degree, edges_used_);
  Index size = size_;
  double absolute = 0;
  for (Index k = 0; k < degree; ++k) {
    const Index variable = row.columns[k];
    const Index old = place_[variable];
    const Index is_new = Index{old < 0};
    variables_[size] = variable;  // The first free place is written in any case, which spares a branch.
    place_[variable] = receivers_[first + k] = old + is_new * (size + 1);
    size += is_new;
    absolute += std::abs(row.values[k]);
  }
  size_ = size;
  const double ratio = absolute * std::abs(members_[member].step);
  if (sends_means_) {
    const double omega = 2 / (1 + std::sqrt(1 - std::min(strongest_pull, ratio * ratio)));
    members_[member].step *= omega;
    members_[member].kept = 1 - omega;
    weight_[member] *= rim_patience;
  } else {
    priors_[member].pull = std::min(1.0, ratio * ratio);
    is_dominant_ = is_dominant_ && ratio < 1.01;
    has_one_sign_ = has_one_sign_ && (members_[member].step > 0) == (members_[0].step > 0);
    pair_edges(member);
  }
}

/// Asks early for all that lies in far memory, so that the cache misses overlap.
void Region::widen(std::span<const Index> first_senders) {
  for (const Index member : first_senders) {
    for (const Index variable : a_->row(variables_[member]).columns) __builtin_prefetch(&place_[variable]);
  }
  const Index known = size_;
  for (const Index member : first_senders) add_edges(member);
  for (const Index variable : variables().subspan(known)) {
    __builtin_prefetch(&ledger_->row(variable));
    a_->will_read(variable);
  }
}

void Region::pair_edges(Index member) {
  if (std::ssize(edges_) < edges_used_) edges_.resize(2 * static_cast<std::size_t>(edges_used_));
  const Member& sender = members_[member];
  for (Index edge = sender.first; edge < sender.first + sender.degree; ++edge) {
    const Index receiver = receivers_[edge];
    Index reverse = receiver < rows_read_ ? members_[receiver].first : 0;
    if (reverse > 0) {
      reverse += a_->row(variables_[receiver]).place(variables_[member]);
      edges_[reverse].reverse = edge;
      ++links_;
    }
    edges_[edge] = {{}, reverse};
  }
  ++senders_;
}

inline void Region::send_mean(Index member) {
  Member& sender = members_[member];
  double* const unsent = unsent_.data();
  const Index* const receivers = receivers_.data() + sender.first;
  const double* const couplings = sender.couplings;
  const double change = sender.step * unsent[member];
  sender.mean += change;
  unsent[member] *= sender.kept;
  for (Index k = 0; k < sender.degree; ++k) unsent[receivers[k]] -= couplings[k] * change;
}

/// With (P, h) the belief less the receiver's own message, g = −A_ij / P and the message is (g A_ij, g h).
/// That subtraction can cancel, unlike compute_messages() which is slower; the true residual would show it.
inline void Region::send_beliefs(Index member, double relaxation) {
  Member& sender = members_[member];
  Edge* const own = edges_.data() + sender.first;
  const double overshoot = relaxation * priors_[member].pull * unsent_[member];
  Gaussian belief = priors_[member].unary + Gaussian{0, overshoot};
  for (Index k = 0; k < sender.degree; ++k) belief = belief + edges_[own[k].reverse].sent;
  sender.mean = belief.mean();
  unsent_[member] = -overshoot;
  for (Index k = 0; k < sender.degree; ++k) {
    const Gaussian back = edges_[own[k].reverse].sent;
    const double gain = sender.couplings[k] / (back.precision - belief.precision);
    const Gaussian now{gain * sender.couplings[k], gain * (belief.information - back.information)};
    const Gaussian before = std::exchange(own[k].sent, now);
    const Index receiver = receivers_[sender.first + k];
    const double mean = receiver < rows_read_ ? members_[receiver].mean : 0;
    unsent_[receiver] += (now.information - before.information) - (now.precision - before.precision) * mean;
  }
}

void Region::send_from(std::span<const Index> senders, double relaxation) {
  std::array<Index, batch> fresh;
  std::size_t count = 0;
  std::int64_t entries = 0;
  for (const Index member : senders) {
    fresh[count] = member;
    count += std::size_t{members_[member].first == 0};
    entries += 1 + members_[member].degree;
  }
  if (count > 0) widen(std::span(fresh).first(count));
  if (sends_means_) {
    for (const Index member : senders) send_mean(member);
  } else {
    for (const Index member : senders) send_beliefs(member, relaxation);
  }
  work_ += sends_means_ ? entries : gabp_work * entries;
}

double Region::greatest_urgency() const {
  std::array<double, lanes> greatest{};
  for (Index begin = 0; begin < size_; begin += lanes) {
    for (Index k = 0; k < lanes; ++k) greatest[k] = std::max(greatest[k], urgency(begin + k));
  }
  return std::ranges::max(greatest);
}

double Region::loop_share() const {
  return links_ > senders_ ? 1 - static_cast<double>(senders_) / links_ : 0;
}

bool Region::has_outgrown_gabp() const {
  return senders_ >= most_loopy_senders && has_one_sign_ && loop_share() >= many_loops;
}

/// An outward sweep takes in the variables that join during it. On a tree one sweep each way is exact; among
/// loops, outward sweeps alone converge faster.
bool Region::sweep(bool may_go_inwards, double threshold, double work_limit) {
  const double relaxation = greatest_relaxation * loop_share();
  const bool inwards = may_go_inwards && !sends_means_ && loop_share() < many_loops;
  std::array<Index, batch> senders;
  for (Index done = 0; done < rows_read_;) {
    // A batch does not see what its own members send, which matters where the region is narrow.
    const Index width = sends_means_ ? std::min(batch, 1 + done / 8) : 1;
    std::size_t count = 0;
    for (const Index end = std::min(rows_read_, done + width); done < end; ++done) {
      const Index member = inwards ? rows_read_ - 1 - done : done;
      senders[count] = member;
      count += std::size_t{urgency(member) > threshold};
    }
    if (count > 0) send_from(std::span(senders).first(count), relaxation);
    if (work() > work_limit || has_outgrown_gabp()) return false;
    if (done < rows_read_) continue;
    read_new_rows(false);
    if (inwards) break;
  }
  work_ += 1 + rows_read_;
  return work() <= work_limit;
}

void Region::restart(std::span<const Index> seeds, Norms allowance, bool sends_means) {
  per_allowance_ = {1 / allowance.plain, 1 / allowance.scaled};
  sends_means_ = sends_means;
  work_ = 0;
  for (const Index variable : variables()) place_[variable] = -1;
  std::fill_n(unsent_.begin(), size_, 0.0);
  make_room(seeds.size(), 1);
  size_ = rows_read_ = senders_ = links_ = 0;
  edges_used_ = 1;
  is_dominant_ = has_one_sign_ = true;
  for (const Index seed : seeds) {
    if (place_[seed] < 0) variables_[place_[seed] = size_++] = seed;
  }
  read_new_rows(true);
  for (const Index seed : seeds) {
    if (!a_->known_values_in_column(seed).empty()) unsent_[place_[seed]] = 0;  // It is settled.
  }
}

bool Region::is_finite() const {
  return std::ranges::all_of(std::span(members_).first(size_),
                             [](const Member& member) { return std::isfinite(member.mean); });
}

void Region::add_to(std::span<double> x) const {
  for (Index member = 0; member < size_; ++member) x[variables_[member]] += members_[member].mean;
}

}  // namespace gabp
