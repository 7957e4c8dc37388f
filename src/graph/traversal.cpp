#include "graph/traversal.hpp"

#include <algorithm>

#include "sparse/prefetch.hpp"

namespace gabp {

Traversal::Traversal(const Csr& a) : parent(a.size, root), coupling(a.size, 0) {
  constexpr std::size_t lead = 4;  // In rows.
  std::vector<bool> reached(a.size, false);
  order.reserve(a.size);
  for (Index first = 0; first < a.size; ++first) {
    if (reached[first]) continue;
    reached[first] = true;
    order.push_back(first);
    for (std::size_t at = component_start.back(); at < order.size(); ++at) {
      if (at + 2 * lead < order.size()) __builtin_prefetch(a.start + order[at + 2 * lead]);
      if (at + lead < order.size()) prefetch_row(a, order[at + lead]);
      const Index i = order[at];
      for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
        const Index j = a.column[k];
        if (a.value[k] == 0) continue;
        edges += i < j ? 1 : 0;
        if (reached[j]) continue;
        reached[j] = true;
        parent[j] = i;
        coupling[j] = a.value[k];
        order.push_back(j);
      }
    }
    component_start.push_back(static_cast<Index>(order.size()));
  }
}

bool is_attractive(const Csr& a) {
  if (a.size == 0) return true;
  const double sign = a.diagonal[0] > 0 ? 1 : -1;
  if (!std::all_of(a.diagonal, a.diagonal + a.size, [&](double value) { return sign * value > 0; }))
    return false;
  const auto repels = [&](double coupling) { return sign * coupling > 0; };
  if (std::none_of(a.value, a.value + a.entries(), repels)) return true;

  const Traversal search(a);
  std::vector<bool> negated(a.size, false);
  for (const Index i : search.order) {
    const Index parent = search.parent[i];
    if (parent != Traversal::root) negated[i] = negated[parent] != repels(search.coupling[i]);
  }
  for (Index i = 0; i < a.size; ++i) {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      if (repels(negated[i] == negated[a.column[k]] ? a.value[k] : -a.value[k])) return false;
    }
  }
  return true;
}

}  // namespace gabp
