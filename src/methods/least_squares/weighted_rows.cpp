#include "methods/least_squares/weighted_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "methods/least_squares/lanes.hpp"
#include "sparse/assembly.hpp"
#include "sparse/build_by_rows.hpp"
#include "sparse/prefetch.hpp"

namespace gabp {
namespace {

/// The numbers must differ. A few are placed by their rank, which has no branch to mispredict.
void copy_sorted(const Index* from, Index count, Index* to) {
  constexpr Index few = 64;
  if (count > few) return std::sort(to, std::copy_n(from, count, to));
  std::array<Index, few + 8> padded;
  std::fill_n(std::copy_n(from, count, padded.begin()), 8, std::numeric_limits<Index>::max());
  const Index length = (count + 7) / 8 * 8;
  for (Index k = 0; k < count; ++k) {
    Index rank = 0;
#pragma omp simd reduction(+ : rank)
    for (Index other = 0; other < length; ++other) rank += Index{padded[other] < from[k]};
    to[rank] = from[k];
  }
}

/// Forms rows of JᵀJ for J = √W·H. Both triangles sum the same products in the same order.
class Product {
 public:
  Product(const WeightedRows& rows, const SparseRows& by_column)
      : h_(&rows.h()),
        weight_(rows.weight.data()),
        by_column_(&by_column),
        slots_(rows.unknowns(), {0, -1}),
        found_(rows.unknowns() + 1) {}

  /// `room` is for the entries, and costs nothing where it is not used.
  OwnedCsr rows(Index begin, Index end, std::size_t room) {
    OwnedCsr a;
    a.column.reserve(room);
    a.value.reserve(room);
    a.start.reserve(slots_.size() + 1);
    a.diagonal.reserve(slots_.size());
    for (Index j = begin; j < end; ++j) append_row(j, a);
    return a;
  }

 private:
  struct Slot {
    double sum;
    Index owner;
  };

  /// A row's start, its entries and their slots each wait on the one before, so each is fetched in turn.
  [[gnu::always_inline]] void prefetch_after(Index p) const {
    if (by_column_->entries() - p <= 24) return;
    const Index* const row = &by_column_->column[p];
    __builtin_prefetch(&h_->start[row[24]]);
    __builtin_prefetch(weight_ + row[24]);
    for (const Index k : {h_->start[row[12]], h_->start[row[12] + 1] - 1}) {
      __builtin_prefetch(&h_->column[k]);
      __builtin_prefetch(&h_->value[k]);
    }
    if (h_->length(row[4]) > 16) return;
    for (Index k = h_->start[row[4]]; k < h_->start[row[4] + 1]; ++k)
      __builtin_prefetch(&slots_[h_->column[k]]);
  }

  /// Sums row j in the slots, and returns how many other columns it has.
  Index gather_row(Index j) {
    Index count = 0;
    slots_[j].owner = j;
    for (Index p = by_column_->start[j]; p < by_column_->start[j + 1]; ++p) {
      prefetch_after(p);
      const Index i = by_column_->column[p];
      if (weight_[i] == 0) continue;
      const double root = std::sqrt(weight_[i]);
      const double own = root * by_column_->value[p];
      for (Index k = h_->start[i], end = h_->start[i + 1]; k < end; ++k) {
        Slot& slot = slots_[found_[count] = h_->column[k]];
        count += Index{std::exchange(slot.owner, j) != j};
        slot.sum += own * (root * h_->value[k]);
      }
    }
    return count;
  }

  void append_row(Index j, OwnedCsr& a) {
    const Index count = gather_row(j);
    const std::size_t first = a.column.size();
    a.column.resize(first + count);
    a.value.resize(first + count);
    copy_sorted(found_.data(), count, a.column.data() + first);
    for (std::size_t k = first; k < first + count; ++k)
      a.value[k] = std::exchange(slots_[a.column[k]].sum, 0);
    if (std::ssize(a.column) > max_index)
      require_indexable(std::ssize(a.column), "entries in its normal equations");
    a.start.push_back(static_cast<Index>(a.column.size()));
    a.diagonal.push_back(std::exchange(slots_[j].sum, 0));
  }

