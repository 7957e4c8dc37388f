// Numbers as C and Fortran print them, whatever the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gabp::io {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The value of a word that is wholly one number, which may be NaN or infinite. Besides C's decimal and
/// hexadecimal forms, the exponent may be Fortran's: 1.5D+03, 1.5Q3, 1.5E 03 or 1.5+103.
std::optional<double> parse_number(std::string_view word);

/// The same for a whole number, which may be written as 3.0 or 3e0.
std::optional<std::int64_t> parse_whole_number(std::string_view word);

/// Why `word` is not a finite number, and the remedy.
std::string explain_bad_number(std::string_view word);

}  // namespace gabp::io
