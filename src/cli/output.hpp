// Guards around a command's output files.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "gabp/io.hpp"

namespace gabp::cli {

/// Writes a line to standard error.
void note(std::string_view message);

/// Refuses, before any work is done, an output that cannot be written, would replace one of `kept` or is
/// named as if compressed. An empty path means no output.
void check_output(const std::string& path, const std::vector<std::string>& kept);

/// Calls write(options) so that Ctrl-C, or a like signal, undoes the write before it ends the program.
void write_interruptibly(const std::string& path, WriteOptions options,
                         const std::function<void(const WriteOptions&)>& write);

void save(const std::string& path, const Columns& x, const WriteOptions& options);
void save_text(const std::string& path, std::string_view text);

}  // namespace gabp::cli
