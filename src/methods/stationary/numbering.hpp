// Other numbers for the variables, under which a schedule sends the same messages sooner.
#pragma once

#include <optional>

#include "sparse/csr.hpp"

namespace gabp {

/// The messages of fewer variables stay near the processor.
inline constexpr Index smallest_beyond_caches = 50'000;

/// Variable k is the original's order[k]. Each row keeps the order of its entries, and so of its sums.
struct Renumbered {
  Renumbered(const Csr& original, Vector<Index> new_order);

  Vector<Index> order;
  OwnedCsr a;
};

/// Whether a sweep would miss the caches at most neighbours, and need not under other numbers.
bool is_scattered(const Csr& a);

/// What a numbering must do.
struct NumberingGoals {
  bool near = false;     ///< Give neighbours near numbers.
  bool in_turn = false;  ///< Keep each variable after the neighbours that it followed.
  bool levelled =
      false;  ///< With `in_turn`: make runs of variables that have one degree and do not await each other.
};

/// Empty if there is nothing to do.
std::optional<Renumbered> renumber(const Csr& a, NumberingGoals goals);

}  // namespace gabp
