#include "graph/messages.hpp"

#include <algorithm>

namespace gabp {

std::vector<Index> reverse_entries(const Csr& a) {
  // Listing the entries by column, in the order of their rows, does not need the rows to be sorted.
  Vector<Index> next(a.start, a.start + a.size);
  Vector<Index> by_column(a.entries());
  Vector<Index> row_of(a.entries());
  for (Index i = 0; i < a.size; ++i) {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      const Index place = next[a.column[k]]++;
      by_column[place] = k;
      row_of[place] = i;
    }
  }
  std::vector<Index> reverse(a.entries());
  Vector<Index>& entry_to = next;
  for (Index j = 0; j < a.size; ++j) {
    for (Index k = a.start[j]; k < a.start[j + 1]; ++k) entry_to[row_of[k]] = by_column[k];
    for (Index k = a.start[j]; k < a.start[j + 1]; ++k) reverse[k] = entry_to[a.column[k]];
  }
  return reverse;
}

Index largest_degree(const Csr& a) {
  Index largest = 0;
  for (Index i = 0; i < a.size; ++i) largest = std::max(largest, a.degree(i));
  return largest;
}

}  // namespace gabp
