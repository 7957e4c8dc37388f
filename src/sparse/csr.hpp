// The one form in which matrices pass between the layers.
#pragma once

#include <cstdint>
#include <vector>

#include "gabp/matrix.hpp"
#include "sparse/memory.hpp"

namespace gabp {

/// A borrowed symmetric matrix: its diagonal, and both triangles of the rest by rows, with no duplicates.
/// A Matrix's rows are sorted; those of matrices derived from it need not be.
struct Csr {
  Index size = 0;
  const Index* start = nullptr;
  const Index* column = nullptr;
  const double* value = nullptr;
  const double* diagonal = nullptr;

  [[nodiscard]] Index entries() const { return start[size]; }  ///< Off the diagonal.
  [[nodiscard]] Index degree(Index i) const { return start[i + 1] - start[i]; }
  [[nodiscard]] std::int64_t nonzeros() const { return std::int64_t{entries()} + size; }
};

struct OwnedCsr {
  Vector<Index> start = Vector<Index>(1, 0);
  Vector<Index> column;
  Vector<double> value;
  Vector<double> diagonal;

  [[nodiscard]] Csr view() const {
    return {static_cast<Index>(diagonal.size()), start.data(), column.data(), value.data(), diagonal.data()};
  }
  [[nodiscard]] bool same_pattern(const OwnedCsr& other) const {
    return start == other.start && column == other.column;
  }
};

struct Matrix::Storage {
  OwnedCsr symmetric;
  std::vector<Entry> known_value_entries;
  bool is_complex = false;
  bool is_semidefinite = false;  ///< By construction, as normal equations are.
};

/// Takes rows that are already sorted, finite and symmetric, without checking them.
Matrix matrix_of(OwnedCsr symmetric, std::vector<Entry> known_value_entries = {}, bool is_complex = false);

/// The symmetric part of `a`, valid while `a` or a copy of it lives.
inline Csr csr_of(const Matrix& a) { return a.storage().symmetric.view(); }

}  // namespace gabp
