// Vectors without a banner: a plain column or row, or a table such as CSV.
#pragma once

#include "gabp/io.hpp"
#include "io/text.hpp"

namespace gabp::io {

Columns read_table(Text& text, Index rows, const ReadOptions& options);

}  // namespace gabp::io
