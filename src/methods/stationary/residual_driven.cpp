// Residual belief propagation (Elidan, McGraw and Koller 2006), by variable: the one whose incoming messages
// have changed most since it last sent goes next. A step sends as many messages as a sweep does.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "graph/variable_queue.hpp"
#include "methods/stationary/host.hpp"
#include "methods/stationary/routes.hpp"
#include "sparse/prefetch.hpp"

namespace gabp {
namespace {

class ResidualDrivenRoute final : public HostRoute {
 public:
  ResidualDrivenRoute(const Csr& matrix, std::span<const Index> reverse_entry)
      : HostRoute(matrix), reverse(reverse_entry.begin(), reverse_entry.end()), urgency(a.size) {
    // Per message that the variable would send, or else a hub would answer each of its leaves.
    for (Index i = 0; i < a.size; ++i) urgency[i] = std::sqrt(weight[i]) / std::max(a.degree(i), 1);
  }

  [[nodiscard]] Traits traits() const override {
    return {.method = Method::gabp_residual, .work = 50.0 * static_cast<double>(a.nonzeros())};
  }
  [[nodiscard]] std::unique_ptr<Iteration> iteration() const override;
  [[nodiscard]] std::unique_ptr<Route> with_values(const Csr& matrix) const override {
    return std::make_unique<ResidualDrivenRoute>(matrix, reverse);
  }

  Vector<Index> reverse;
  Vector<double> urgency;  ///< By variable: the priority that a unit change of information gives it.
};

/// |now − before|, or 0 if that is rounding, which would otherwise circulate for ever.
double change(double before, double now) {
  const double difference = std::abs(now - before);
  return difference > 4 * std::numeric_limits<double>::epsilon() * std::abs(now) ? difference : 0;
}

/// The order of the turns is random, so all that one needs lies together: a head, whose `incoming` is the
/// unary factor, and then a link for each neighbour.
struct Link {
  Gaussian incoming;
  double coupling;
  double urgency;  ///< The neighbour's.
  Index neighbour;
  Index reverse;

  explicit operator Gaussian() const { return incoming; }
};

struct CouplingsOf {
  const Link* links;
  double operator[](Index k) const { return links[k].coupling; }
};

class ResidualDrivenIteration final : public MessageIteration {
 public:
  explicit ResidualDrivenIteration(const ResidualDrivenRoute& route)
      : MessageIteration(route), links_(a.nonzeros()), scratch_(largest_degree(a)), queue_(a.size) {
    for (Index i = 0; i < a.size; ++i) {
      for (Index k = a.start[i]; k < a.start[i + 1]; ++k)
        link(i, k) = {{}, a.value[k], route.urgency[a.column[k]], a.column[k], route.reverse[k]};
    }
  }

  Step step(const Goal& /*goal*/) override {
    for (std::int64_t work = 0; work < a.nonzeros() && queue_.top_priority() > 0;) {
      const Index i = queue_.top();
      if (large_) will_send_from(i);
      const Index contender = queue_.clear_top();
      if (large_) look_ahead(contender);
      if (!send_from(i)) return {.failure = Status::zero_pivot};
      work += 1 + a.degree(i);
    }
    Step result = report_beliefs(1, [this](Index i, Index k) { return link(i, k).incoming; });
    result.exhausted = result.exhausted || queue_.top_priority() == 0;
    return result;
  }

 private:
  Link& link(Index i, Index k) { return links_[std::size_t{1} + i + k]; }
  Link& head(Index i) { return link(i, a.start[i] - 1); }
  std::span<Link> links_of(Index i) { return {&head(i) + 1, static_cast<std::size_t>(a.degree(i))}; }

  void begin() override {
    queue_.reset(std::numeric_limits<double>::infinity());
    typical_mean_ = 0;
    for (Index i = 0; i < a.size; ++i) {
      head(i).incoming = {a.diagonal[i], b[i]};
      for (Link& edge : links_of(i)) edge.incoming = {};
      if (a.diagonal[i] != 0) typical_mean_ = std::max(typical_mean_, std::abs(b[i] / a.diagonal[i]));
    }
  }

  /// A variable's turn needs three fetches that each await the last, so they are spread over earlier turns.
  [[gnu::always_inline]] void look_ahead(Index contender) {
    __builtin_prefetch(a.start + contender);
    queue_.will_clear(contender);
    will_read_row(contenders_[1]);
    will_send_from(contenders_[3]);
    contenders_ = {contender, contenders_[0], contenders_[1], contenders_[2]};
  }

  [[gnu::always_inline]] void will_read_row(Index i) {
    const auto bytes = static_cast<std::ptrdiff_t>((std::size_t{1} + a.degree(i)) * sizeof(Link));
    for (std::ptrdiff_t at = 0; at < bytes; at += 64) prefetch_beyond(&head(i), at);
    prefetch_beyond(&head(i), bytes - 1);
  }

  [[gnu::always_inline]] void will_send_from(Index i) {
    for (const Link& edge : links_of(i)) {
      __builtin_prefetch(&link(edge.neighbour, edge.reverse));
      queue_.will_raise(edge.neighbour);
    }
  }

  bool send_from(Index i) {
    const std::span<Link> links = links_of(i);
    const auto deliver = [&](Index k, Gaussian message) {
      const Link& edge = links[k];
      Gaussian& stored = link(edge.neighbour, edge.reverse).incoming;
      const double size = change(stored.information, message.information) +
                          change(stored.precision, message.precision) * typical_mean_;
      stored = message;
      if (size > 0) queue_.raise(edge.neighbour, size * edge.urgency);
    };
    return compute_messages(head(i).incoming, links, CouplingsOf{links.data()}, 1, scratch_.data(), deliver);
  }

  Vector<Link> links_;
  std::vector<Gaussian> scratch_;
  VariableQueue queue_;
  bool large_ = a.size >= smallest_beyond_caches;
  std::array<Index, 4> contenders_{};  // The latest first.
  double typical_mean_ = 0;            // Gives a change of precision the units of information.
};

std::unique_ptr<Iteration> ResidualDrivenRoute::iteration() const {
  return std::make_unique<ResidualDrivenIteration>(*this);
}

}  // namespace

std::unique_ptr<Route> residual_driven_route(const Csr& a) {
  return std::make_unique<ResidualDrivenRoute>(a, reverse_entries(a));
}

}  // namespace gabp
