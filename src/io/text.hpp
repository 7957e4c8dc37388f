// A stream as numbered lines, one at a time or in blocks. Lines end in LF, CR LF or CR.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/input_stream.hpp"
#include "io/limits.hpp"
#include "sparse/memory.hpp"

namespace gabp::io {

inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }
inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }
inline bool is_comment_mark(char c) { return c == '%' || c == '#'; }

/// The start of the line after the one that holds p, in text that ends with a line end.
inline const char* after_line(const char* p, const char* end) {
  while (!is_line_end(*p)) ++p;
  return p + (*p == '\r' && p + 1 < end && p[1] == '\n' ? 2 : 1);
}

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
/// Removes the first blank-separated word from `text` and returns it.
std::string_view take_word(std::string_view& text);
/// A line without its comment and its outer blanks.
std::string_view content_of(std::string_view line);
/// A short, printable quotation for a message.
std::string quote(std::string_view text);

/// Throws InputError as "name, line 7: message".
[[noreturn]] void refuse_at(const std::string& name, std::int64_t line, std::string_view message);

class Text {
 public:
  /// Reads the stream's current member. Refuses one that is not text.
  explicit Text(InputStream& stream, std::int64_t line_limit = longest_line);

  /// The next line without its end, valid until the next call; nothing at the end of the text.
  std::optional<std::string_view> next_line();
  /// Steps back over the line that next_line() has just returned.
  void put_back(std::string_view line);

  /// The next whole lines, about `bytes` of them, with the last one's end. They are read into `storage`, so
  /// that a thread parses what is in its own cache. Empty at the end of the text, or where it breaks a limit.
  std::string_view next_block(std::size_t bytes, Vector<char>& storage);
  /// Refuses text that broke a limit. Call it once the lines of all blocks are counted.
  void require_within_limits() const;
  /// Records what the caller found in the text it took: lines in blocks, and entries anywhere.
  void count(std::int64_t lines, std::int64_t entries);

  /// The number of the last line read.
  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] InputStream& stream() const { return *stream_; }
  [[noreturn]] void refuse(std::string_view message) const { refuse_at(stream_->name(), line_, message); }

 private:
  void refill(std::size_t bytes);
  void read_up_to(std::size_t bytes);
  void move_rest_to(Vector<char>& other);

  InputStream* stream_;
  std::int64_t line_limit_;
  Vector<char> buffer_;
  std::size_t taken_ = 0;  ///< buffer_[taken_, whole_) is whole lines not yet given out.
  std::size_t whole_ = 0;
  bool at_end_ = false;
  std::string broken_limit_;
  std::int64_t line_ = 0;
  std::int64_t text_left_ = free_text;  ///< Falls with each byte and rises with each entry.
};

}  // namespace gabp::io
