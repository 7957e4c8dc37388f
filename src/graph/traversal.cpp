#include "graph/traversal.hpp"

namespace gabp {

Traversal::Traversal(const Csr& a) : parent(a.size, root), coupling(a.size, 0) {
  std::vector<bool> reached(a.size, false);
  order.reserve(a.size);
  for (Index first = 0; first < a.size; ++first) {
    if (reached[first]) continue;
    reached[first] = true;
    order.push_back(first);
    for (std::size_t at = component_start.back(); at < order.size(); ++at) {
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

}  // namespace gabp
