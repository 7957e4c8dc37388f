#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sparse/csr.hpp"

namespace gabp {

/// A matrix whose entries can be set at the cost of their rows: an edited row is a copy that hides the
/// original. Known-value entries stay as they are.
class EditableGraph {
 public:
  /// The off-diagonal entries, sorted by column. Valid until the next edit.
  struct Row {
    std::span<const Index> columns;
    const double* values;

    /// Where `column` is, or would be.
    [[nodiscard]] Index place(Index column) const {
      if (columns.size() > 16)
        return static_cast<Index>(std::lower_bound(columns.begin(), columns.end(), column) - columns.begin());
      Index before = 0;  // Counting has no branch to mispredict.
      for (const Index other : columns) before += Index{other < column};
      return before;
    }
    [[nodiscard]] bool holds(Index column) const;
  };

  explicit EditableGraph(Matrix a);

  [[nodiscard]] Index size() const { return base_.size; }
  [[nodiscard]] bool is_complex() const { return matrix_.is_complex(); }
  [[nodiscard]] double diagonal(Index i) const { return diagonal_[i]; }
  [[nodiscard]] Row row(Index i) const {
    if (edited_.empty() || edited_at_[i] < 0) return base_row(i);
    const EditedRow& row = edited_[edited_at_[i]];
    return {row.columns, row.values.data()};
  }
  /// Starts to fetch what diagonal(i) and row(i) read.
  void will_read(Index i) const {
    __builtin_prefetch(&diagonal_[i]);
    __builtin_prefetch(&base_.start[i]);
  }
  [[nodiscard]] double entry(Index i, Index j) const;

  [[nodiscard]] bool has_known_values() const { return !known_by_row_.empty(); }
  [[nodiscard]] std::span<const Entry> known_values_in_row(Index i) const;
  /// Not empty if x_j is a known value.
  [[nodiscard]] std::span<const Entry> known_values_in_column(Index j) const;

  /// Sets A_ij and A_ji. A zero keeps its place in the original pattern, so that a set-up can be reused.
  void set(Index i, Index j, double value);

  [[nodiscard]] bool is_edited() const { return is_edited_; }
  /// The matrix with its edits.
  [[nodiscard]] Matrix matrix() const;
  /// Makes that the original, and returns it.
  const Matrix& merge_edits();

 private:
  struct EditedRow {
    Index row;
    std::vector<Index> columns;
    std::vector<double> values;
  };

  [[nodiscard]] Row base_row(Index i) const {
    return {{base_.column + base_.start[i], base_.column + base_.start[i + 1]}, base_.value + base_.start[i]};
  }
  void set_in_row(Index i, Index j, double value);

  Matrix matrix_;
  Csr base_;
  Vector<double> diagonal_;
  Vector<Index> edited_at_;  ///< By row: its place in edited_, or −1.
  std::vector<EditedRow> edited_;
  std::span<const Entry> known_by_row_;
  std::vector<Entry> known_by_column_;
  bool is_edited_ = false;
};

}  // namespace gabp
