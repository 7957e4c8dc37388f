#include "io/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "io/text.hpp"

namespace gabp::io {
namespace {

/// Reads all of an unsigned `word`. What underflows is zero, and what overflows is infinite.
std::optional<double> parse_c(std::string_view word, std::chars_format format) {
  const char* const end = word.data() + word.size();
  double value = 0;
  const auto [stop, error] = std::from_chars(word.data(), end, value, format);
  if (stop != end || word.empty() || word.front() == '-') return std::nullopt;
  if (error == std::errc{}) return value;
  long double wide = 0;
  if (std::from_chars(word.data(), end, wide, format).ec != std::errc{}) return std::nullopt;
  return wide < 1 ? static_cast<double>(wide) : std::numeric_limits<double>::infinity();
}

std::optional<double> parse_fortran(std::string_view word) {
  const auto in_mantissa = [](char c) { return is_digit(c) || c == '.'; };
  const std::string_view mantissa(word.begin(), std::find_if_not(word.begin(), word.end(), in_mantissa));
  std::string_view exponent = word.substr(mantissa.size());
  if (exponent.empty()) return std::nullopt;
  if (std::string_view("DdQqEe").find(exponent.front()) != std::string_view::npos) {
    exponent.remove_prefix(1);
    if (exponent.size() > 1 && exponent[0] == ' ' && is_digit(exponent[1])) exponent.remove_prefix(1);
  } else if (exponent.size() != 4 || mantissa.find('.') == std::string_view::npos) {
    return std::nullopt;  // The letter is left out only to make room for a sign and three digits.
  }
  std::array<char, 128> respelled;  // NOLINT(*-member-init): read only where it is written.
  if (word.size() >= respelled.size()) return std::nullopt;
  char* end = std::copy(mantissa.begin(), mantissa.end(), respelled.data());
  *end++ = 'e';
  end = std::copy(exponent.begin(), exponent.end(), end);
  return parse_c({respelled.data(), end}, std::chars_format::general);
}

std::optional<double> parse_magnitude(std::string_view word) {
  if (word.starts_with("0x") || word.starts_with("0X"))
    return parse_c(word.substr(2), std::chars_format::hex);
  const std::optional<double> value = parse_c(word, std::chars_format::general);
  return value ? value : parse_fortran(word);
}

}  // namespace

std::optional<double> parse_number(std::string_view word) {
  const bool is_negative = word.starts_with('-');
  if (is_negative || word.starts_with('+')) word.remove_prefix(1);
  const std::optional<double> magnitude = parse_magnitude(word);
  return magnitude && is_negative ? -*magnitude : magnitude;
}

std::optional<std::int64_t> parse_whole_number(std::string_view word) {
  constexpr double largest = 0x1p62;
  const std::optional<double> value = parse_number(word);
  if (!value || !std::isfinite(*value) || *value != std::trunc(*value)) return std::nullopt;
  return static_cast<std::int64_t>(std::clamp(*value, -largest, largest));
}

std::string explain_bad_number(std::string_view word) {
  const auto holds = [word](std::string_view part) { return word.find(part) != std::string_view::npos; };
  const auto explain = [word](std::string_view rest) { return fmt::format("{} {}", quote(word), rest); };
  if (const std::optional<double> value = parse_number(word); value || holds(".#")) {
    return explain("is not a finite number (NaN, infinity or beyond 1.8e308); fix what computed it");
  }
  if (holds(",")) {
    return explain(
        "has a comma; write decimals with a point (the C locale) and nothing between thousands, "
        "and in Matrix Market separate numbers with spaces");
  }
  if (holds("**"))
    return explain("is a number that overflowed its Fortran field; write it with a wider format");
  if (holds("*")) return explain("has a Fortran repeat count; write the numbers with an explicit format");
  if (std::any_of(word.begin(), word.end(), [](char c) { return c < ' ' || c > '~'; })) {
    return explain("is not a number: it has a character that is not plain ASCII text; retype or rewrite it");
  }
  return explain("is not a number; write it as in 12, -0.5 or 1.5e-3, with a space between numbers");
}

}  // namespace gabp::io
