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

System read_members(const std::filesystem::path& path, const ReadOptions& options, bool with_rhs) {
  std::optional<Matrix> matrix;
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
      matrix = open_market_file(text, options).read_matrix(text);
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
  return {*matrix, rhs->to_columns(matrix->size() / (matrix->is_complex() ? 2 : 1))};
}

Columns read_vectors(InputStream& stream, Index rows, const ReadOptions& options) {
  Text text(stream, io::longest_line + io::bytes_per_number * rows);
  const std::optional<io::Banner> banner = io::find_banner(text);
  if (!banner) {
    stream.allow(io::bytes_per_number * rows);
    return io::read_table(text, rows, options);
  }
  MarketFile file(text, *banner, options);
  file.require_length(rows);
  file.read_vectors(text);
  return file.to_columns(rows);
}

}  // namespace

Matrix read_matrix(const std::filesystem::path& path, const ReadOptions& options) {
  return read_members(path, options, false).matrix;
}

System read_system(const std::filesystem::path& path, const ReadOptions& options) {
  return read_members(path, options, true);
}

Columns read_columns(const std::filesystem::path& path, Index rows, const ReadOptions& options) {
  if (rows < 0)
    refuse_file(path, fmt::format("{} rows were asked for; the number must not be negative", rows));
  std::optional<Columns> x;
  for_each_member(path, [&](InputStream& stream) {
    if (stream.is_archive() && role_of(stream.member()) != Role::rhs) return;
    if (x) refuse_file(path, "the archive is ambiguous: it holds several NAME_b.mtx; unpack it and name one");
    x = read_vectors(stream, rows, options);
  });
  if (!x) refuse_file(path, "this archive or workbook holds no NAME_b.mtx; unpack it, or save it as CSV");
  return std::move(*x);
}

}  // namespace gabp
