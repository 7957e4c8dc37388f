// Residual belief propagation (Elidan, McGraw and Koller 2006), by variable: the one whose incoming messages
// have changed most since it last sent goes next. A step sends as many messages as a sweep does.
#include <algorithm>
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

class ResidualDrivenIteration final : public MessageIteration {
 public:
  explicit ResidualDrivenIteration(const ResidualDrivenRoute& route)
      : MessageIteration(route),
        route_(route),
        incoming_(a.entries()),
        scratch_(largest_degree(a)),
        queue_(a.size) {}

  Step step(const Goal& /*goal*/) override {
    for (std::int64_t work = 0; work < a.nonzeros() && queue_.top_priority() > 0;) {
      const Index i = queue_.top();
      will_send_from(i);
      queue_.clear_top();
      will_read_row(queue_.top());  // It is next, unless a neighbour overtakes it.
      if (!send_from(i)) return {.failure = Status::zero_pivot};
      work += 1 + a.degree(i);
    }
    Step result = report_beliefs(1, [this](Index k) { return incoming_[k]; });
    result.exhausted = result.exhausted || queue_.top_priority() == 0;
    return result;
  }

 private:
  void begin() override {
    std::ranges::fill(incoming_, Gaussian{});
    queue_.reset(std::numeric_limits<double>::infinity());
    typical_mean_ = 0;
    for (Index i = 0; i < a.size; ++i) {
      if (a.diagonal[i] != 0) typical_mean_ = std::max(typical_mean_, std::abs(b[i] / a.diagonal[i]));
    }
  }

  [[gnu::always_inline]] void will_read_row(Index i) const {
    prefetch_row(a, i);
    for (Index k = a.start[i]; k < a.start[i + 1]; k += 4) __builtin_prefetch(incoming_.data() + k);
    __builtin_prefetch(incoming_.data() + a.start[i + 1]);
    __builtin_prefetch(route_.reverse.data() + a.start[i]);
    __builtin_prefetch(&b[i]);
  }

  [[gnu::always_inline]] void will_send_from(Index i) const {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      __builtin_prefetch(&incoming_[route_.reverse[k]]);
      __builtin_prefetch(&route_.urgency[a.column[k]]);
      queue_.will_raise(a.column[k]);
    }
  }

  bool send_from(Index i) {
    const Index first = a.start[i];
    const auto deliver = [&](Index k, Gaussian message) {
      Gaussian& stored = incoming_[route_.reverse[first + k]];
      const double size = change(stored.information, message.information) +
                          change(stored.precision, message.precision) * typical_mean_;
      stored = message;
      const Index receiver = a.column[first + k];
      if (size > 0) queue_.raise(receiver, size * route_.urgency[receiver]);
    };
    return compute_messages({a.diagonal[i], b[i]}, std::span(incoming_).subspan(first, a.degree(i)),
                            a.value + first, 1, scratch_.data(), deliver);
  }

  const ResidualDrivenRoute& route_;
  Vector<Gaussian> incoming_;
  std::vector<Gaussian> scratch_;
  VariableQueue queue_;
  double typical_mean_ = 0;  // Gives a change of precision the units of information.
};

std::unique_ptr<Iteration> ResidualDrivenRoute::iteration() const {
  return std::make_unique<ResidualDrivenIteration>(*this);
}

}  // namespace

std::unique_ptr<Route> residual_driven_route(const Csr& a) {
  return std::make_unique<ResidualDrivenRoute>(a, reverse_entries(a));
}

}  // namespace gabp
