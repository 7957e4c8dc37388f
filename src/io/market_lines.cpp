#include "io/market_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/numbers.hpp"

namespace gabp::io {
namespace {

/// Plain indices and C's decimal numbers are read in place; other spellings take the *_slowly functions.
/// The text ends with a line end, which stops every scan.
class LineParser {
 public:
  LineParser(const Header& header, std::string_view text)
      : header_(header), p_(text.data()), end_(text.data() + text.size()) {}

  /// Throws InputError, with the cause alone, at a faulty line.
  void parse_into(ParsedLines& part) {
    for (; p_ < end_; p_ = after_line(p_, end_)) {
      ++part.lines;
      if (at_line_end()) continue;
      part.map.add(std::ssize(part.entries), part.lines);
      if (header_.is_array) {
        array_line(part);
      } else {
        coordinate_line(part);
      }
    }
  }

 private:
  static bool ends_word(char c) { return is_line_end(c) || is_blank(c) || is_comment_mark(c); }

  bool at_line_end() {
    while (is_blank(*p_)) ++p_;
    return is_line_end(*p_) || is_comment_mark(*p_);
  }

  void coordinate_line(ParsedLines& part) {
    const Index row = index("row", header_.rows);
    const Index column = header_.is_vector ? 0 : index("column", header_.columns);
    const double entry = header_.is_pattern ? 1.0 : value();
    if (header_.is_complex) part.imaginary.push_back(value());
    if (!at_line_end()) refuse_extra_word();
    // Stored field by field: copying a whole Entry would wait for these narrower stores.
    Entry& stored = part.entries.emplace_back();
    stored.row = row;
    stored.column = column;
    stored.value = entry;
  }

  void array_line(ParsedLines& part) {
    part.entries.emplace_back().value = value();
    if (header_.is_complex) part.imaginary.push_back(value());
    while (!at_line_end()) {
      // Values side by side may be rows of a table, whereas the format goes by columns.
      if (header_.is_complex || (header_.rows > 1 && header_.columns > 1)) refuse_extra_word();
      part.map.add(std::ssize(part.entries), part.lines);
      part.entries.emplace_back().value = value();
    }
  }

  Index index(const char* what, Index size) {
    constexpr std::ptrdiff_t most_digits = 18;
    while (is_blank(*p_)) ++p_;
    const char* stop = p_;
    std::uint64_t number = 0;
    for (; is_digit(*stop); ++stop) number = 10 * number + (*stop - '0');
    if (!ends_word(*stop) || stop - p_ > most_digits || number - 1 >= static_cast<std::uint64_t>(size)) {
      return index_slowly(what, size);
    }
    p_ = stop;
    return static_cast<Index>(number - 1);
  }

  double value() {
    while (is_blank(*p_)) ++p_;
    double number = 0;
    const auto [stop, error] = std::from_chars(p_, end_, number);
    if (error != std::errc{} || !(is_line_end(*stop) || is_blank(*stop)) || !std::isfinite(number)) {
      return value_slowly();
    }
    p_ = stop;
    return number;
  }

  std::string_view word() {
    if (at_line_end()) {
      throw InputError(
          fmt::format("the line has too few numbers, as if truncated; each must be '{}'", form()));
    }
    const char* const begin = p_;
    while (!ends_word(*p_) || (*p_ == '#' && p_[-1] == '.')) ++p_;  // Windows prints infinity as 1.#INF.
    const bool awaits_exponent = std::string_view("DdEe").find(p_[-1]) != std::string_view::npos;
    if (awaits_exponent && *p_ == ' ' && is_digit(p_[1])) p_ = std::find_if(p_ + 1, end_, ends_word);
    return {begin, p_};
  }

  [[gnu::noinline]] Index index_slowly(const char* what, Index size) {
    const std::string_view text = word();
    const std::optional<std::int64_t> number = parse_whole_number(text);
    if (number && *number >= 1 && *number <= size) return static_cast<Index>(*number - 1);
    if (!parse_number(text)) throw InputError(explain_bad_number(text));
    if (!number) {
      throw InputError(fmt::format("{} index {} is not a whole number; each line must be '{}'", what,
                                   quote(text), form()));
    }
    if (*number == 0) {
      throw InputError(fmt::format(
          "{} index 0: the file seems zero-based, but indices start at 1; add 1 to every index", what));
    }
    throw InputError(
        fmt::format("{} index {} is outside the range 1 to {} that the size line declares; "
                    "correct the index or the size line",
                    what, quote(text), size));
  }

  [[gnu::noinline]] double value_slowly() {
    const std::string_view text = word();
    const std::optional<double> number = parse_number(text);
    if (!number || !std::isfinite(*number)) throw InputError(explain_bad_number(text));
    return *number;
  }

  [[noreturn]] void refuse_extra_word() {
    throw InputError(
        fmt::format("{} is one word too many: with this banner each line must be '{}'; correct the "
                    "line or the banner",
                    quote(word()), form()));
  }

  [[nodiscard]] std::string form() const {
    const char* const numbers = header_.is_complex ? " real imaginary" : " value";
    if (header_.is_array) return numbers + 1;
    return fmt::format("row{}{}", header_.is_vector ? "" : " column", header_.is_pattern ? "" : numbers);
  }

  Header header_;
  const char* p_;
  const char* end_;
};

}  // namespace

void LineMap::append(const LineMap& part, std::int64_t first_entry, std::int64_t first_line) {
  for (const Mark& mark : part.marks_) add(first_entry + mark.entry, first_line + mark.entry + mark.offset);
}

std::int64_t LineMap::line_of(std::int64_t entry) const {
  const auto is_reached = [entry](const Mark& mark) { return mark.entry <= entry; };
  return entry + std::prev(std::partition_point(marks_.begin(), marks_.end(), is_reached))->offset;
}

void parse_lines(const Header& header, std::string_view block, ParsedLines& part) {
  part.entries.clear();
  part.imaginary.clear();
  part.map.clear();
  part.lines = 0;
  try {
    LineParser(header, block).parse_into(part);
  } catch (const InputError& error) {
    part.fault = error.what();
  }
}

}  // namespace gabp::io
