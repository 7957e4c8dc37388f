#include "sparse/pruning.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sparse/build_by_rows.hpp"
#include "sparse/prefetch.hpp"

namespace gabp {
namespace {

/// Dropping these errs no more than a factorisation does.
bool is_negligible(const Csr& a, Index i, Index k) {
  constexpr double rounding = 8 * std::numeric_limits<double>::epsilon();
  return std::abs(a.value[k]) <=
         rounding * std::min(std::abs(a.diagonal[i]), std::abs(a.diagonal[a.column[k]]));
}

bool repays_pruning(const Csr& a) {
  if (a.entries() < 20'000) return false;
  std::int64_t sampled = 0;
  std::int64_t negligible = 0;
  for (Index i = 0; i < a.size; i += 1 + a.size / 97) {
    sampled += a.degree(i);
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) negligible += is_negligible(a, i, k) ? 1 : 0;
  }
  return 6 * negligible > sampled;
}

OwnedCsr pruned_rows(const Csr a, Index begin, Index end) {
  const std::size_t most = a.start[end] - a.start[begin];
  OwnedCsr rows{Vector<Index>(end - begin + 1), Vector<Index>(most + 1), Vector<double>(most + 1),
                Vector<double>(a.diagonal + begin, a.diagonal + end)};
  Index* column = rows.column.data();
  double* value = rows.value.data();
  Index kept = rows.start[0] = 0;
  for (Index i = begin; i < end; ++i) {
    prefetch_later_rows(a, i);
    for (Index k = a.start[i], last = a.start[i + 1]; k < last; ++k) {
      const bool keep = !is_negligible(a, i, k);
      column[kept] = a.column[k];
      value[kept] = a.value[k];
      kept += keep ? 1 : 0;
    }
    rows.start[i - begin + 1] = kept;
  }
  rows.column.resize(kept);
  rows.value.resize(kept);
  return rows;
}

}  // namespace

std::optional<OwnedCsr> pruned(const Csr& a, int threads) {
  if (!repays_pruning(a)) return std::nullopt;
  return build_by_rows(a.size, threads_for(a.nonzeros(), threads),
                       [&](Index begin, Index end) { return pruned_rows(a, begin, end); });
}

}  // namespace gabp
