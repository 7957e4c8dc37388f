// A file of changes to a system, one a line, in steps that each end with a solve. docs/updates.md has the
// form.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "gabp/change.hpp"

namespace gabp::io {

struct ChangeLine {
  Change change;
  std::int64_t line;
};

struct ChangeStep {
  std::vector<ChangeLine> changes;
  std::vector<Index> shown;  ///< The unknowns to report after the solve.
  std::int64_t line = 0;     ///< Where the step ends.
};

/// The file counts unknowns from 1, and the result from 0.
std::vector<ChangeStep> read_changes(const std::filesystem::path& path, Index unknowns, bool is_complex);

}  // namespace gabp::io
