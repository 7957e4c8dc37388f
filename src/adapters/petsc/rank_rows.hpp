// One rank's share of a PETSc matrix, in the core's form.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "adapters/petsc/halo.hpp"
#include "sparse/csr.hpp"
#include "sparse/facts.hpp"

namespace gabp::petsc {

/// The columns of this rank are numbered from 0, and its ghosts from size() + 1. In each row they come last.
struct RankRows {
  /// Collective. The matrix must be AIJ, with its columns shared out as its rows are.
  explicit RankRows(Mat a);

  MPI_Comm comm;
  OwnedCsr own;
  PetscInt first_row = 0;
  std::vector<PetscInt> ghost_rows;
  Halo halo;
  std::vector<Index> boundary;  ///< The rows that touch ghosts, and so are ghosts of other ranks.

  PetscInt total_rows = 0;
  std::int64_t total_nonzeros = 0;
  std::int64_t between_ranks = 0;  ///< Of those nonzeros.
  int ranks = 0;                   ///< Those that have rows.

  [[nodiscard]] Index size() const { return static_cast<Index>(own.diagonal.size()); }
  [[nodiscard]] Index first_ghost() const { return size() + 1; }

  /// Collective. A value for each column, from one for each row.
  [[nodiscard]] Vector<double> with_ghosts(const double* by_row) const;
  /// Collective. The tallies and the size are those of the whole matrix.
  [[nodiscard]] Facts facts() const;
  /// Collective. Writes the values into a matrix with the pattern that was read.
  void write_values(Mat a) const;
  /// A line about the whole matrix that ends with `treatment`.
  [[nodiscard]] std::string describe(const char* treatment) const;
};

}  // namespace gabp::petsc