  const SparseRows* h_;
  const double* weight_;
  const SparseRows* by_column_;
  Vector<Slot> slots_;  ///< Their sums are zero between rows.
  Vector<Index> found_;
};

/// Adds w·hᵀh·x to y for one row h, and returns w(hx)².
template <class V>
V add_row(Index length, const Index* column, const double* value, double weight, const V* x, V* y) {
  V response = value[0] * x[column[0]];
  Index done = 1;
  for (; done + 8 <= length; done += 4) {  // Fewer sums wait on each other.
    const auto term = [&](Index k) { return value[done + k] * x[column[done + k]]; };
    response += (term(0) + term(1)) + (term(2) + term(3));
  }
#pragma GCC unroll 8
  for (Index k = done; k < length; ++k) response += value[k] * x[column[k]];
  const V force = weight * response;
#pragma GCC unroll 8
  for (Index k = 0; k < length; ++k) y[column[k]] += value[k] * force;
  return force * response;
}

template <class V>
V add_rows(const WeightedRows& rows, Index begin, Index end, std::span<const V> x, std::span<V> y) {
  constexpr std::size_t cached_bytes = 1 << 20;
  const bool prefetches = x.size_bytes() > cached_bytes;
  const SparseRows& h = rows.h();
  V energy{};
  for (Index i = begin; i < end; ++i) {
    const Index first = h.start[i];
    if (rows.weight[i] == 0 || h.length(i) == 0) continue;
    for (Index k = first; prefetches && k < h.start[i + 1]; ++k) {
      const Index later = h.column[entry_ahead(k, h.entries() - 1)];
      __builtin_prefetch(&x[later]);
      __builtin_prefetch(&y[later]);
    }
    const auto add = [&](Index length) {
      return add_row(length, &h.column[first], &h.value[first], rows.weight[i], x.data(), y.data());
    };
    // The loops over a constant length are unrolled whole.
    const Index length = h.length(i);
    energy += length == 2 ? add(2) : length == 3 ? add(3) : length == 4 ? add(4) : add(length);
  }
  return energy;
}

}  // namespace

template <class V>
V WeightedRows::add_product(Index begin, Index end, std::span<const V> x, std::span<V> y) const {
  V energy{};
  with_wide_instructions([&] { energy = add_rows(*this, begin, end, x, y); });
  return energy;
}
template double WeightedRows::add_product(Index, Index, std::span<const double>, std::span<double>) const;
template Lanes WeightedRows::add_product(Index, Index, std::span<const Lanes>, std::span<Lanes>) const;

Vector<double> WeightedRows::diagonal() const {
  Vector<double> sums(unknowns(), 0.0);
  for_each_whitened([&sums](Index /*i*/, Index j, double entry) { sums[j] += entry * entry; });
  return sums;
}

double count_products(const WeightedRows& rows) {
  const SparseRows& h = rows.h();
  std::int64_t products = 0;
  for (Index i = 0; i < h.height(); ++i)
    products += rows.weight[i] > 0 ? h.length(i) * std::int64_t{h.length(i) - 1} : 0;
  return static_cast<double>(products);
}

OwnedCsr normal_matrix(const WeightedRows& rows, int threads) {
  const SparseRows& h = rows.h();
  const SparseRows by_column = transposed(h);
  const double products = count_products(rows);
  const auto room = static_cast<std::size_t>(std::min({products, std::pow(h.width, 2), 6.0 * h.entries()}));
  const int parts = threads_for(static_cast<std::int64_t>(std::min(products, 1e12) / 8), threads);
  return build_by_rows(h.width, parts, [&](Index begin, Index end) {
    return Product(rows, by_column).rows(begin, end, begin == 0 ? room : room / parts);
  });
}

bool has_swamping_row(const WeightedRows& rows) {
  constexpr double swamping = 1e14;
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  rows.for_each_whitened([&](Index /*i*/, Index /*j*/, double entry) {
    least = entry == 0 ? least : std::min(least, entry * entry);
    most = std::max(most, entry * entry);
  });
  if (most < swamping * least) return false;

  Vector<double> largest(rows.unknowns(), 0.0);
  Vector<double> rest(rows.unknowns(), 0.0);
  rows.for_each_whitened([&](Index /*i*/, Index j, double entry) {
    rest[j] += std::min(largest[j], entry * entry);
    largest[j] = std::max(largest[j], entry * entry);
  });
  bool found = false;
  Index swamper = -1;
  rows.for_each_whitened([&](Index i, Index j, double entry) {
    if (rest[j] > 0 && entry * entry > swamping * rest[j]) found = std::exchange(swamper, i) == i || found;
  });
  return found;
}

WeightedRows with_priors(const WeightedRows& rows, std::span<const double> value, double weight) {
  const auto with_room = [&](const auto& array) {
    std::remove_cvref_t<decltype(array)> copy;
    copy.reserve(array.size() + value.size());
    copy.assign(array.begin(), array.end());
    return copy;
  };
  SparseRows h{rows.unknowns(), with_room(rows.h().start), with_room(rows.h().column),
               with_room(rows.h().value)};
  for (Index j = 0; j < h.width; ++j) {
    h.append(j, value[j]);
    h.end_row();
  }
  Vector<double> weights = with_room(rows.weight);
  weights.resize(h.height(), weight);
  return {RectangularMatrix(std::move(h)), std::move(weights)};
}

}  // namespace gabp
