// The banner and the size line of a Matrix Market file.
#pragma once

#include <cstdint>
#include <optional>

#include "gabp/matrix.hpp"
#include "io/text.hpp"

namespace gabp::io {

struct Banner {
  bool is_vector = false;  ///< The size line and the entries have no column.
  bool is_array = false;
  bool is_pattern = false;
  bool is_complex = false;
  bool is_symmetric = false;  ///< Or Hermitian.
  bool is_hermitian = false;
  std::int64_t line = 0;
};

struct Header : Banner {
  Index rows = 0;
  Index columns = 1;
  std::int64_t entries = 0;  ///< As many as the body must hold.
  std::int64_t size_line = 0;
};

/// Looks for the banner among the leading comments. Without one, stops before the first line of data.
std::optional<Banner> find_banner(Text& text);

/// Refuses text in which find_banner found none, saying what it seems to be instead.
[[noreturn]] void refuse_missing_banner(Text& text);

Header read_size_line(Text& text, const Banner& banner);

}  // namespace gabp::io
