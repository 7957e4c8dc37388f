#include "study/output/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace gabp::study {
namespace {

Number part_of(const std::optional<Spread>& spread, double Spread::*part = &Spread::median) {
  return spread ? Number((*spread).*part) : std::nullopt;
}

Number times(Number value, double factor) { return value ? Number(*value * factor) : std::nullopt; }

std::vector<Cell> row_of(const MatrixRecord& matrix, const Run& run) {
  const Number spread = run.repetitions > 1 && run.seconds
                            ? Number(100 * (run.seconds->most - run.seconds->least) / run.seconds->median)
                            : std::nullopt;
  return {{matrix.name},
          {run.method},
          {run.outcome},
          number_cell(run.iterations, "{:.0f}"),
          number_cell(run.passes, "{:.0f}"),
          number_cell(times(part_of(run.setup_seconds), 1e3), "{:.2f}"),
          number_cell(times(part_of(run.solve_seconds), 1e3), "{:.2f}"),
          number_cell(spread, "{:.0f}%"),
          number_cell(times(run.peak_bytes, 1e-6), "{:.1f}"),
          number_cell(run.residual, "{:.1e}"),
          number_cell(run.backward_error, "{:.1e}"),
          number_cell(run.forward_error, "{:.1e}")};
}

/// A refused file stands in the tables as one run of no method.
std::vector<Run> listed_runs(const MatrixRecord& matrix) {
  return matrix.refusal.empty() ? matrix.runs : std::vector<Run>{{"", "refused", matrix.refusal}};
}

/// The headings and then the rows, as text made safe by `escape`.
std::vector<std::vector<std::string>> lines_of(const Table& table, std::string (*escape)(std::string_view)) {
  std::vector<std::vector<std::string>> lines{table.headings};
  for (const std::vector<Cell>& row : table.rows) {
    lines.emplace_back();
    for (const Cell& cell : row) lines.back().push_back(escape(cell.text));
  }
  return lines;
}

std::string aligned(const Table& table) {
  const auto lines = lines_of(table, printable);
  std::vector<std::size_t> widths(table.headings.size());
  for (const auto& line : lines) {
    for (std::size_t k = 0; k < line.size(); ++k) widths[k] = std::max(widths[k], line[k].size());
  }
  std::string text;
  for (const auto& line : lines) {
    for (std::size_t k = 0; k < line.size(); ++k) {
      text += fmt::format(fmt::runtime(k < table.text_columns ? "{:<{}}" : "{:>{}}"), line[k], widths[k]);
      text += k + 1 < line.size() ? "  " : "\n";
    }
  }
  return text;
}

/// An apostrophe keeps a spreadsheet from taking text for a formula.
std::string csv_text(std::string_view text) {
  const std::string plain = printable(text);
  const std::size_t first = plain.find_first_not_of(' ');
  const bool is_formula = first != std::string::npos && first == plain.find_first_of("=+-@");
  std::string field = is_formula ? "\"'" : "\"";
  for (const char c : plain) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

std::vector<std::pair<std::string, std::string>> csv_fields(const Record& record, const MatrixRecord& matrix,
                                                            const Run& run) {
  std::vector<std::pair<std::string, std::string>> fields;
  const auto text = [&](const char* key, std::string_view value) {
    fields.emplace_back(key, csv_text(value));
  };
  const auto number = [&](const std::string& key, Number value) {
    fields.emplace_back(key, value ? fmt::format("{}", *value) : "");
  };
  const auto spread = [&](const std::string& key, const std::optional<Spread>& value) {
    number(key, part_of(value));
    number(key + "_least", part_of(value, &Spread::least));
    number(key + "_most", part_of(value, &Spread::most));
  };
  const auto if_studied = [&](auto value) { return matrix.refusal.empty() ? Number(value) : std::nullopt; };
  text("matrix", matrix.name);
  text("method", run.method);
  text("outcome", run.outcome);
  text("detail", run.detail);
  number("unknowns", if_studied(matrix.unknowns));
  number("nonzeros", if_studied(matrix.nonzeros));
  number("iterations", run.iterations);
  number("passes", run.passes);
  spread("setup_seconds", run.setup_seconds);
  spread("solve_seconds", run.solve_seconds);
  spread("seconds", run.seconds);
  number("repetitions", run.repetitions);
  number("peak_bytes", run.peak_bytes);
  number("residual", run.residual);
  number("backward_error", run.backward_error);
  number("forward_error", run.forward_error);
  number("observed_rate", run.observed_rate);
  text("source", matrix.source);
  text("checksum", matrix.checksum);
  text("rhs", matrix.rhs);
  number("time_limit", if_studied(matrix.time_limit));
  number("tolerance", record.settings.tolerance);
  number("laplacian", record.settings.laplacian);
  number("seed", record.settings.seed);
  number("threads", record.settings.threads);
  text("gabp", record.machine.gabp);
  text("compiler", record.machine.compiler);
  text("cpu", record.machine.cpu);
  return fields;
}

/// Punctuation is braced, so that none starts a ligature or is taken for an argument of the `\\` before it.
std::string latex_text(std::string_view text) {
  constexpr std::string_view by_name = "\\~^<>|";
  constexpr std::array names{"backslash", "asciitilde", "asciicircum", "less", "greater", "bar"};
  std::string safe;
  for (const char c : printable(text)) {
    if (const std::size_t k = by_name.find(c); k != std::string_view::npos) {
      safe += fmt::format("\\text{}{{}}", names[k]);
    } else if (std::string_view("#$%&_{}").find(c) != std::string_view::npos) {
      safe += {'\\', c};
    } else if (std::string_view("[*`").find(c) != std::string_view::npos || (c == '-' && safe.ends_with(c))) {
      safe += {'{', c, '}'};
    } else {
      safe += c;
    }
  }
  return safe;
}

}  // namespace

Cell number_cell(Number value, std::string_view format) {
  return {value ? fmt::format(fmt::runtime(format), *value) : "-", value};
}

Table table_of_runs(std::span<const MatrixRecord> matrices) {
  Table table{{"matrix", "method", "outcome", "iterations", "passes", "set-up ms", "solve ms", "spread", "MB",
               "residual", "backward", "forward"},
              3};
  for (const MatrixRecord& matrix : matrices) {
    for (const Run& run : listed_runs(matrix)) table.rows.push_back(row_of(matrix, run));
  }
  return table;
}

const Run* fastest(const MatrixRecord& matrix) {
  const Run* best = nullptr;
  for (const Run& run : matrix.runs) {
    if (run.is_solved() && (best == nullptr || part_of(run.seconds) < part_of(best->seconds))) best = &run;
  }
  return best;
}

Table table_of_methods(const Record& record) {
  Table table{{"method", "solved", "fastest", "timed out", "diverged", "other failure"}, 1};
  for (std::size_t k = 0; k < record.settings.methods.size(); ++k) {
    std::array<int, 5> counts{};
    for (const MatrixRecord& matrix : record.matrices) {
      if (matrix.runs.empty()) continue;
      const Run& run = matrix.runs[k];
      ++counts[run.is_solved() ? 0 : run.outcome == "time_limit" ? 2 : run.outcome == "diverged" ? 3 : 4];
      counts[1] += int{&run == fastest(matrix)};
    }
    table.rows.push_back({{record.settings.methods[k]}});
    for (const int count : counts) table.rows.back().push_back(number_cell(count, "{:.0f}"));
  }
  return table;
}

std::vector<std::string> provenance(const Record& record) {
  const Settings& s = record.settings;
  return {fmt::format("gabp {}, {}, {}, threads {}", record.machine.gabp, record.machine.compiler,
                      record.machine.cpu, s.threads),
          fmt::format("tolerance {}, time limit {}, repetitions {}, seed {}{}", s.tolerance,
                      s.time_limit ? fmt::format("{} s", *s.time_limit) : "by size", s.repetitions, s.seed,
                      s.laplacian ? fmt::format(", Laplacians + {} I", *s.laplacian) : "")};
}

std::string as_text(const Record& record) {
  std::string text = aligned(table_of_runs(record.matrices)) + '\n';
  if (record.matrices.size() > 1) text += aligned(table_of_methods(record)) + '\n';
  for (const MatrixRecord& matrix : record.matrices) {
    if (!matrix.refusal.empty()) text += "refused: " + printable(matrix.refusal) + '\n';
    for (const Run& run : matrix.runs) {
      if (run.repetitions > 0 || run.detail.empty()) continue;
      text +=
          printable(fmt::format("{}: {} on {}: {}", run.outcome, run.method, matrix.name, run.detail)) + '\n';
    }
  }
  for (const std::string& line : provenance(record)) text += printable(line) + '\n';
  return text;
}

std::string as_csv(const Record& record) {
  std::string text;
  for (const auto& field : csv_fields(record, {}, {})) text += field.first + ',';
  text.back() = '\n';
  for (const MatrixRecord& matrix : record.matrices) {
    for (const Run& run : listed_runs(matrix)) {
      for (const auto& field : csv_fields(record, matrix, run)) text += field.second + ',';
      text.back() = '\n';
    }
  }
  return text;
}

std::string as_latex(const Record& record) {
  std::string text = "% Needs \\usepackage{booktabs,longtable}.\n";
  for (const std::string& line : provenance(record)) text += "% " + latex_text(line) + '\n';
  for (const MatrixRecord& matrix : record.matrices) {
    if (matrix.refusal.empty())
      text += fmt::format("% {} {}\n", latex_text(matrix.checksum), latex_text(matrix.name));
  }
  const Table table = table_of_runs(record.matrices);
  text += fmt::format(
      "{{\\scriptsize\\setlength{{\\tabcolsep}}{{3pt}}\n\\begin{{longtable}}{{{}{}}}\n\\toprule\n",
      std::string(table.text_columns, 'l'), std::string(table.headings.size() - table.text_columns, 'r'));
  const auto lines = lines_of(table, latex_text);
  for (const auto& line : lines) {
    for (std::size_t k = 0; k < line.size(); ++k) text += line[k] + (k + 1 < line.size() ? " & " : " \\\\\n");
    if (&line == &lines.front()) text += "\\midrule\n\\endhead\n";
  }
  return text + "\\bottomrule\n\\end{longtable}}\n";
}

}  // namespace gabp::study
