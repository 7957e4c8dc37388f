#include "adapters/petsc/rank_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <span>

namespace gabp::petsc {
namespace {

/// The arrays of a sequential AIJ matrix. A null matrix has no entries.
class Block {
 public:
  explicit Block(Mat a) : a_(a) {
    if (a == nullptr) return;
    check(MatGetRowIJ(a, 0, PETSC_FALSE, PETSC_FALSE, &rows_, &start_, &column, &done_));
    check(MatSeqAIJGetArrayRead(a, &value));
  }
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() {
    if (a_ == nullptr) return;
    static_cast<void>(MatSeqAIJRestoreArrayRead(a_, &value));
    static_cast<void>(MatRestoreRowIJ(a_, 0, PETSC_FALSE, PETSC_FALSE, &rows_, &start_, &column, &done_));
  }

  [[nodiscard]] PetscInt start(Index row) const { return a_ != nullptr ? start_[row] : 0; }

  const PetscInt* column = nullptr;
  const double* value = nullptr;

 private:
  Mat a_;
  PetscInt rows_ = 0;
  const PetscInt* start_ = nullptr;
  PetscBool done_ = PETSC_FALSE;
};

/// PETSc's own split of a rank's rows, into its columns and the ghosts.
struct Blocks {
  explicit Blocks(Mat a) : own(a) {
    PetscBool parallel = PETSC_FALSE;
    check(PetscObjectBaseTypeCompare(object(a), MATMPIAIJ, &parallel));
    if (!parallel) return;
    const PetscInt* rows = nullptr;
    PetscInt count = 0;
    check(MatMPIAIJGetSeqAIJ(a, &own, &ghost, &rows));
    check(MatGetSize(ghost, nullptr, &count));
    ghost_rows = {rows, static_cast<std::size_t>(count)};
  }

