// The bytes of a file, decompressed, member by member if it is an archive.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

struct archive;
struct gzFile_s;

namespace gabp::io {

/// How messages refer to the file at `path`.
std::string display_name(const std::filesystem::path& path);

class InputStream {
 public:
  explicit InputStream(const std::filesystem::path& path);
  InputStream(const InputStream&) = delete;
  InputStream& operator=(const InputStream&) = delete;
  ~InputStream() = default;

  /// Moves to the next file inside; a plain file is its own only member. At the end, verifies the checksum
  /// and returns false.
  bool next_member();
  [[nodiscard]] bool is_archive() const { return is_archive_; }
  [[nodiscard]] const std::filesystem::path& member() const { return member_; }
  /// The file, and the member if there is one.
  [[nodiscard]] std::string name() const;

  /// Returns the number of bytes read, which is 0 at the member's end.
  std::size_t read(std::span<char> bytes);

  /// Exempts `bytes` from the bound on expansion, for data that rightly compresses to nothing.
  void allow(std::int64_t bytes) { expanded_ -= bytes; }

 private:
  using Block = std::array<char, 1 << 17>;

  std::int64_t read_file();
  void count_expanded(std::int64_t bytes);
  [[noreturn]] void refuse_unreadable() const;

  std::string file_name_;
  std::filesystem::path member_;
  bool is_archive_ = false;
  bool in_member_ = false;
  std::int64_t expanded_ = 0;
  std::unique_ptr<Block> block_;  ///< Not cleared, so a small file touches little of it.
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace gabp::io
