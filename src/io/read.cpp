// The public readers: which member of a file to read, and as what.
#include <fmt/core.h>

#include "gabp/io.hpp"
#include "io/market_file.hpp"
#include "io/table.hpp"

namespace gabp {
namespace {

using io::InputStream;
using io::MarketFile;
using io::Text;

enum class Role { matrix, rhs, other };

/// The collection stores NAME/NAME.mtx, NAME/NAME_b.mtx and extras called NAME/NAME_*.
/// In an archive laid out otherwise, any .mtx file may be the matrix.
Role role_of(const std::filesystem::path& member) {
  const std::string stem = member.stem().string();
  const std::string folder = member.parent_path().filename().string();
  if (io::lower_case(member.extension().string()) != ".mtx" || stem.starts_with("._")) return Role::other;
  if (stem == folder) return Role::matrix;
  if (stem.starts_with(folder + "_")) return stem == folder + "_b" ? Role::rhs : Role::other;
  return stem.ends_with("_b") ? Role::rhs : Role::matrix;
}

[[noreturn]] void refuse_file(const std::filesystem::path& path, std::string_view message) {
  throw InputError(fmt::format("{}: {}", io::display_name(path), message));
}

/// Calls read(stream) for each member, and reports a lack of memory with the file's name.
template <class Read>
void for_each_member(const std::filesystem::path& path, const Read& read) {
  try {
    InputStream stream(path);
    if (!stream.next_member()) refuse_file(path, "the file is empty or all zeros; write or copy it again");
    do {
      read(stream);
    } while (stream.next_member());
  } catch (const std::bad_alloc&) {
    refuse_file(path, "ran out of memory while reading it; free some memory, or solve a smaller system");
  }
}

MarketFile open_market_file(Text& text, const ReadOptions& options) {
  const std::optional<io::Banner> banner = io::find_banner(text);
  if (!banner) io::refuse_missing_banner(text);
  return {text, *banner, options};
}

Index rows_in_file(const Matrix& a) { return a.size() / (a.is_complex() ? 2 : 1); }
Index rows_in_file(const RectangularMatrix& h) { return h.rows(); }

/// `read` is the member of MarketFile that gives Found's matrix.
template <class Found, class Read>
Found read_members(const std::filesystem::path& path, const ReadOptions& options, Read read, bool with_rhs) {
  std::optional<decltype(Found::matrix)> matrix;
  std::optional<MarketFile> rhs;
  std::filesystem::path matrix_name;
  std::filesystem::path rhs_name;
  for_each_member(path, [&](InputStream& stream) {
    const Role role = stream.is_archive() ? role_of(stream.member()) : Role::matrix;
    if (role == Role::other || (role == Role::rhs && !with_rhs)) return;
    std::filesystem::path& name = role == Role::matrix ? matrix_name : rhs_name;
    if (!name.empty()) {
      refuse_file(path, fmt::format("the archive is ambiguous: it holds {} and {}; unpack it and name one",
                                    io::quote(name.string()), io::quote(stream.member().string())));
    }
    name = stream.member();
    Text text(stream);
    if (role == Role::matrix) {
      matrix = (open_market_file(text, options).*read)(text);
    } else {
      rhs.emplace(open_market_file(text, options)).read_vectors(text);
    }
  });
  if (!matrix) {
    refuse_file(path,
                "the archive holds no matrix NAME.mtx, so it is not a Matrix Market archive; download or "
                "export that form");
  }
  if (!rhs || rhs_name.stem() != matrix_name.stem().string() + "_b") return {*matrix};
  return {*matrix, rhs->to_columns(rows_in_file(*matrix))};
}

Columns diagonal_of(const RectangularMatrix& w, const std::string& name) {
  Columns diagonal{w.rows(), 1, std::vector<double>(w.rows())};
  for (Index i = 0; i < w.rows(); ++i) {
    for (Index k = w.row_start()[i]; k < w.row_start()[i + 1]; ++k) {
      if (const Index j = w.column_numbers()[k]; j != i) {
        throw InputError(
            fmt::format("{}: entry ({}, {}) is off the diagonal; give one weight for each measurement, "
                        "and decorrelate H and z first if their noise is correlated",
                        name, i + 1, j + 1));
      }
      diagonal.values[i] = w.values()[k];
    }
  }
  return diagonal;
}

/// What a square Matrix Market file stands for.
enum class Square { columns, diagonal };

Columns read_vectors(InputStream& stream, Index rows, const ReadOptions& options, Square square) {
  Text text(stream, io::longest_line + io::bytes_per_number * rows);
  const std::optional<io::Banner> banner = io::find_banner(text);
  if (!banner) {
    stream.allow(io::bytes_per_number * rows);
    return io::read_table(text, rows, options);
  }
  MarketFile file(text, *banner, options);
  if (square == Square::diagonal && file.is_square_of(rows))
    return diagonal_of(file.read_rectangular(text), stream.name());
  file.require_length(rows);
  file.read_vectors(text);
  return file.to_columns(rows);
}

Columns read_only_vectors(const std::filesystem::path& path, Index rows, const ReadOptions& options,
                          Square square) {
  if (rows < 0)
    refuse_file(path, fmt::format("{} rows were asked for; the number must not be negative", rows));
  std::optional<Columns> x;
  for_each_member(path, [&](InputStream& stream) {
    if (stream.is_archive() && role_of(stream.member()) != Role::rhs) return;
    if (x) refuse_file(path, "the archive is ambiguous: it holds several NAME_b.mtx; unpack it and name one");
    x = read_vectors(stream, rows, options, square);
  });
  if (!x) refuse_file(path, "this archive or workbook holds no NAME_b.mtx; unpack it, or save it as CSV");
  return std::move(*x);
}

}  // namespace

Matrix read_matrix(const std::filesystem::path& path, const ReadOptions& options) {
  return read_members<System>(path, options, &MarketFile::read_matrix, false).matrix;
}

System read_system(const std::filesystem::path& path, const ReadOptions& options) {
  return read_members<System>(path, options, &MarketFile::read_matrix, true);
}

RectangularMatrix read_rectangular(const std::filesystem::path& path, const ReadOptions& options) {
  return read_members<RectangularSystem>(path, options, &MarketFile::read_rectangular, false).matrix;
}

RectangularSystem read_rectangular_system(const std::filesystem::path& path, const ReadOptions& options) {
  return read_members<RectangularSystem>(path, options, &MarketFile::read_rectangular, true);
}

Columns read_columns(const std::filesystem::path& path, Index rows, const ReadOptions& options) {
  return read_only_vectors(path, rows, options, Square::columns);
}

std::vector<double> read_weights(const std::filesystem::path& path, Index rows, const ReadOptions& options) {
  Columns weights = read_only_vectors(path, rows, options, Square::diagonal);
  if (weights.count != 1 || weights.is_complex)
    refuse_file(path, "it has several numbers for each measurement; give one real weight for each");
  for (Index i = 0; i < rows; ++i) {
    if (weights.values[i] >= 0) continue;
    refuse_file(path,
                fmt::format("weight {} is {}; a weight is an inverse variance, so it must not be negative",
                            i + 1, weights.values[i]));
  }
  return std::move(weights.values);
}

}  // namespace gabp
