#include "graph/editable_graph.hpp"

#include <algorithm>
#include <utility>

#include "sparse/assembly.hpp"

namespace gabp {
namespace {

std::span<const Entry> with_key(std::span<const Entry> sorted, Index Entry::*key, Index value) {
  const auto below = [key](Index bound) { return [=](const Entry& entry) { return entry.*key < bound; }; };
  const auto first = std::partition_point(sorted.begin(), sorted.end(), below(value));
  return {first, std::partition_point(first, sorted.end(), below(value + 1))};
}

}  // namespace

bool EditableGraph::Row::holds(Index column) const {
  return std::binary_search(columns.begin(), columns.end(), column);
}

EditableGraph::EditableGraph(Matrix a)
    : matrix_(std::move(a)),
      base_(csr_of(matrix_)),
      diagonal_(base_.diagonal, base_.diagonal + base_.size),
      edited_at_(base_.size, -1),
      known_by_row_(matrix_.known_value_entries()),
      known_by_column_(known_by_row_.begin(), known_by_row_.end()) {
  std::ranges::sort(known_by_column_, {}, [](const Entry& e) { return std::pair(e.column, e.row); });
}

double EditableGraph::entry(Index i, Index j) const {
  if (i == j) return diagonal_[i];
  const Row entries = row(i);
  return entries.holds(j) ? entries.values[entries.place(j)] : 0;
}

std::span<const Entry> EditableGraph::known_values_in_row(Index i) const {
  return with_key(known_by_row_, &Entry::row, i);
}

std::span<const Entry> EditableGraph::known_values_in_column(Index j) const {
  return with_key(known_by_column_, &Entry::column, j);
}

void EditableGraph::set(Index i, Index j, double value) {
  if (entry(i, j) == value) return;
  is_edited_ = true;
  if (i == j) {
    diagonal_[i] = value;
    return;
  }
  set_in_row(i, j, value);
  set_in_row(j, i, value);
}

void EditableGraph::set_in_row(Index i, Index j, double value) {
  const Row old = row(i);
  const Index place = old.place(j);
  const bool is_stored = old.holds(j);
  if (edited_at_[i] < 0) {
    edited_.push_back(
        {i, {old.columns.begin(), old.columns.end()}, {old.values, old.values + old.columns.size()}});
    edited_at_[i] = static_cast<Index>(edited_.size() - 1);
  }
  EditedRow& edited = edited_[edited_at_[i]];
  if (!is_stored) {
    edited.columns.insert(edited.columns.begin() + place, j);
    edited.values.insert(edited.values.begin() + place, value);
  } else if (value != 0 || base_row(i).holds(j)) {
    edited.values[place] = value;
  } else {
    edited.columns.erase(edited.columns.begin() + place);
    edited.values.erase(edited.values.begin() + place);
  }
}

Matrix EditableGraph::matrix() const {
  if (!is_edited_) return matrix_;
  std::int64_t entries = base_.entries();
  for (const EditedRow& edited : edited_) entries += std::ssize(edited.columns) - base_.degree(edited.row);
  require_indexable(entries + size(), "entries");
  OwnedCsr rows{Vector<Index>(size() + 1), Vector<Index>(entries), Vector<double>(entries), diagonal_};
  rows.start[0] = 0;
  for (Index i = 0; i < size(); ++i)
    rows.start[i + 1] = rows.start[i] + static_cast<Index>(row(i).columns.size());
  for (Index i = 0, end = 0; i < size(); i = end) {  // An edited row, or a run of the others.
    for (end = i + 1; edited_at_[i] < 0 && end < size() && edited_at_[end] < 0;) ++end;
    const Index count = rows.start[end] - rows.start[i];
    std::copy_n(row(i).columns.data(), count, rows.column.data() + rows.start[i]);
    std::copy_n(row(i).values, count, rows.value.data() + rows.start[i]);
  }
  return matrix_of(std::move(rows), {known_by_row_.begin(), known_by_row_.end()}, is_complex());
}

const Matrix& EditableGraph::merge_edits() {
  matrix_ = matrix();
  base_ = csr_of(matrix_);
  known_by_row_ = matrix_.known_value_entries();
  for (const EditedRow& edited : edited_) edited_at_[edited.row] = -1;
  edited_.clear();
  is_edited_ = false;
  return matrix_;
}

}  // namespace gabp
