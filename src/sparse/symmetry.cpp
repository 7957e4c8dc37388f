#include "sparse/symmetry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sparse/assembly.hpp"

namespace gabp {
namespace {

/// Calls visit(i, j, k) for each off-diagonal entry, k being its place.
template <class Visit>
void for_each_place(const Csr& a, const Visit& visit) {
  for (Index i = 0; i < a.size; ++i) {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) visit(i, a.column[k], k);
  }
}

std::span<const Index> earlier_neighbours(const Csr& a, Index i) {
  const Index* const first = a.column + a.start[i];
  return {first, first + std::count_if(first, first + a.degree(i), [i](Index j) { return j < i; })};
}

/// Calls paired(i, j, k, mirror) for each entry below the diagonal whose mirror is stored, and lone(i, j, k)
/// for each entry that has none. Rows are sorted, so row j is asked for its mirrors in their stored order.
template <class Paired, class Lone>
void match_mirrors(const Csr& a, const Paired& paired, const Lone& lone) {
  Vector<Index> next(a.size);  // Row j's first entry above the diagonal that is not yet matched.
  const auto pass_over = [&](Index j, Index column) {
    for (; next[j] < a.start[j + 1] && a.column[next[j]] < column; ++next[j])
      lone(j, a.column[next[j]], next[j]);
  };
  constexpr Index lead = 4;  // In rows. Mirrors may lie anywhere, so they are fetched early, in two steps.
  for (Index i = 0; i < a.size; ++i) {
    if (i < a.size - 2 * lead) {
      for (const Index j : earlier_neighbours(a, i + 2 * lead)) {
        __builtin_prefetch(&next[j]);
        __builtin_prefetch(a.start + j);
      }
      for (const Index j : earlier_neighbours(a, i + lead)) {
        if (j < i) {
          __builtin_prefetch(a.column + next[j]);
          __builtin_prefetch(a.value + next[j]);
          __builtin_prefetch(a.diagonal + j);
        }
      }
    }
    Index k = a.start[i];
    for (; k < a.start[i + 1] && a.column[k] < i; ++k) {
      const Index j = a.column[k];
      pass_over(j, i);
      if (next[j] < a.start[j + 1] && a.column[next[j]] == i) {
        paired(i, j, k, next[j]++);
      } else {
        lone(i, j, k);
      }
    }
    next[i] = k;
  }
  for (Index j = 0; j < a.size; ++j) pass_over(j, a.size);
}

bool is_exactly_symmetric(const Csr& a) {
  SymmetryChecksum checksum;
  for_each_place(a, [&](Index i, Index j, Index k) { checksum.add(i, j, a.value[k]); });
  return checksum.balances();
}

/// The variables whose row holds only a diagonal entry (and explicit zeros) while their column holds more.
/// May be empty if there are none.
std::vector<bool> known_variables(const Csr& a) {
  std::vector<bool> is_known(a.size);
  std::vector<bool> is_alone(a.size);
  bool any = false;
  for (Index i = 0; i < a.size; ++i) {
    const auto is_zero = [](double value) { return value == 0; };
    const bool alone = std::all_of(a.value + a.start[i], a.value + a.start[i + 1], is_zero);
    if (alone && a.diagonal[i] != 0) is_alone[i] = any = true;
  }
  if (!any) return {};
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

  const std::vector<bool> is_known = rule.mirror_is_implied ? std::vector<bool>() : known_variables(a);
  ReconciledRows result{.stands_for_pair = std::vector<bool>(a.entries())};
  const auto is_set_apart = [&](Index i, Index j, Index k) {
    if (is_known.empty() || !(is_known[i] || is_known[j])) return false;
    if (a.value[k] != 0) result.known_value_entries.push_back({i, j, a.value[k]});
    result.pattern_is_symmetric = false;
    return true;
  };
  PairJudge judge(a, rule);
  const auto paired = [&](Index i, Index j, Index k, Index mirror) {
    if (is_set_apart(i, j, k) && is_set_apart(j, i, mirror)) return;
    rows.value[k] = rows.value[mirror] = judge.settle({i, j, a.value[k]}, a.value[mirror]);
    result.stands_for_pair[k] = true;
  };
  const auto lone = [&](Index i, Index j, Index k) {
    if (is_set_apart(i, j, k)) return;
    if (!rule.mirror_is_implied) rows.value[k] = judge.settle({i, j, a.value[k]}, 0.0);
    result.stands_for_pair[k] = true;
    result.pattern_is_symmetric = false;
  };
  match_mirrors(a, paired, lone);
  judge.throw_if_asymmetric();
  result.rows = std::move(rows);
  return result;
}

Matrix complete(ReconciledRows reconciled) {
  if (reconciled.pattern_is_symmetric)
    return matrix_of(std::move(reconciled.rows), {}, reconciled.is_complex);
  const Csr a = reconciled.rows.view();
  OwnedCsr rows = gather_rows<Mirror::yes>(a.size, 0, [&](const auto& visit) {
    for_each_place(a, [&](Index i, Index j, Index k) {
      if (reconciled.stands_for_pair[k]) visit(i, j, a.value[k]);
    });
  });
  rows.diagonal = std::move(reconciled.rows.diagonal);
  std::sort(
      reconciled.known_value_entries.begin(), reconciled.known_value_entries.end(),
      [](const Entry& x, const Entry& y) { return std::pair(x.row, x.column) < std::pair(y.row, y.column); });
  return matrix_of(std::move(rows), std::move(reconciled.known_value_entries), reconciled.is_complex);
}

}  // namespace gabp
