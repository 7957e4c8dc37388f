// The residual schedule as a textbook has it, with a binary heap: the yardstick for gabp-residual, which
// cannot stream. Prints the seconds of a sweep of each, over the first few, and fails if they reach other
// residuals. Usage: residual_heap MATRIX SWEEPS
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "gabp/generate.hpp"
#include "gabp/io.hpp"
#include "gabp/solver.hpp"
#include "graph/messages.hpp"
#include "sparse/facts.hpp"
#include "sparse/stopwatch.hpp"
#include "support/timing.hpp"

namespace gabp {
namespace {

/// Holds every variable, and knows where. Ties go to the lower number.
class Heap {
 public:
  explicit Heap(Index size) : items_(size), place_(size) {
    for (Index i = 0; i < size; ++i) put(i, {std::numeric_limits<double>::infinity(), i});
  }

  /// Returns the top variable, whose priority becomes 0.
  Index take() {
    const Item item{0, items_[0].variable};
    Index at = 0;
    for (Index child = 1; child < std::ssize(items_); at = child, child = 2 * child + 1) {
      child += child + 1 < std::ssize(items_) && items_[child + 1].precedes(items_[child]) ? 1 : 0;
      if (item.precedes(items_[child])) break;
      put(at, items_[child]);
    }
    put(at, item);
    return item.variable;
  }

  void raise(Index variable, double amount) {
    Index at = place_[variable];
    const Item item{items_[at].priority + amount, variable};
    for (; at > 0 && item.precedes(items_[(at - 1) / 2]); at = (at - 1) / 2) put(at, items_[(at - 1) / 2]);
    put(at, item);
  }

 private:
  struct Item {
    double priority;
    Index variable;
    [[nodiscard]] bool precedes(const Item& other) const {
      return priority > other.priority || (priority == other.priority && variable < other.variable);
    }
  };

  void put(Index at, Item item) {
    items_[at] = item;
    place_[item.variable] = at;
  }

  Vector<Item> items_;
  Vector<Index> place_;
};

class Textbook {
 public:
  Textbook(const Csr& a, std::span<const double> b)
      : a_(a),
        b_(b),
        reverse_(reverse_entries(a)),
        urgency_(Facts(a, 1).inverse_row_max),
        incoming_(a.entries()),
        scratch_(largest_degree(a)),
        x_(a.size),
        heap_(a.size) {
    for (Index i = 0; i < a.size; ++i) {
      urgency_[i] = std::sqrt(urgency_[i]) / std::max(a.degree(i), 1);
      typical_mean_ = std::max(typical_mean_, std::abs(b[i] / a.diagonal[i]));
    }
  }

  /// Sends as many messages as a sweep, and returns the relative residual.
  double sweep() {
    for (std::int64_t work = 0; work < a_.nonzeros();) work += 1 + send_from(heap_.take());
    for (Index i = 0; i < a_.size; ++i) {
      Gaussian belief{a_.diagonal[i], b_[i]};
      for (Index k = a_.start[i]; k < a_.start[i + 1]; ++k) belief = belief + incoming_[k];
      x_[i] = belief.mean();
    }
    double squares = 0;
    for (Index i = 0; i < a_.size; ++i) {
      double rest = b_[i] - a_.diagonal[i] * x_[i];
      for (Index k = a_.start[i]; k < a_.start[i + 1]; ++k) rest -= a_.value[k] * x_[a_.column[k]];
      squares += rest * rest;
    }
    return std::sqrt(squares / std::inner_product(b_.begin(), b_.end(), b_.begin(), 0.0));
  }

 private:
  /// Returns the degree.
  Index send_from(Index i) {
    const Index first = a_.start[i];
    compute_messages({a_.diagonal[i], b_[i]}, std::span(incoming_).subspan(first, a_.degree(i)),
                     a_.value + first, 1, scratch_.data(), [&](Index k, Gaussian message) {
                       const Gaussian old = std::exchange(incoming_[reverse_[first + k]], message);
                       const double change = std::abs(message.information - old.information) +
                                             std::abs(message.precision - old.precision) * typical_mean_;
                       heap_.raise(a_.column[first + k], change * urgency_[a_.column[first + k]]);
                     });
    return a_.degree(i);
  }

  Csr a_;
  std::span<const double> b_;
  std::vector<Index> reverse_;
  Vector<double> urgency_;
  Vector<Gaussian> incoming_;
  std::vector<Gaussian> scratch_;
  Vector<double> x_;
  Heap heap_;
  double typical_mean_ = 0;
};

int race(const Matrix& a, int sweeps) {
  const std::vector<double> b = normal_vector(a.size());
  std::vector<double> x(b.size());
  Solver solver(
      a, {.method = Method::gabp_residual, .threads = 1, .tolerance = 1e-14, .max_iterations = sweeps});
  std::vector<double> ours;
  std::vector<double> theirs;
  for (const Stopwatch whole; ours.empty() || whole.seconds() < 0.5;) {
    const Result result = solver.solve(b, x);
    const auto done = static_cast<double>(result.iterations);
    ours.push_back(result.solve_seconds / done);
    Textbook textbook(csr_of(a), b);
    const Stopwatch clock;
    double residual = 1;
    for (std::int64_t sweep = 0; sweep < result.iterations; ++sweep) residual = textbook.sweep();
    theirs.push_back(clock.seconds() / done);
    if (std::abs(residual - result.residual) > 0.01 * residual + 1e-13) {
      fmt::print(stderr, "the residuals differ: {} and {}\n", result.residual, residual);
      return 1;
    }
  }

  fmt::print("{} {}\n", bench::median(ours), bench::median(theirs));
  return 0;
}

}  // namespace
}  // namespace gabp

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::print(stderr, "usage: residual_heap MATRIX SWEEPS\n");
    return 2;
  }
  return gabp::race(gabp::read_matrix(argv[1]), std::stoi(argv[2]));
}
