#include "methods/stationary/numbering.hpp"

#include <cstdlib>
#include <utility>
#include <vector>

#include "graph/traversal.hpp"
#include "kernels/layout.hpp"
#include "sparse/prefetch.hpp"
#include "sparse/shape.hpp"

namespace gabp {
namespace {

/// Takes the variables in order, each straight after those that it awaits: its neighbours of an earlier
/// `turn`.
Vector<Index> order_in_turn(const Csr& a, const Vector<Index>& turn) {
  struct Waiting {
    Index variable;
    Index entry;
  };
  Vector<Index> order;
  order.reserve(a.size);
  Vector<Index> pending = turn;  // a.size once a variable is reached.
  std::vector<Waiting> stack;
  const auto reach = [&](Index i) {
    pending[i] = a.size;
    stack.push_back({i, a.start[i]});
  };
  for (Index first = 0; first < a.size; ++first) {
    if (pending[first] < a.size) reach(first);
    while (!stack.empty()) {
      auto& [i, k] = stack.back();
      while (k < a.start[i + 1] && pending[a.column[k]] > turn[i]) ++k;
      if (k < a.start[i + 1]) {
        reach(a.column[k]);
      } else {
        order.push_back(i);
        stack.pop_back();
      }
    }
  }
  return order;
}

Vector<Index> order_by_level(const Csr& a) {
  const kernels::Layout layout(a, kernels::Ordering::natural, {});
  Vector<Index> order(a.size);
  for (Index at = 0; at < a.size; ++at) order[at] = layout.order[at];
  return order;
}

}  // namespace

Renumbered::Renumbered(const Csr& original, Vector<Index> new_order)
    : order(std::move(new_order)),
      a{Vector<Index>(original.size + 1), Vector<Index>(original.entries()),
        Vector<double>(original.entries()), Vector<double>(original.size)} {
  constexpr Index lead = 16;  // In rows.
  Vector<Index> number(original.size);
  Index end = a.start[0] = 0;
  for (Index row = 0; row < original.size; ++row) {
    if (row < original.size - 2 * lead) {
      __builtin_prefetch(original.start + order[row + 2 * lead]);
      prefetch_row(original, order[row + lead]);
    }
    const Index i = order[row];
    number[i] = row;
    for (Index k = original.start[i], last = original.start[i + 1]; k < last; ++k, ++end) {
      a.column[end] = original.column[k];
      a.value[end] = original.value[k];
    }
    a.start[row + 1] = end;
    a.diagonal[row] = original.diagonal[i];
  }
  for (Index& j : a.column) j = number[j];
}

bool is_scattered(const Csr& a) {
  if (a.size < smallest_beyond_caches) return false;
  std::int64_t far_less_near = 0;
  for (Index i = 0; i < a.size; i += a.size / 499) {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k)
      far_less_near += std::abs(a.column[k] - i) > a.size / 16 ? 1 : -1;
  }
  return far_less_near > 0 && !looks_like_expander(a);
}

std::optional<Renumbered> renumber(const Csr& a, NumberingGoals goals) {
  std::optional<Renumbered> now;
  const auto take = [&](Vector<Index> order) {
    Renumbered next(now ? now->a.view() : a, std::move(order));
    for (Index k = 0; now && k < a.size; ++k) next.order[k] = now->order[next.order[k]];
    now = std::move(next);
  };
  if (goals.near) take(Traversal(a).order);
  if (now && goals.in_turn) take(order_in_turn(now->a.view(), now->order));
  if (goals.levelled) take(order_by_level(now ? now->a.view() : a));
  return now;
}

}  // namespace gabp