  Mat own;
  Mat ghost = nullptr;
  std::span<const PetscInt> ghost_rows;
};

/// PETSc still lists a ghost whose entries have all been deleted. This leaves those out, and returns the
/// place of each of the others.
std::vector<Index> keep_ghosts_in_use(std::span<const PetscInt> listed, const Block& ghost, Index size,
                                      Ghosts& kept) {
  std::vector<Index> place(listed.size(), 0);
  for (PetscInt k = 0; k < ghost.start(size); ++k) place[ghost.column[k]] = 1;
  std::vector<PetscInt> rows;
  for (std::size_t g = 0; g < listed.size(); ++g) {
    if (std::exchange(place[g], static_cast<Index>(rows.size())) != 0) rows.push_back(listed[g]);
  }
  kept = Ghosts(std::move(rows));
  return place;
}

void copy_rows(const Blocks& blocks, Index size, RankRows& rows) {
  const Block own(blocks.own);
  const Block ghost(blocks.ghost);
  const std::vector<Index> place = keep_ghosts_in_use(blocks.ghost_rows, ghost, size, rows.ghosts);
  const std::int64_t most_entries = std::int64_t{own.start(size)} + ghost.start(size);
  if (most_entries > std::numeric_limits<Index>::max())
    throw InputError("a rank has 2^31 nonzeros or more; use more ranks");
  OwnedCsr& to = rows.own;
  to = {Vector<Index>(size + 1), Vector<Index>(most_entries), Vector<double>(most_entries),
        Vector<double>(size)};
  Index entries = to.start[0] = 0;
  for (Index i = 0; i < size; ++i) {
    double diagonal = 0;
    for (PetscInt k = own.start(i), end = own.start(i + 1); k < end; ++k) {
      to.column[entries] = static_cast<Index>(own.column[k]);
      to.value[entries] = own.value[k];
      diagonal = own.column[k] == i ? own.value[k] : diagonal;
      entries += own.column[k] == i ? 0 : 1;
    }
    for (PetscInt k = ghost.start(i), end = ghost.start(i + 1); k < end; ++k, ++entries) {
      to.column[entries] = rows.first_ghost() + place[ghost.column[k]];
      to.value[entries] = ghost.value[k];
    }
    if (ghost.start(i) < ghost.start(i + 1)) rows.boundary.push_back(i);
    to.diagonal[i] = diagonal;
    to.start[i + 1] = entries;
  }
}

/// Returns how many there are in row i.
Index move_ghosts_last(OwnedCsr& a, Index i, Index first_ghost) {
  Index end = a.start[i + 1];
  for (Index k = end - 1; k >= a.start[i]; --k) {
    if (a.column[k] < first_ghost) continue;
    std::swap(a.column[k], a.column[--end]);
    std::swap(a.value[k], a.value[end]);
  }
  return a.start[i + 1] - end;
}

}  // namespace

Ghosts::Ghosts(std::vector<PetscInt> rows) : rows_(std::move(rows)) {
  if (!std::ranges::is_sorted(rows_)) std::ranges::sort(rows_);
  rows_.erase(std::unique(rows_.begin(), rows_.end()), rows_.end());
}

Index Ghosts::place(PetscInt row) const {
  return static_cast<Index>(std::ranges::lower_bound(rows_, row) - rows_.begin());
}

RankRows::RankRows(Mat a) : comm(comm_of(a)) {
  PetscInt rows = 0;
  check(MatGetLocalSize(a, &rows, nullptr));
  numbering = number_rows(comm, rows);
  const Blocks blocks(a);
  together(comm, [&] { copy_rows(blocks, static_cast<Index>(rows), *this); });
  connect(Block(blocks.ghost).start(size()));
}

RankRows::RankRows(Numbering of_rows, OwnedCsr rows, Ghosts named)
    : comm(of_rows->comm), numbering(std::move(of_rows)), own(std::move(rows)), ghosts(std::move(named)) {
  std::int64_t ghost_entries = 0;
  for (Index i = 0; i < size() && ghosts.size() > 0; ++i) {
    const Index count = move_ghosts_last(own, i, first_ghost());
    if (count > 0) boundary.push_back(i);
    ghost_entries += count;
  }
  connect(ghost_entries);
}

void RankRows::connect(std::int64_t ghost_entries) {
  std::array<std::int64_t, 3> totals{own.view().nonzeros(), ghost_entries, size() > 0 ? 1 : 0};
  reduce(comm, MPI_SUM, totals.data(), totals.size());
  total_nonzeros = totals[0];
  between_ranks = totals[1];
  ranks = static_cast<int>(totals[2]);
  if (between_ranks > 0) halo = Halo(numbering, ghosts.rows());
}

Vector<double> RankRows::with_ghosts(const double* by_row) const {
  Vector<double> by_column(first_ghost() + halo.size(), 0.0);
  std::copy_n(by_row, size(), by_column.begin());
  halo.fetch(by_row, by_column.data() + first_ghost());
  return by_column;
}

Facts RankRows::facts() const {
  Facts facts(own.view(), 1);
  const std::array counts{&facts.size,
                          &facts.positive_diagonals,
                          &facts.negative_diagonals,
                          &facts.empty_rows,
                          &facts.low_degree_rows,
                          &facts.undominated_rows,
                          &facts.clearly_undominated_rows,
                          &facts.balanced_rows,
                          &facts.weakly_held_rows,
                          &facts.barely_held_rows,
                          &facts.overdrawn_rows};
  std::array<Index, counts.size()> sums{};
  std::ranges::transform(counts, sums.begin(), [](const Index* count) { return *count; });
  reduce(comm, MPI_SUM, sums.data(), sums.size());
  for (std::size_t k = 0; k < sums.size(); ++k) *counts[k] = sums[k];
  facts.repulsive_share = reduced(comm, MPI_SUM, facts.repulsive_share);
  facts.smallest_row = reduced(comm, MPI_MIN, facts.smallest_row);
  facts.largest_row = reduced(comm, MPI_MAX, facts.largest_row);
  return facts;
}

void RankRows::write_values(Mat a) const {
  const Blocks blocks(a);
  const Block own_block(blocks.own);
  const Block ghost_block(blocks.ghost);
  double* own_value = nullptr;
  double* ghost_value = nullptr;
  check(MatSeqAIJGetArray(blocks.own, &own_value));
  if (blocks.ghost != nullptr) check(MatSeqAIJGetArray(blocks.ghost, &ghost_value));
  const double* next = own.value.data();
  for (Index i = 0; i < size(); ++i) {
    for (PetscInt k = own_block.start(i); k < own_block.start(i + 1); ++k)
      own_value[k] = own_block.column[k] == i ? own.diagonal[i] : *next++;
    for (PetscInt k = ghost_block.start(i); k < ghost_block.start(i + 1); ++k) ghost_value[k] = *next++;
  }
  check(MatSeqAIJRestoreArray(blocks.own, &own_value));
  if (blocks.ghost != nullptr) check(MatSeqAIJRestoreArray(blocks.ghost, &ghost_value));
}

std::string RankRows::describe(std::string_view treatment) const {
  const std::string place =
      ranks > 1 ? fmt::format("{} ranks ({}% between them)", ranks, 100 * between_ranks / total_nonzeros)
                : "one rank";
  return fmt::format("{:>11} variables {:>12} nonzeros on {}, {}\n", total_rows(), total_nonzeros, place,
                     treatment);
}

}  // namespace gabp::petsc
