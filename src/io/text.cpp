#include "io/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "gabp/error.hpp"

namespace gabp::io {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t least_buffer = 1 << 14;
constexpr std::size_t line_block = 1 << 16;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Refuses the binary files that users mistake for text, by name where they have a signature.
void require_text(const std::string& name, std::string_view start) {
  constexpr std::string_view utf16 = "this is UTF-16 text; save it as UTF-8 or ASCII";
  constexpr std::array<std::array<std::string_view, 2>, 5> signatures{{
      {"\xFF\xFE", utf16},
      {"\xFE\xFF", utf16},
      {"MATLAB ", "this is a MATLAB file, not a Matrix Market file; save it with mmwrite"},
      {"\x93NUMPY", "this is a NumPy file, not a Matrix Market file; save it with scipy.io.mmwrite"},
      {"\x00\x12\x7B"sv, "this is a PETSc binary file, not a Matrix Market file; export it as Matrix Market"},
  }};
  const bool has_null = start.substr(0, 512).find('\0') != std::string_view::npos;
  for (const auto& [signature, message] : signatures) {
    if (has_null && start.starts_with(signature)) refuse_at(name, 1, message);
  }
  if (has_null) refuse_at(name, 1, "this is binary data, not a Matrix Market file; export it as such text");
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const std::string_view word(text.begin(), std::find_if(text.begin(), text.end(), is_blank));
  text.remove_prefix(word.size());
  return word;
}

std::string_view content_of(std::string_view line) {
  return trim({line.begin(), std::find_if(line.begin(), line.end(), is_comment_mark)});
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 48;
  std::string quoted = "'";
  for (const char c : text.substr(0, longest)) {
    const bool is_printable = c >= ' ' && c <= '~';
    quoted += is_printable ? std::string(1, c) : fmt::format("\\x{:02X}", static_cast<unsigned char>(c));
  }
  return quoted + (text.size() > longest ? "...'" : "'");
}

void refuse_at(const std::string& name, std::int64_t line, std::string_view message) {
  throw InputError(fmt::format("{}, line {}: {}", name, std::max<std::int64_t>(line, 1), message));
}

Text::Text(InputStream& stream, std::int64_t line_limit) : stream_(&stream), line_limit_(line_limit) {
  read_up_to(line_block);
  const std::string_view start(buffer_.data(), buffer_.size());
  require_text(stream.name(), start);
  if (start.starts_with(byte_order_mark)) taken_ = whole_ = byte_order_mark.size();
}

std::optional<std::string_view> Text::next_line() {
  if (taken_ == whole_) refill(line_block);
  require_within_limits();
  if (taken_ == whole_) return std::nullopt;
  const char* const begin = buffer_.data() + taken_;
  const char* const limit = buffer_.data() + whole_;
  const char* const end = std::find_if(begin, limit, is_line_end);
  taken_ = after_line(end, limit) - buffer_.data();
  ++line_;
  return std::string_view(begin, end);
}

void Text::put_back(std::string_view line) {
  taken_ = line.data() - buffer_.data();
  --line_;
}

std::string_view Text::next_block(std::size_t bytes, Vector<char>& storage) {
  move_rest_to(storage);
  if (whole_ == 0) refill(bytes);
  const std::size_t length = taken_ = whole_;
  move_rest_to(storage);
  return {storage.data(), length};
}

/// Copies what is not yet taken into `other`, and exchanges that with the buffer.
void Text::move_rest_to(Vector<char>& other) {
  other.assign(buffer_.begin() + static_cast<std::ptrdiff_t>(taken_), buffer_.end());
  buffer_.swap(other);
  text_left_ -= static_cast<std::int64_t>(taken_);
  whole_ -= std::exchange(taken_, 0);
}

void Text::require_within_limits() const {
  if (!broken_limit_.empty()) refuse_at(stream_->name(), line_ + 1, broken_limit_);
}

void Text::count(std::int64_t lines, std::int64_t entries) {
  line_ += lines;
  text_left_ += entries * text_per_entry;
}

void Text::read_up_to(std::size_t bytes) {
  std::size_t filled = buffer_.size();
  while (filled < bytes && !at_end_) {
    // Growing by steps spares a small file the pages of a whole block.
    buffer_.resize(std::min(
        bytes, filled < buffer_.capacity() ? buffer_.capacity() : std::max(least_buffer, 4 * filled)));
    const std::size_t got = stream_->read({buffer_.data() + filled, buffer_.size() - filled});
    at_end_ = got == 0;
    filled += got;
  }
  buffer_.resize(filled);
}

void Text::refill(std::size_t bytes) {
  text_left_ -= static_cast<std::int64_t>(taken_);
  buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(taken_));
  taken_ = whole_ = 0;
  if (text_left_ < 0) {
    broken_limit_ = fmt::format("over {} MiB of comments and blank space is more than the limit; remove them",
                                free_text / mebibyte);
  }
  if (!broken_limit_.empty()) return;
  for (;; bytes = std::min<std::size_t>(2 * buffer_.size(), line_limit_ + 2)) {
    read_up_to(bytes);
    if (at_end_) break;
    // A CR in the last byte may be half of CR LF, so it waits for the next block.
    const auto last = buffer_.rbegin() + (buffer_.back() == '\r' ? 1 : 0);
    whole_ = buffer_.rend() - std::find_if(last, buffer_.rend(), is_line_end);
    if (whole_ > 0) return;
    if (std::ssize(buffer_) > line_limit_ + 1) {
      broken_limit_ =
          fmt::format("the line is longer than the limit of {} MiB; put each entry on a line of its own",
                      line_limit_ / mebibyte);
      return;
    }
  }
  if (!buffer_.empty() && !is_line_end(buffer_.back())) buffer_.push_back('\n');
  whole_ = buffer_.size();
}

}  // namespace gabp::io
