#pragma once

#include <vector>

#include "gabp/matrix.hpp"

namespace gabp {

/// A binary heap that holds every variable, and so never allocates. Ties go to the lower number.
class VariableQueue {
 public:
  explicit VariableQueue(Index size) : heap_(size), place_(size) {}

  void reset(double priority) {
    for (Index i = 0; i < std::ssize(heap_); ++i) put(i, {priority, i});
  }

  [[nodiscard]] Index top() const { return heap_[0].variable; }
  [[nodiscard]] double top_priority() const { return heap_[0].priority; }

  /// Sets the priority of the top variable to 0.
  void clear_top() {
    const Item item{0, top()};
    std::size_t at = 0;
    for (std::size_t child = 1; child < heap_.size(); child = 2 * at + 1) {
      if (child + 1 < heap_.size() && heap_[child + 1].precedes(heap_[child])) ++child;
      if (!heap_[child].precedes(item)) break;
      put(at, heap_[child]);
      at = child;
    }
    put(at, item);
  }

  void raise(Index variable, double amount) {
    std::size_t at = place_[variable];
    const Item item{heap_[at].priority + amount, variable};
    for (; at > 0 && item.precedes(heap_[(at - 1) / 2]); at = (at - 1) / 2) put(at, heap_[(at - 1) / 2]);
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

  void put(std::size_t at, Item item) {
    heap_[at] = item;
    place_[item.variable] = static_cast<Index>(at);
  }

  std::vector<Item> heap_;
  std::vector<Index> place_;
};

}  // namespace gabp
