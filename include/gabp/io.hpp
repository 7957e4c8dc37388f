// Matrix Market files, in the library gabp::io.
//
// The readers take plain or compressed files, archives from the SuiteSparse collection, and "-" for standard
// input. The writers replace a file atomically, and take "-" for standard output. All throw InputError with
// the file, the line, the cause and the remedy.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gabp/matrix.hpp"
#include "gabp/rectangular.hpp"

namespace gabp {

/// Dense vectors of one length, one after another.
struct Columns {
  Index rows = 0;
  Index count = 1;
  std::vector<double> values{};
  bool is_complex = false;  ///< As for Matrix: `rows` counts real and imaginary parts, which come in turn.

  /// The same vectors in that form.
  [[nodiscard]] Columns as_complex() const;

  [[nodiscard]] std::span<double> column(Index k) { return std::span(values).subspan(start(k), rows); }
  [[nodiscard]] std::span<const double> column(Index k) const {
    return std::span(values).subspan(start(k), rows);
  }

 private:
  [[nodiscard]] std::size_t start(Index k) const { return static_cast<std::size_t>(k) * rows; }
};

struct ReadOptions {
  std::optional<double> laplacian{};          ///< Read a graph, and return its Laplacian plus this times I.
  int threads = 0;                            ///< At most this many; 0 is OpenMP's default.
  std::optional<std::size_t> memory_limit{};  ///< Refuse input that needs more bytes. Unset: what is free.
  bool allow_complex = false;  ///< Read complex files too, into the real form of Matrix::is_complex().
};

struct System {
  Matrix matrix;
  std::optional<Columns> rhs;  ///< NAME_b.mtx, if the file is an archive that holds it.
};

[[nodiscard]] Matrix read_matrix(const std::filesystem::path& path, const ReadOptions& options = {});
[[nodiscard]] System read_system(const std::filesystem::path& path, const ReadOptions& options = {});

struct RectangularSystem {
  RectangularMatrix matrix;
  std::optional<Columns> rhs;  ///< As in System.
};

/// A real matrix of any shape, for least squares.
[[nodiscard]] RectangularMatrix read_rectangular(const std::filesystem::path& path,
                                                 const ReadOptions& options = {});
[[nodiscard]] RectangularSystem read_rectangular_system(const std::filesystem::path& path,
                                                        const ReadOptions& options = {});

/// Vectors of `rows` values, from Matrix Market, a plain column or row, or CSV. A complex value counts once.
[[nodiscard]] Columns read_columns(const std::filesystem::path& path, Index rows,
                                   const ReadOptions& options = {});

/// The weights of `rows` measurements, none negative: one vector as above, or a diagonal matrix.
[[nodiscard]] std::vector<double> read_weights(const std::filesystem::path& path, Index rows,
                                               const ReadOptions& options = {});

struct WriteOptions {
  std::string comment{};              ///< Written under the banner.
  int threads = 0;                    ///< At most this many; 0 is OpenMP's default.
  std::function<bool()> cancelled{};  ///< Asked while writing. On a yes, the write throws and is undone.
};

/// These write the shortest digits that read back exactly. A complex matrix is written in its real form.
void write_matrix(const std::filesystem::path& path, const Matrix& a, const WriteOptions& options = {});
void write_columns(const std::filesystem::path& path, const Columns& x, const WriteOptions& options = {});

/// Throws now what writing to `path` would throw later, a full disk apart. Changes nothing.
void require_writable(const std::filesystem::path& path);

}  // namespace gabp
