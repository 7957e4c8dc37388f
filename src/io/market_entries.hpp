// The body of a Matrix Market file, parsed in blocks on several threads.
#pragma once

#include <functional>
#include <span>

#include "io/market_lines.hpp"

namespace gabp::io {

/// Takes entries and, from a complex file, their imaginary parts.
using EntryReceiver = std::function<void(std::span<const Entry>, std::span<const double>)>;

/// Gives `receive` exactly header.entries entries: finite, in range and numbered from 0. The calls come in
/// the file's order and one at a time, from any thread.
LineMap read_entries(Text& text, const Header& header, int threads, const EntryReceiver& receive);

}  // namespace gabp::io
