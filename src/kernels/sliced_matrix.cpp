#include "kernels/sliced_matrix.hpp"

#include <algorithm>
#include <utility>

#include "sparse/parallel.hpp"

namespace gabp::kernels {
namespace {

/// Copies a matrix's rows into their slots: the values, and the columns too unless that array is null.
template <class T>
struct Filler {
  Csr a;
  const Layout& layout;
  double scale;
  Index* column;
  T* value;
  T* diagonal;

  /// The layout reads the matrix at more places than the hardware's prefetcher follows.
  void prefetch(Index at) const {
    constexpr Index ahead = 24;
    if (at >= a.size - 2 * ahead) return;
    __builtin_prefetch(a.start + layout.order[at + 2 * ahead]);
    const Index i = layout.order[at + ahead];
    __builtin_prefetch(a.diagonal + i);
    __builtin_prefetch(a.column + a.start[i + 1]);
    for (Index k = a.start[i + 1]; k >= a.start[i]; k -= 8) __builtin_prefetch(a.value + k);
  }

  template <bool WithColumns, Index Stride>
  void fill_row(Index at, Index unit, Index lane) const {
    const Index* position = layout.position.data();
    const auto put = [&](Index slot, Index neighbour, double number) {
      if constexpr (WithColumns) column[slot] = neighbour;
      value[slot] = static_cast<T>(number);
    };
    const Index i = layout.order[at];
    const Index split = layout.all_edges_lower ? a.size : at;
    Index lower = layout.lower[unit] + lane;
    Index upper = layout.upper[unit] + lane;
    for (Index k = a.start[i], end = a.start[i + 1]; k < end; ++k) {
      const Index neighbour = position[a.column[k]];
      const Index earlier =
          -static_cast<Index>(neighbour < split);  // A mask: a branch here is unpredictable.
      put((lower & earlier) | (upper & ~earlier), neighbour, scale * a.value[k]);
      lower += Stride & earlier;
      upper += Stride & ~earlier;
    }
    diagonal[at] = static_cast<T>(scale * a.diagonal[i]);
  }

  void pad(Index begin, Index end) const {
    if (column != nullptr) std::fill(column + begin, column + end, a.size);
    std::fill(value + begin, value + end, T{0});
  }

  template <bool WithColumns, Index Stride>
  void fill_run(const Run& run) const {
    const Filler local = *this;  // Keeps the pointers in registers across the stores.
    for (Index unit = run.first_unit, at = run.first_row; unit < run.first_unit + run.units; ++unit) {
      if constexpr (Stride > 1) {
        pad(layout.lower[unit], layout.lower[unit + 1]);
        pad(layout.upper[unit], layout.upper[unit + 1]);
      }
      for (Index lane = 0; lane < Stride; ++lane, ++at) {
        local.prefetch(at);
        local.template fill_row<WithColumns, Stride>(at, unit, lane);
      }
    }
  }

  template <bool WithColumns>
  void fill() const {
    for_each_part(layout.threads, [&](int share) {
      for (Index run = layout.share_start[share]; run < layout.share_start[share + 1]; ++run) {
        if (layout.runs[run].sliced) {
          fill_run<WithColumns, slice_rows>(layout.runs[run]);
        } else {
          fill_run<WithColumns, 1>(layout.runs[run]);
        }
      }
    });
  }
};

template <bool WithColumns, class T>
void fill_matrix(const Csr& a, SlicedMatrix<T>& matrix, Index* column) {
  const Layout& layout = *matrix.layout;
  Vector<T> values(layout.slots);
  Vector<T> diagonal(a.size);
  Filler<T>{a, layout, matrix.scale, column, values.data(), diagonal.data()}.template fill<WithColumns>();
  matrix.values = {*layout.backend, std::move(values)};
  matrix.diagonal = {*layout.backend, std::move(diagonal)};
}

}  // namespace

template <class T>
SlicedMatrix<T>::SlicedMatrix(const Csr& a, double factor, Ordering ordering, Hardware hardware)
    : scale(factor) {
  const auto fresh = std::make_shared<Layout>(a, ordering, hardware);
  layout = fresh;
  Vector<Index> column(fresh->slots);
  fill_matrix<true>(a, *this, column.data());
  fresh->column = {*fresh->backend, std::move(column)};
}

template <class T>
SlicedMatrix<T>::SlicedMatrix(const Csr& a, double factor, std::shared_ptr<const Layout> same_pattern)
    : layout(std::move(same_pattern)), scale(factor) {
  fill_matrix<false>(a, *this, nullptr);
}

template struct SlicedMatrix<float>;
template struct SlicedMatrix<double>;

}  // namespace gabp::kernels
