#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "gabp/matrix.hpp"

namespace gabp {

/// A real sparse matrix of any shape, by sorted rows. It is immutable and owns its data; copies share it.
class RectangularMatrix {
 public:
  /// The 0×0 matrix.
  RectangularMatrix();

  /// These copy their input, sum duplicates and drop zeros. They throw InputError unless every entry is
  /// finite and in range. `width` is the number of columns, or of rows if the view is by columns. The view's
  /// triangle must be `both`.
  template <class I>
  static RectangularMatrix from_csr(const CsrView<I>& rows, Index width);
  static RectangularMatrix from_entries(Index rows, Index columns, std::span<const Entry> entries);

  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index columns() const;
  [[nodiscard]] std::int64_t nonzeros() const;

  /// Row i has the entries row_start()[i] ≤ k < row_start()[i + 1] of column_numbers() and values().
  [[nodiscard]] std::span<const Index> row_start() const;
  [[nodiscard]] std::span<const Index> column_numbers() const;
  [[nodiscard]] std::span<const double> values() const;

  /// y = H x.
  void multiply(std::span<const double> x, std::span<double> y) const;

  /// The library's own way in and out.
  struct Storage;
  explicit RectangularMatrix(Storage storage);
  [[nodiscard]] const Storage& storage() const { return *storage_; }

 private:
  std::shared_ptr<const Storage> storage_;
};

}  // namespace gabp
