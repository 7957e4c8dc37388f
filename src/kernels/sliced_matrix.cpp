#include "kernels/sliced_matrix.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include "kernels/stencil.hpp"
#include "sparse/parallel.hpp"
#include "sparse/prefetch.hpp"

namespace gabp::kernels {
namespace {

/// The arrays of Edges::columns and Rows::column, while they are on the host.
struct ColumnArrays {
  Vector<Index> lower;
  Vector<Index> upper;
  Vector<Index> column;
};

/// If each of a slice's columns names consecutive rows, keeps only the first of each.
bool shorten(Index* column, Index slots) {
  for (const Index* lanes = column; lanes < column + slots; lanes += slice_rows) {
    Index differences = 0;
#pragma omp simd reduction(| : differences)
    for (Index lane = 0; lane < slice_rows; ++lane) differences |= (lanes[lane] - lane) ^ lanes[0];
    if (differences != 0) return false;
  }
  for (Index k = 0; k < slots; k += slice_rows) column[k / slice_rows] = column[k];
  return true;
}

/// Copies some consecutive runs of a matrix's rows into their slots: the values, and perhaps the columns.
template <class T, bool WithColumns>
class Filler {
 public:
  Filler(const Csr& a, const Layout& layout, double scale, ColumnArrays* columns, T* value, T* diagonal,
         T* rounded_off)
      : a_(a),
        layout_(layout),
        order_(layout.order.view()),
        position_(layout.position.view()),
        scale_(scale),
        columns_(columns),
        value_(value),
        diagonal_(diagonal),
        rounded_off_(rounded_off),
        diagonal_numbers_(layout.diagonals.empty() ? 0 : a.size + slice_rows) {}

  void fill(std::span<const Run> runs) {
    if (runs.empty()) return;
    lower_end_ = layout_.lower[runs[0].first_unit];
    upper_end_ = layout_.upper[runs[0].first_unit];
    for (const Run& run : runs) {
      for (Index unit = 0; unit < run.units; ++unit) {
        if (run.kind == UnitKind::chained) {
          fill_chained(run.first_unit + unit, run.first_row + unit * slice_rows);
        } else if (run.kind == UnitKind::slice) {
          fill_unit<slice_rows>(run.first_unit + unit, run.first_row + unit * slice_rows);
        } else {
          fill_unit<1>(run.first_unit + unit, run.first_row + unit);
        }
      }
    }
  }

 private:
  /// Adds what rounding takes to `lost`.
  static T rounded(double number, double& lost) {
    const auto kept = static_cast<T>(number);
    lost += number - kept;
    return kept;
  }

  /// The same for the entries of one row, which it scales.
  struct Rounding {
    double scale;
    double lost = 0;

    T operator()(double number) { return rounded(scale * number, lost); }
  };

  void finish_row(Index at, double diagonal, Rounding& round) const {
    diagonal_[at] = round(diagonal);
    if constexpr (std::is_same_v<T, float>) rounded_off_[at] = static_cast<T>(round.lost);
  }

  void fill_chained(Index unit, Index first_row) {
    std::array<T*, 256> values;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::uint8_t* number = diagonal_numbers_.data() + slice_rows;
    std::uint8_t count = 0;
    const auto open = [&](const Index* slot, Index& column_end) {
      const Index place = ~column_end;
      for (Index k = slot[0]; k < slot[1]; k += slice_rows) {
        const Index diagonal = layout_.diagonals[k / slice_rows];
        if constexpr (WithColumns) columns_->column[column_end++] = diagonal;
        std::fill_n(values[count] = value_ + k, slice_rows, T{0});
        number[diagonal] = count++;
      }
      return place;
    };
    const Index lower = open(&layout_.lower[unit], lower_end_);
    const Index upper = open(&layout_.upper[unit], upper_end_);
    if constexpr (WithColumns) {
      columns_->lower[unit] = lower;
      columns_->upper[unit] = upper;
    }
    const Csr a = a_;
    const Permutation::View position = position_;
    const double scale = scale_;
    if (PlacedRows{a, order_, position}.repeat_from(first_row))
      return transpose_rows(first_row, [&](Index j) { return values[number[position[j]]]; });
    for (Index lane = 0; lane < slice_rows; ++lane) {
      const Index i = order_[first_row + lane];
      prefetch_later_rows(a, i);
      Rounding round{scale};
      for (Index k = a.start[i], end = a.start[i + 1]; k < end; ++k)
        values[number[position[a.column[k]] - lane]][lane] = round(a.value[k]);
      finish_row(first_row + lane, a.diagonal[i], round);
    }
  }

