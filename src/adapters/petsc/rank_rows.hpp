// One rank's share of a PETSc matrix, in the core's form.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/petsc/halo.hpp"
#include "sparse/csr.hpp"
#include "sparse/facts.hpp"

namespace gabp::petsc {

/// Rows of other ranks, in order and once each.
class Ghosts {
 public:
  explicit Ghosts(std::vector<PetscInt> rows = {});

  [[nodiscard]] const std::vector<PetscInt>& rows() const { return rows_; }
  [[nodiscard]] Index size() const { return static_cast<Index>(rows_.size()); }
  [[nodiscard]] Index place(PetscInt row) const;

 private:
  std::vector<PetscInt> rows_;
};

/// The columns of this rank are numbered from 0, and its ghosts from size() + 1. In each row they come last.
struct RankRows {
  /// Collective. The matrix must be AIJ, with its columns shared out as its rows are.
  explicit RankRows(Mat a);
  /// Collective. Each ghost must stand in some row, at any place.
  RankRows(Numbering of_rows, OwnedCsr rows, Ghosts named);

  MPI_Comm comm;
  Numbering numbering;
  OwnedCsr own;
  Ghosts ghosts;
  Halo halo;
  std::vector<Index> boundary;  ///< The rows that touch ghosts, and so are ghosts of other ranks.

  std::int64_t total_nonzeros = 0;
  std::int64_t between_ranks = 0;  ///< Of those nonzeros.
  int ranks = 0;                   ///< Those that have rows.

  [[nodiscard]] Index first_row() const { return static_cast<Index>(numbering->rstart); }
  [[nodiscard]] Index total_rows() const { return static_cast<Index>(numbering->N); }
  [[nodiscard]] Index size() const { return static_cast<Index>(own.diagonal.size()); }
  [[nodiscard]] Index first_ghost() const { return size() + 1; }
  /// The global row.
  [[nodiscard]] Index row_of_column(Index j) const {
    return j < size() ? first_row() + j : static_cast<Index>(ghosts.rows()[j - first_ghost()]);
  }

  /// Collective. A value for each column, from one for each row.
  [[nodiscard]] Vector<double> with_ghosts(const double* by_row) const;
  /// Collective. For each ghost, number(i) of its row i on the rank that owns it.
  template <class Number>
  [[nodiscard]] std::vector<PetscInt> of_ghosts(const Number& number) const {
    Vector<PetscInt> outbox(size());
    for (const Index i : boundary) outbox[i] = number(i);
    std::vector<PetscInt> numbers(ghosts.size());
    halo.fetch(outbox.data(), numbers.data());
    return numbers;
  }
  /// Collective. The tallies and the size are those of the whole matrix.
  [[nodiscard]] Facts facts() const;
  /// Collective. Writes the values into a matrix with the pattern that was read.
  void write_values(Mat a) const;
  /// A line about the whole matrix that ends with `treatment`.
  [[nodiscard]] std::string describe(std::string_view treatment) const;

 private:
  /// Collective. Makes the halo, and the totals.
  void connect(std::int64_t ghost_entries);
};

}  // namespace gabp::petsc
