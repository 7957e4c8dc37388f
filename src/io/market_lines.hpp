// Parses a block of a Matrix Market file's entry lines.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/market_banner.hpp"

namespace gabp::io {

/// The line of each entry, kept only where it is not the one after the previous entry's.
class LineMap {
 public:
  void add(std::int64_t entry, std::int64_t line) {
    if (marks_.empty() || line - entry != marks_.back().offset) marks_.push_back({entry, line - entry});
  }
  /// Adds a map whose entries and lines are counted from the given ones.
  void append(const LineMap& part, std::int64_t first_entry, std::int64_t first_line);
  void clear() { marks_.clear(); }
  [[nodiscard]] std::int64_t line_of(std::int64_t entry) const;

 private:
  struct Mark {
    std::int64_t entry;
    std::int64_t offset;  ///< Line minus entry, from this entry on.
  };
  std::vector<Mark> marks_;
};

/// What a block holds, with its lines counted from 1. An array's entries have only their values.
struct ParsedLines {
  std::vector<Entry> entries;
  std::vector<double> imaginary;  ///< One for each entry of a complex file.
  LineMap map;
  std::int64_t lines = 0;
  std::string fault;  ///< What is wrong with the last line, if anything.
};

/// `block` is whole lines. Reuses the memory of `part`.
void parse_lines(const Header& header, std::string_view block, ParsedLines& part);

}  // namespace gabp::io
