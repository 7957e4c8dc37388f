// libarchive does not verify gzip's checksum, so the file reaches it through zlib, which does, and which
// passes any other file through.
#include "io/input_stream.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "gabp/error.hpp"
#include "io/limits.hpp"

namespace gabp::io {
namespace {

gzFile open_file(const std::filesystem::path& path) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    throw InputError(fmt::format("{}: cannot open it: {}; check the path and its permissions",
                                 display_name(path), std::generic_category().message(errno)));
  }
  gzFile file = gzdopen(descriptor, "rb");
  if (file == nullptr) {
    close(descriptor);
    throw std::bad_alloc();
  }
  return file;
}

}  // namespace

std::string display_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

InputStream::InputStream(const std::filesystem::path& path)
    : file_name_(display_name(path)),
      block_(std::make_unique_for_overwrite<Block>()),
      file_(open_file(path), gzclose),
      archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    throw InputError(fmt::format("{}: this is a directory; name the file inside it", file_name_));
  }
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd,
                             archive_read_support_format_tar, archive_read_support_format_zip_streamable,
                             archive_read_support_format_raw, archive_read_support_format_empty}) {
    support(archive_.get());
  }
  const auto supply = [](archive* /*reader*/, void* self, const void** bytes) -> la_ssize_t {
    auto& stream = *static_cast<InputStream*>(self);
    *bytes = stream.block_->data();
    return stream.read_file();
  };
  if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) < ARCHIVE_WARN) refuse_unreadable();
}

/// Fills block_. Returns the number of bytes, or -1 on failure, a gzip stream cut short included.
std::int64_t InputStream::read_file() {
  const int bytes = gzread(file_.get(), block_->data(), static_cast<unsigned>(block_->size()));
  int status = Z_OK;
  gzerror(file_.get(), &status);
  return status == Z_OK ? bytes : -1;
}

bool InputStream::next_member() {
  std::array<char, 1 << 14> skipped;  // NOLINT(*-member-init): only written to.
  while (in_member_ && read(skipped) > 0) {
  }
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_.get(), &entry);
  if (status == ARCHIVE_EOF) {
    member_.clear();
    for (std::int64_t bytes = 1; bytes > 0 && gzdirect(file_.get()) == 0; count_expanded(bytes)) {
      bytes = read_file();
      if (bytes < 0) refuse_unreadable();
    }
    return in_member_ = false;
  }
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) refuse_unreadable();
  constexpr std::int64_t header_bytes = 512;
  count_expanded(header_bytes);
  is_archive_ = archive_format(archive_.get()) != ARCHIVE_FORMAT_RAW;
  const char* const path = archive_entry_pathname(entry);
  member_ = is_archive_ && path != nullptr ? path : "";
  return in_member_ = true;
}

std::string InputStream::name() const {
  return member_.empty() ? file_name_ : fmt::format("{}({})", file_name_, member_.string());
}

std::size_t InputStream::read(std::span<char> bytes) {
  const la_ssize_t count = archive_read_data(archive_.get(), bytes.data(), bytes.size());
  if (count < 0) refuse_unreadable();
  count_expanded(count);
  return static_cast<std::size_t>(count);
}

void InputStream::count_expanded(std::int64_t bytes) {
  expanded_ += bytes;
  if (expanded_ <= free_text) return;
  const std::int64_t offset = gzoffset(file_.get());  // Negative for a pipe.
  const std::int64_t stored = offset >= 0 ? offset : archive_filter_bytes(archive_.get(), -1);
  if (expanded_ <= largest_expansion * stored) return;
  throw InputError(
      fmt::format("{}: the compressed data expands more than {} times, which is over the limit; if it is "
                  "really meant to, unpack it first",
                  name(), largest_expansion));
}

void InputStream::refuse_unreadable() const {
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_MEM_ERROR || archive_errno(archive_.get()) == ENOMEM) throw std::bad_alloc();
  if (status == Z_ERRNO) throw InputError(fmt::format("{}: reading failed; check the disk or pipe", name()));
  const char* cause = archive_error_string(archive_.get());
  if (status != Z_OK) cause = status == Z_BUF_ERROR ? "unexpected end of file" : "gzip's check failed";
  throw InputError(
      fmt::format("{}: the compressed data is truncated or damaged ({}); copy or download it again", name(),
                  cause != nullptr ? cause : "unreadable"));
}

}  // namespace gabp::io
