// Bounds that stop damaged or runaway input early. docs/files.md lists them.
#pragma once

#include <cstdint>

namespace gabp::io {

inline constexpr std::int64_t mebibyte = 1 << 20;

inline constexpr std::int64_t longest_line = 16 * mebibyte;
/// What one number may take, with its padding, in a long line or a compressed array.
inline constexpr std::int64_t bytes_per_number = 64;

/// Any file may hold this much text; the next two bounds apply to longer ones.
inline constexpr std::int64_t free_text = 32 * mebibyte;
inline constexpr std::int64_t text_per_entry = 1024;
inline constexpr std::int64_t largest_expansion = 400;

/// Rows of a matrix, and columns of a right-hand side, beyond those that its entries could mention.
inline constexpr std::int64_t most_empty_rows = 10'000'000;
inline constexpr std::int64_t most_empty_columns = 1000;

}  // namespace gabp::io
