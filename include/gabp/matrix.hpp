#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

#include "gabp/error.hpp"

namespace gabp {

/// Numbers rows and entries. A matrix with 2^31 or more of either is refused.
using Index = std::int32_t;

/// Which part of the caller's matrix is read. With `lower` or `upper` the other triangle is ignored.
enum class Triangle { both, lower, upper };

struct Entry {
  Index row;
  Index column;
  double value;
};

/// A_ij and A_ji agree to rounding if they differ by at most this times the largest of √|A_ii A_jj| and
/// their own magnitudes.
inline constexpr double default_symmetry_tolerance = 1e-12;

/// Whether Scalar is float or std::complex<float>.
template <class Scalar>
concept SinglePrecision = std::is_same_v<Scalar, float> || std::is_same_v<typename Scalar::value_type, float>;

/// A caller's compressed sparse rows. Columns may be unsorted, and duplicates are summed.
/// I is std::int32_t or std::int64_t. Scalar is float, double, or std::complex of either.
template <class I, class Scalar = double>
struct CsrView {
  std::span<const I> row_start;        ///< One more than there are rows.
  std::span<const I> column;           ///< The column of each entry.
  std::span<const Scalar> value;       ///< The value of each entry.
  Triangle triangle = Triangle::both;  ///< The part to read.
  int base = 0;                        ///< The number of the first row, column and entry: 0 or 1.
  double symmetry_tolerance = SinglePrecision<Scalar> ? 1e-6 : default_symmetry_tolerance;
  bool by_columns = false;  ///< The arrays are compressed columns instead: column starts and row numbers.
};

/// A sparse symmetric matrix, held as its diagonal and the sorted rows of its off-diagonal entries.
/// It is immutable and owns its data; copies share it, so they are cheap.
class Matrix {
 public:
  /// The 0×0 matrix.
  Matrix();

  /// These copy and check their input, and throw InputError unless it is finite and symmetric to rounding.
  /// Explicit zeros stay in the pattern. Complex input must be Hermitian: see is_complex().
  template <class I, class Scalar>
  static Matrix from_csr(const CsrView<I, Scalar>& rows);
  static Matrix from_entries(Index size, std::span<const Entry> entries, Triangle triangle = Triangle::both);

  [[nodiscard]] Index size() const;
  /// Stored entries of both triangles and the diagonal.
  [[nodiscard]] std::int64_t nonzeros() const;

  [[nodiscard]] std::span<const double> diagonal() const;
  /// Row i has the off-diagonal entries row_start()[i] ≤ k < row_start()[i + 1] of columns() and values().
  [[nodiscard]] std::span<const Index> row_start() const;
  [[nodiscard]] std::span<const Index> columns() const;
  [[nodiscard]] std::span<const double> values() const;

  /// The one asymmetry allowed: entries A_ij whose row j holds only its diagonal, so that x_j is a known
  /// value. They are kept here, sorted by row, and not in the rows above.
  [[nodiscard]] std::span<const Entry> known_value_entries() const;

  /// y = A x, known-value entries included.
  void multiply(std::span<const double> x, std::span<double> y) const;

  /// Whether the two have the same off-diagonal pattern.
  [[nodiscard]] bool same_pattern(const Matrix& other) const;

  /// The Laplacian of this matrix's graph, with weights |A_ij| and the diagonal ignored, plus shift·I.
  [[nodiscard]] Matrix laplacian(double shift) const;

  /// Whether this is the real form of a Hermitian matrix of half the size, in which each entry a + ib is the
  /// block [a −b; b a]. Its vectors hold real and imaginary parts in turn, as an array of std::complex does.
  [[nodiscard]] bool is_complex() const;
  /// The same matrix in that form, for complex right-hand sides.
  [[nodiscard]] Matrix as_complex() const;

  /// The library's own way in and out.
  struct Storage;
  explicit Matrix(std::shared_ptr<const Storage> storage);
  [[nodiscard]] const Storage& storage() const { return *storage_; }

 private:
  std::shared_ptr<const Storage> storage_;
};

}  // namespace gabp
