// The body of a Matrix Market file, parsed in blocks on several threads.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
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

/// Gives `receive` exactly header.entries entries, in order: finite, in range and numbered from 0.
LineMap read_entries(Text& text, const Header& header, int threads,
                     const std::function<void(std::span<const Entry>)>& receive);

}  // namespace gabp::io
