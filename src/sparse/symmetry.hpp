// The one place that checks a general matrix and makes it symmetric.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "sparse/csr.hpp"

namespace gabp {

/// Tests exact symmetry without visiting mirror entries: each entry adds a hash of its value and unordered
/// position, with one sign below the diagonal and the other above. An asymmetric matrix passes with a chance
/// near 2^-64, and is then kept as given, so that residuals are still those of the caller's system.
class SymmetryChecksum {
 public:
  void add(Index i, Index j, double value) {
    const auto row = static_cast<std::uint64_t>(i);
    const auto column = static_cast<std::uint64_t>(j);
    const std::uint64_t position = (row + column) << 32 | (row < column ? row : column);
    const std::uint64_t hash = scramble(scramble(position) ^ std::bit_cast<std::uint64_t>(value));
    sum_ += hash * static_cast<std::uint64_t>(int{j < i} - int{i < j});
  }
  [[nodiscard]] bool balances() const { return sum_ == 0; }
  /// Those of the parts of a symmetric matrix add up to zero.
  [[nodiscard]] std::uint64_t sum() const { return sum_; }

 private:
  static std::uint64_t scramble(std::uint64_t bits) {
    const __uint128_t product = __uint128_t{bits ^ 0xa0761d6478bd642fU} * 0xe7037ed1a0b428dbU;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }
  std::uint64_t sum_ = 0;
};

struct SymmetryRule {
  bool mirror_is_implied = false;  ///< A missing mirror entry equals its partner; otherwise it is zero.
  double tolerance = default_symmetry_tolerance;
  int base = 0;  ///< The number of the first row in messages.
};

/// Names the pair that differs most. The message gives the cause alone; the catcher knows the remedy.
class AsymmetryError : public InputError {
 public:
  AsymmetryError(const std::string& message, Entry worst_entry) : InputError(message), worst(worst_entry) {}
  Entry worst;  ///< A stored entry of that pair.
};

/// Tidy rows in which mirror entries, where both are stored, are equal.
struct ReconciledRows {
  OwnedCsr rows;
  bool pattern_is_symmetric = true;
  std::vector<bool> stands_for_pair;  ///< Marks one entry of each pair that the symmetric part keeps.
  std::vector<Entry> known_value_entries;
  bool is_complex = false;
};

/// Removes differences of rounding from tidy rows, and throws AsymmetryError for larger ones.
ReconciledRows reconcile(OwnedCsr rows, const SymmetryRule& rule);

/// Adds the missing mirror entries and sets the known-value entries apart.
Matrix complete(ReconciledRows reconciled);

}  // namespace gabp
