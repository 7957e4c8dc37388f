// Vectors without a banner: a plain column or row, or a table such as CSV.
#pragma once

#include "gabp/io.hpp"
#include "io/text.hpp"

namespace gabp::io {

/// Splits a line into unquoted fields, up to its comment and without empty fields at its end. Semicolons part
/// them, or else commas, or else blanks.
void split_fields(std::string_view line, std::vector<std::string_view>& fields);

Columns read_table(Text& text, Index rows, const ReadOptions& options);

}  // namespace gabp::io
