#include "gabp/factor_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "graph/messages.hpp"

namespace gabp {

FactorGraph::FactorGraph(Matrix a, std::span<const double> b, double reweighting)
    : a_(std::move(a)),
      b_(b.begin(), b.end()),
      reweighting_(reweighting),
      reverse_(reverse_entries(csr_of(a_))),
      incoming_(reverse_.size()),
      scratch_(largest_degree(csr_of(a_))) {
  if (std::ssize(b) != a_.size()) {
    throw InputError(fmt::format("b has {} entries, but the matrix has {} rows", b.size(), a_.size()));
  }
  if (!(reweighting > 0 && std::isfinite(reweighting))) throw InputError("the reweighting must be positive");
  for (const Entry& entry : a_.known_value_entries()) {
    b_[entry.row] -= entry.value * (b[entry.column] / a_.diagonal()[entry.column]);
  }
  if (!std::ranges::all_of(b_, [](double value) { return std::isfinite(value); })) {
    throw InputError("b must be finite");
  }
}

void FactorGraph::require_variable(Index variable) const {
  if (variable < 0 || variable >= variables()) {
    throw InputError(fmt::format("there is no variable {}: the graph has {}, from 0", variable, variables()));
  }
}

std::span<const Index> FactorGraph::neighbours(Index variable) const {
  require_variable(variable);
  return a_.columns().subspan(a_.row_start()[variable], csr_of(a_).degree(variable));
}

Index FactorGraph::slot(Index from, Index to) const {
  const auto senders = neighbours(to);
  const auto found = std::ranges::lower_bound(senders, from);
  if (found == senders.end() || *found != from) {
    throw InputError(fmt::format("variables {} and {} are not neighbours", from, to));
  }
  return a_.row_start()[to] + static_cast<Index>(found - senders.begin());
}

Gaussian FactorGraph::unary_factor(Index variable) const {
  require_variable(variable);
  return {a_.diagonal()[variable], b_[variable]};
}

std::vector<PairFactor> FactorGraph::pair_factors() const {
  const Csr a = csr_of(a_);
  std::vector<PairFactor> factors;
  for (Index i = 0; i < a.size; ++i) {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      if (i < a.column[k]) factors.push_back({i, a.column[k], a.value[k]});
    }
  }
  return factors;
}

Gaussian FactorGraph::message(Index from, Index to) const { return incoming_[slot(from, to)]; }

Gaussian FactorGraph::belief(Index variable) const {
  Gaussian product = unary_factor(variable);
  for (Index k = a_.row_start()[variable]; k < a_.row_start()[variable + 1]; ++k) {
    product = product + reweighting_ * incoming_[k];
  }
  return product;
}

std::vector<double> FactorGraph::means() const {
  std::vector<double> values(variables());
  for (Index i = 0; i < variables(); ++i) values[i] = belief(i).mean();
  return values;
}

std::vector<double> FactorGraph::variances() const {
  std::vector<double> values(variables());
  for (Index i = 0; i < variables(); ++i) values[i] = belief(i).variance();
  return values;
}

/// Calls deliver(slot, message) for each message that the variable would send now.
template <class Deliver>
bool FactorGraph::compute_messages(Index variable, const Deliver& deliver) {
  const Gaussian unary = unary_factor(variable);
  const Csr a = csr_of(a_);
  const Index first = a.start[variable];
  return gabp::compute_messages(unary, std::span(incoming_).subspan(first, a.degree(variable)),
                                a.value + first, reweighting_, scratch_.data(),
                                [&](Index k, Gaussian message) { deliver(reverse_[first + k], message); });
}

bool FactorGraph::send(Index from, Index to) {
  const Index wanted = slot(from, to);
  bool sent = false;
  compute_messages(from, [&](Index place, Gaussian message) {
    if (place != wanted) return;
    incoming_[place] = message;
    sent = true;
  });
  return sent;
}

bool FactorGraph::send_from(Index variable) {
  return compute_messages(variable, [&](Index place, Gaussian message) { incoming_[place] = message; });
}

bool FactorGraph::sweep_synchronous(double damping) {
  if (!(damping >= 0 && damping < 1)) throw InputError("the damping must be at least 0 and under 1");
  std::vector<Gaussian> next = incoming_;
  bool sound = true;
  for (Index i = 0; i < variables(); ++i) {
    sound &= compute_messages(i, [&](Index place, Gaussian message) {
      next[place] = {message.precision,
                     (1 - damping) * message.information + damping * next[place].information};
    });
  }
  incoming_ = std::move(next);
  return sound;
}

bool FactorGraph::sweep_serial() {
  bool sound = true;
  for (Index i = 0; i < variables(); ++i) sound &= send_from(i);
  return sound;
}

}  // namespace gabp