  /// For 16 rows of one pattern. slots_for(j) is where the first row's edge to j goes.
  template <class SlotsFor>
  void transpose_rows(Index first_row, const SlotsFor& slots_for) const {
    const Index i = order_[first_row];
    const std::ptrdiff_t degree = a_.degree(i);
    const double scale = scale_;
    std::array<double, slice_rows> lost{};
    const auto copy = [&](const double* from, std::ptrdiff_t stride, T* to) {
#pragma omp simd
      for (Index lane = 0; lane < slice_rows; ++lane)
        to[lane] = rounded(scale * from[lane * stride], lost[lane]);
    };
    for (Index k = a_.start[i], ahead = k; k < a_.start[i + 1]; ++k, ahead += slice_rows) {
      prefetch_beyond(a_.value + ahead, 4096);
      prefetch_beyond(a_.value + ahead, 4096 + 64);
      copy(a_.value + k, degree, slots_for(a_.column[k]));
    }
    copy(a_.diagonal + i, 1, diagonal_ + first_row);
    if constexpr (std::is_same_v<T, float>) std::ranges::copy(lost, rounded_off_ + first_row);
  }

  /// The layout reads the matrix at more places than the hardware's prefetcher follows.
  [[gnu::always_inline]] void prefetch(Index at) const {
    constexpr Index ahead = 16;
    if (at >= a_.size - 3 * ahead) return;
    __builtin_prefetch(a_.start + order_[at + 3 * ahead]);
    prefetch_row(a_, order_[at + 2 * ahead]);
    const Index next = order_[at + ahead];
    if (position_.images != nullptr && a_.degree(next) > 0)
      __builtin_prefetch(position_.images + a_.column[a_.start[next + 1] - 1]);
  }

  template <Index Lanes>
  void fill_unit(Index unit, Index first_row) {
    const Index lower_slots = layout_.lower[unit + 1] - layout_.lower[unit];
    const Index upper_slots = layout_.upper[unit + 1] - layout_.upper[unit];
    // Both are indexed by "is earlier", as a branch on that would be unpredictable.
    const std::array<T*, 2> value{value_ + layout_.upper[unit], value_ + layout_.lower[unit]};
    std::array<Index*, 2> column{};
    if constexpr (WithColumns)
      column = {columns_->column.data() + upper_end_, columns_->column.data() + lower_end_};
    if constexpr (Lanes > 1) {
      pad(value[0], column[0], upper_slots);
      pad(value[1], column[1], lower_slots);
    }
    const Csr a = a_;
    const Permutation::View position = position_;
    const double scale = scale_;
    const Index split = layout_.all_edges_lower ? std::numeric_limits<Index>::max() : first_row;
    for (Index lane = 0; lane < Lanes; ++lane) {
      prefetch(first_row + lane);
      const Index i = order_[first_row + lane];
      Index lower = lane;
      Index upper = lane;
      Rounding round{scale};
      for (Index k = a.start[i], end = a.start[i + 1]; k < end; ++k) {
        const Index neighbour = position[a.column[k]];
        const Index earlier = neighbour < split ? 1 : 0;
        const Index slot = upper + ((lower - upper) & -earlier);
        value[earlier][slot] = round(a.value[k]);
        if constexpr (WithColumns) column[earlier][slot] = neighbour;
        lower += Lanes * earlier;
        upper += Lanes - Lanes * earlier;
      }
      finish_row(first_row + lane, a.diagonal[i], round);
    }
    if constexpr (WithColumns) {
      columns_->lower[unit] =
          keep_columns(lower_end_, lower_slots, Lanes > 1 && shorten(column[1], lower_slots));
      columns_->upper[unit] =
          keep_columns(upper_end_, upper_slots, Lanes > 1 && shorten(column[0], upper_slots));
    }
  }

