#include "methods/local/residual_ledger.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "sparse/facts.hpp"
#include "sparse/parallel.hpp"

namespace gabp {
namespace {

constexpr Index children = 8;
/// Nodes whose children are being fetched while one is measured.
constexpr std::size_t look_ahead = 8;

/// The norm of each component over item(begin) to item(end − 1). No square overflows, and none that matters
/// vanishes.
template <class Item>
[[gnu::always_inline]] inline std::array<double, 4> norms_over(Index begin, Index end, const Item& item) {
  std::array<double, 4> squares{};
  for (Index k = begin; k < end; ++k) {
    const std::array<double, 4> values = item(k);
#pragma GCC unroll 4
    for (int c = 0; c < 4; ++c) squares[c] += values[c] * values[c];
  }
  std::array<double, 4> norms{};
  for (int c = 0; c < 4; ++c) {
    norms[c] = std::sqrt(squares[c]);
    if (is_safe_to_square(norms[c])) continue;
    norms[c] = 0;
    for (Index k = begin; k < end; ++k) {
      if (const double value = item(k)[c]; value != 0) norms[c] = std::hypot(norms[c], value);
    }
  }
  return norms;
}

double ratio(double residual, double b) {
  return b > 0 && std::isfinite(b) ? residual / b : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace

ResidualLedger::ResidualLedger(const ChangingSystem& system) : system_(&system), rows_(system.a.size()) {
  Index count = std::max(system.a.size(), 1);
  do {
    count = (count - 1) / children + 1;
    levels_.push_back({Vector<Node>(count), std::vector<std::uint8_t>(count)});
  } while (count > 1);
}

[[gnu::always_inline]] inline void ResidualLedger::measure_row(Index i) {
  const EditableGraph& a = system_->a;
  const double* x = system_->x.data();
  double residual = system_->b[i];
  double terms = std::abs(residual);
  double largest = 0;
  double count = 1;
  const auto subtract = [&](double entry, Index column) {
    const double term = entry * x[column];
    residual -= term;
    terms += std::abs(term);
    largest = std::max(largest, std::abs(entry));
    ++count;
  };
  subtract(a.diagonal(i), i);
  const EditableGraph::Row row = a.row(i);
  for (std::size_t k = 0; k < row.columns.size(); ++k) subtract(row.values[k], row.columns[k]);
  if (a.has_known_values()) {
    for (const Entry& entry : a.known_values_in_row(i)) subtract(entry.value, entry.column);
  }
  // A sum of m products is off by at most m·ε/2 times the sum of their magnitudes.
  const double rounding = count * (std::numeric_limits<double>::epsilon() / 2) * terms;
  rows_[i] = {residual, std::abs(residual) + rounding, inverse_of_row_max(largest)};
}

void ResidualLedger::measure_node(std::size_t level, Index node) {
  const Index begin = node * children;
  const auto end_within = [begin](const auto& items) {
    return begin + static_cast<Index>(std::min<std::int64_t>(children, std::ssize(items) - begin));
  };
  if (level == 0) {
    levels_[0].nodes[node] = norms_over(begin, end_within(rows_), [this](Index i) {
      const double b = std::abs(system_->b[i]);
      const Row& row = rows_[i];
      return Node{b, b * row.inverse_row_max, row.bound, row.bound * row.inverse_row_max};
    });
  } else {
    const Vector<Node>& below = levels_[level - 1].nodes;
    levels_[level].nodes[node] = norms_over(begin, end_within(below), [&](Index k) { return below[k]; });
  }
}

[[gnu::always_inline]] inline void ResidualLedger::will_measure_node(std::size_t level, Index node) const {
  const Index begin = node * children;
  const auto fetch = [begin](const auto& items) {
    for (Index k = 0; k < children; k += 2)
      __builtin_prefetch(&items[std::min<std::size_t>(begin + k, items.size() - 1)]);
  };
  if (level == 0) {
    fetch(rows_);
    fetch(system_->b);
  } else {
    fetch(levels_[level - 1].nodes);
  }
}

void ResidualLedger::measure_all(int threads) {
  const Index size = system_->a.size();
  const auto blocks = static_cast<Index>(levels_[0].nodes.size());
  for_each_range(blocks, threads_for(size, threads), [&](int /*part*/, Index begin, Index end) {
    for (Index block = begin; block < end; ++block) {
      for (Index i = block * children; i < size && i / children == block; ++i) measure_row(i);
      measure_node(0, block);
    }
  });
  for (std::size_t level = 1; level < levels_.size(); ++level) {
    for (Index node = 0; node < std::ssize(levels_[level].nodes); ++node) measure_node(level, node);
  }
}

void ResidualLedger::measure(std::span<const Index> rows) {
  for (const Index i : rows) measure_row(i);
  stale_.assign(rows.begin(), rows.end());
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    std::vector<std::uint8_t>& is_listed = levels_[level].is_listed;
    std::size_t parents = 0;
    for (const Index child : stale_) {
      const Index parent = stale_[parents] = child / children;
      parents += 1 - std::exchange(is_listed[parent], 1);
    }
    stale_.resize(parents);
    for (std::size_t k = 0; k < parents; ++k) {
      if (k + look_ahead < parents) will_measure_node(level, stale_[k + look_ahead]);
      is_listed[stale_[k]] = 0;
      measure_node(level, stale_[k]);
    }
  }
}

Norms ResidualLedger::relative_residual() const {
  return {ratio(root()[2], root()[0]), ratio(root()[3], root()[1])};
}

}  // namespace gabp
