#include "sparse/symmetry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sparse/assembly.hpp"

namespace gabp {
namespace {

constexpr Index absent = -1;

/// Calls visit(i, j, k) for each off-diagonal entry, k being its place.
template <class Visit>
void for_each_place(const Csr& a, const Visit& visit) {
  for (Index i = 0; i < a.size; ++i) {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) visit(i, a.column[k], k);
  }
}

Index place_of(const Csr& a, Index row, Index column) {
  const Index* const end = a.column + a.start[row + 1];
  const Index* const found = std::lower_bound(a.column + a.start[row], end, column);
  return found != end && *found == column ? static_cast<Index>(found - a.column) : absent;
}

bool is_exactly_symmetric(const Csr& a) {
  SymmetryChecksum checksum;
  for_each_place(a, [&](Index i, Index j, Index k) { checksum.add(i, j, a.value[k]); });
  return checksum.balances();
}

/// The variables whose row holds only a diagonal entry (and explicit zeros) while their column holds more.
std::vector<bool> known_variables(const Csr& a) {
  std::vector<bool> is_known(a.size);
  std::vector<bool> is_alone(a.size);
  bool any = false;
  for (Index i = 0; i < a.size; ++i) {
    const auto is_zero = [](double value) { return value == 0; };
    const bool alone = std::all_of(a.value + a.start[i], a.value + a.start[i + 1], is_zero);
    if (alone && a.diagonal[i] != 0) is_alone[i] = any = true;
  }
  if (!any) return is_known;
  for_each_place(a, [&](Index /*i*/, Index j, Index k) {
    if (is_alone[j] && a.value[k] != 0) is_known[j] = true;
  });
  return is_known;
}

class PairJudge {
 public:
  PairJudge(const Csr& a, const SymmetryRule& rule) : diagonal_(a.diagonal), rule_(rule) {}

  /// The value for both A_ij and A_ji. That of the row with the smaller diagonal stays, so the change is
  /// rounding in the row that suffers it, even beside a penalty row.
  double settle(const Entry& entry, double mirror) {
    if (entry.value == mirror) return mirror;
    const double own = std::abs(diagonal_[entry.row]);
    const double other = std::abs(diagonal_[entry.column]);
    const double scale =
        std::max({std::sqrt(own) * std::sqrt(other), std::abs(entry.value), std::abs(mirror)});
    const double difference = std::abs(entry.value / scale - mirror / scale);
    if (difference > rule_.tolerance) ++failures_;
    if (difference > worst_difference_) {
      worst_difference_ = difference;
      worst_ = entry;
      worst_mirror_ = mirror;
    }
    return own <= other ? entry.value : mirror;
  }

  void throw_if_asymmetric() const {
    if (failures_ == 0) return;
    throw AsymmetryError(
        fmt::format("the matrix is not symmetric: entry ({0}, {1}) is {2} but entry ({1}, {0}) is {3}{4}",
                    worst_.row + rule_.base, worst_.column + rule_.base, worst_.value, worst_mirror_,
                    failures_ > 1 ? fmt::format(", the worst of {} such pairs", failures_) : ""),
        worst_);
  }

 private:
  const double* diagonal_;
  SymmetryRule rule_;
  std::int64_t failures_ = 0;
  double worst_difference_ = 0;
  Entry worst_{};
  double worst_mirror_ = 0;
};

}  // namespace

ReconciledRows reconcile(OwnedCsr rows, const SymmetryRule& rule) {
  const Csr a = rows.view();
  if (is_exactly_symmetric(a)) return {std::move(rows)};

  std::vector<bool> is_known = rule.mirror_is_implied ? std::vector<bool>(a.size) : known_variables(a);
  PairJudge judge(a, rule);
  const auto settle_lone = [&](Index i, Index j, Index k) {
    if (!rule.mirror_is_implied) rows.value[k] = judge.settle({i, j, a.value[k]}, 0.0);
  };
  std::int64_t paired = 0;
  for_each_place(a, [&](Index i, Index j, Index k) {
    if (j > i || is_known[i] || is_known[j]) return;
    const Index mirror = place_of(a, j, i);
    if (mirror == absent) return settle_lone(i, j, k);
    rows.value[k] = rows.value[mirror] = judge.settle({i, j, a.value[k]}, a.value[mirror]);
    paired += 2;
  });
  const bool all_paired = paired == a.entries();
  if (!all_paired) {
    for_each_place(a, [&](Index i, Index j, Index k) {
      if (j > i && !is_known[i] && !is_known[j] && place_of(a, j, i) == absent) settle_lone(i, j, k);
    });
  }
  judge.throw_if_asymmetric();
  return {std::move(rows), all_paired, std::move(is_known)};
}

Matrix complete(ReconciledRows reconciled) {
  if (reconciled.pattern_is_symmetric) return matrix_of(std::move(reconciled.rows));

  const Csr a = reconciled.rows.view();
  const std::vector<bool>& is_known = reconciled.is_known;
  std::vector<Entry> known_value_entries;
  std::vector<bool> stands_for_pair(a.entries());
  for_each_place(a, [&](Index i, Index j, Index k) {
    if (is_known[j] && a.value[k] != 0) known_value_entries.push_back({i, j, a.value[k]});
    stands_for_pair[k] = !is_known[i] && !is_known[j] && (j < i || place_of(a, j, i) == absent);
  });
  OwnedCsr rows = gather_rows<Mirror::yes>(a.size, 0, [&](const auto& visit) {
    for_each_place(a, [&](Index i, Index j, Index k) {
      if (stands_for_pair[k]) visit(i, j, a.value[k]);
    });
  });
  rows.diagonal = std::move(reconciled.rows.diagonal);
  return matrix_of(std::move(rows), std::move(known_value_entries));
}

}  // namespace gabp
