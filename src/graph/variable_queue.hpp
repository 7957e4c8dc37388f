#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "gabp/matrix.hpp"
#include "sparse/memory.hpp"

namespace gabp {

/// A tournament among all the variables, which never allocates. Ties go to the lower number. A variable keeps
/// its place, and meets rivals that share its cache line, so this costs far fewer misses than a heap.
class VariableQueue {
 public:
  explicit VariableQueue(Index size) : size_(size) {
    std::size_t places = 0;
    for (std::size_t entrants = std::max(size, 1); entrants > 1 || rounds_.empty();) {
      entrants = (entrants + group - 1) / group;
      rounds_.push_back(places);
      places += entrants * group;
      if (entrants >= fewest_contenders) contenders_round_ = rounds_.size();
    }
    rounds_.push_back(places++);
    priority_.assign(places, absent);
    winner_.resize(places - rounds_[1]);
  }

  void reset(double priority) {
    std::fill_n(priority_.begin(), size_, priority);
    for (std::size_t round = 0; round + 1 < rounds_.size(); ++round) {
      for (std::size_t match = 0; rounds_[round] + match * group < rounds_[round + 1]; ++match)
        play(round, match);
    }
  }

  [[nodiscard]] Index top() const { return winner_.back(); }
  [[nodiscard]] double top_priority() const { return priority_.back(); }

  /// Sets the priority of the top variable to 0. Returns the one that takes its place among the winners of
  /// some dozens of shares of the variables, and so is likely to be on top some dozens of turns later.
  Index clear_top() {
    std::size_t at = top();
    priority_[at] = 0;
    std::size_t contender = 0;
    for (std::size_t round = 1; round < rounds_.size(); ++round) {
      play(round - 1, at /= group);
      if (round == contenders_round_) contender = rounds_[round] + at;
    }
    return winner(contender);
  }

  [[gnu::always_inline]] void will_raise(Index variable) const {
    __builtin_prefetch(&priority_[variable]);
    __builtin_prefetch(&priority_[rounds_[1] + variable / group]);
  }
  [[gnu::always_inline]] void will_clear(Index variable) const {
    will_raise(variable);
    __builtin_prefetch(&winner_[variable / group]);
  }

  void raise(Index variable, double amount) {
    std::size_t at = variable;
    const double priority = priority_[at] += amount;
    for (std::size_t round = 1; round < rounds_.size(); ++round) {
      const std::size_t place = rounds_[round] + (at /= group);
      if (priority < priority_[place] || (priority == priority_[place] && variable >= winner(place))) return;
      priority_[place] = priority;
      winner(place) = variable;
    }
  }

 private:
  static constexpr std::size_t group = 8;
  static constexpr std::size_t fewest_contenders = 32;
  static constexpr double absent = -1;

  Index& winner(std::size_t place) { return winner_[place - rounds_[1]]; }

  /// Sends the first of a group's best to the next round, with no branch to mispredict.
  [[gnu::always_inline]] void play(std::size_t round, std::size_t match) {
    const std::size_t first = rounds_[round] + match * group;
    const double* const p = &priority_[first];
    const double best = std::max(std::max(std::max(p[0], p[1]), std::max(p[2], p[3])),
                                 std::max(std::max(p[4], p[5]), std::max(p[6], p[7])));
    unsigned ties = 0;
#pragma GCC unroll 8
    for (std::size_t k = 0; k < group; ++k) ties |= static_cast<unsigned>(p[k] >= best) << k;
    const std::size_t from = first + std::countr_zero(ties);
    priority_[rounds_[round + 1] + match] = best;
    winner(rounds_[round + 1] + match) = round == 0 ? static_cast<Index>(from) : winner(from);
  }

  Index size_;
  std::size_t contenders_round_ = 1;
  std::vector<std::size_t> rounds_;  ///< Where each begins among the places. The first holds the variables.
  Vector<double> priority_;
  Vector<Index> winner_;  ///< From the second round on.
};

}  // namespace gabp
