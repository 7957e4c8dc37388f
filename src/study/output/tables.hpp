// A study's tables, and their forms as text, CSV and LaTeX.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "study/record.hpp"

namespace gabp::study {

struct Cell {
  std::string text;
  Number value;  ///< What a number sorts by.
};

struct Table {
  std::vector<std::string> headings;
  std::size_t text_columns = 0;  ///< These come first, and are aligned to the left.
  std::vector<std::vector<Cell>> rows;
};

/// A dash if there is no value.
[[nodiscard]] Cell number_cell(Number value, std::string_view format);

/// A row for each run, and for each refused file.
[[nodiscard]] Table table_of_runs(std::span<const MatrixRecord> matrices);
/// A row for each method, which counts its outcomes.
[[nodiscard]] Table table_of_methods(const Record& record);
/// The solved run of least time, or null.
[[nodiscard]] const Run* fastest(const MatrixRecord& matrix);
/// The version, machine and settings, in two lines.
[[nodiscard]] std::vector<std::string> provenance(const Record& record);

[[nodiscard]] std::string as_text(const Record& record);
[[nodiscard]] std::string as_csv(const Record& record);
[[nodiscard]] std::string as_latex(const Record& record);
/// One page that needs no other file.
[[nodiscard]] std::string as_html(const Record& record);

}  // namespace gabp::study