  void pad(T* value, Index* column, Index slots) const {
    for (Index k = 0; k < slots; k += slice_rows) {
      std::fill_n(value + k, slice_rows, T{0});
      if constexpr (WithColumns) std::fill_n(column + k, slice_rows, a_.size);
    }
  }

  static Index keep_columns(Index& end, Index slots, bool shortened) {
    const Index place = std::exchange(end, end + (shortened ? slots / slice_rows : slots));
    return shortened ? ~place : place;
  }

  Csr a_;
  const Layout& layout_;
  Permutation::View order_;
  Permutation::View position_;
  double scale_;
  ColumnArrays* columns_;
  T* value_;
  T* diagonal_;
  T* rounded_off_;
  Vector<std::uint8_t>
      diagonal_numbers_;  ///< The column of the chained slice at hand that holds each diagonal.
  Index lower_end_ = 0;   ///< Of the columns written so far.
  Index upper_end_ = 0;
};

Index count_gathered(const Layout& layout, const Vector<Index>& slot, const Vector<Index>& columns) {
  Index count = 0;
  for (const Run& run : layout.runs) {
    for (Index unit = run.first_unit; unit < run.first_unit + run.units; ++unit)
      count += columns[unit] < 0 ? 0 : slot[unit + 1] - slot[unit];
  }
  return count;
}

template <bool WithColumns, class T>
void fill_matrix(const Csr& a, SlicedMatrix<T>& matrix, ColumnArrays* columns) {
  const Layout& layout = *matrix.layout;
  Vector<T> values(layout.slots);
  Vector<T> diagonal(a.size);
  Vector<T> rounded_off(std::is_same_v<T, float> ? a.size : 0);
  for_each_part(layout.threads, [&](int share) {
    const Index first = layout.share_start[share];
    Filler<T, WithColumns>(a, layout, matrix.scale, columns, values.data(), diagonal.data(),
                           rounded_off.data())
        .fill(std::span(layout.runs).subspan(first, layout.share_start[share + 1] - first));
  });
  matrix.values = {*layout.backend, std::move(values)};
  matrix.diagonal = {*layout.backend, std::move(diagonal)};
  matrix.rounded_off = {*layout.backend, std::move(rounded_off)};
}

}  // namespace

template <class T>
SlicedMatrix<T>::SlicedMatrix(const Csr& a, double factor, Ordering ordering, Hardware hardware)
    : scale(factor) {
  const auto fresh = std::make_shared<Layout>(a, ordering, hardware);
  layout = fresh;
  ColumnArrays columns{Vector<Index>(fresh->lower.size()), Vector<Index>(fresh->upper.size()),
                       Vector<Index>(fresh->slots)};
  fill_matrix<true>(a, *this, &columns);
  fresh->gathered_slots = count_gathered(*fresh, fresh->lower, columns.lower) +
                          count_gathered(*fresh, fresh->upper, columns.upper);
  fresh->column = {*fresh->backend, std::move(columns.column)};
  fresh->lower_columns = {*fresh->backend, std::move(columns.lower)};
  fresh->upper_columns = {*fresh->backend, std::move(columns.upper)};
}

template <class T>
SlicedMatrix<T>::SlicedMatrix(const Csr& a, double factor, std::shared_ptr<const Layout> same_pattern)
    : layout(std::move(same_pattern)), scale(factor) {
  fill_matrix<false>(a, *this, nullptr);
}

template struct SlicedMatrix<float>;
template struct SlicedMatrix<double>;

}  // namespace gabp::kernels
