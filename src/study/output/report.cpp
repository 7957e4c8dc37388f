// The HTML report. Its figures are drawn here, so its script only sorts tables and saves figures.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report_page.hpp"
#include "study/output/figures.hpp"
#include "study/output/tables.hpp"

namespace gabp::study {
namespace {

/// With `links`, the first cell of row k leads to the section of matrix k.
std::string html_of(const Table& table, bool links = false) {
  const auto alignment = [&](std::size_t k) { return k < table.text_columns ? " class='text'" : ""; };
  std::string html = "<div class='table'><table><thead><tr>";
  for (std::size_t k = 0; k < table.headings.size(); ++k) {
    html += fmt::format("<th{}><button>{}</button></th>", alignment(k), escaped(table.headings[k]));
  }
  html += "</tr></thead><tbody>\n";
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    html += "<tr>";
    for (std::size_t k = 0; k < table.rows[i].size(); ++k) {
      const Cell& cell = table.rows[i][k];
      const std::string text = escaped(cell.text);
      html += fmt::format("<td{}{}>{}</td>", alignment(k),
                          cell.value ? fmt::format(" data-value='{:g}'", *cell.value) : "",
                          links && k == 0 ? fmt::format("<a href='#matrix-{}'>{}</a>", i, text) : text);
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

std::string figure(std::string_view file_name, std::string_view svg) {
  return fmt::format("<figure>{}<a class='save' href='#' download='{}.svg'>Save as SVG</a></figure>\n", svg,
                     escaped(file_name));
}

double seconds_of(const Run& run) { return run.seconds.value_or(Spread{}).median; }

Table overview(const Record& record) {
  Table table{{"matrix", "fastest", "unknowns", "nonzeros"}, 2};
  table.headings.insert(table.headings.end(), record.settings.methods.begin(), record.settings.methods.end());
  for (const MatrixRecord& matrix : record.matrices) {
    std::vector<Cell> row{{matrix.name}, {"(file refused)"}};
    if (matrix.refusal.empty()) {
      const Run* best = fastest(matrix);
      row = {{matrix.name},
             {best != nullptr ? best->method : "(none solved it)"},
             number_cell(matrix.unknowns, "{:.0f}"),
             number_cell(matrix.nonzeros, "{:.0f}")};
    }
    for (const Run& run : matrix.runs) {
      row.push_back(run.is_solved() ? number_cell(1e3 * seconds_of(run), "{:.2f}") : Cell{run.outcome});
    }
    row.resize(table.headings.size());
    table.rows.push_back(std::move(row));
  }
  return table;
}

/// A rate near 1 is told by its distance from 1.
Cell rate_cell(Number rate, bool is_estimate = false) {
  Cell cell = number_cell(rate, "{:.4f}");
  if (rate && *rate != 1 && std::abs(*rate - 1) < 1e-3) {
    cell.text = fmt::format("1 {} {:.1e}", *rate < 1 ? "−" : "+", std::abs(*rate - 1));
  }
  if (rate && is_estimate) cell.text.insert(0, "≈ ");
  return cell;
}

Table rates(const MatrixRecord& matrix) {
  Table table{{"method", "prediction", "outcome", "predicted rate", "observed rate", "iterations"}, 3};
  const std::vector<Prediction>& all = matrix.checks.predictions;
  for (const Run& run : matrix.runs) {
    const auto found = std::ranges::find(all, run.method, &Prediction::method);
    const Prediction prediction = found == all.end() ? Prediction{.verdict = "-"} : *found;
    table.rows.push_back(
        {{run.method},
         {prediction.verdict},
         {run.detail.empty() ? run.outcome : fmt::format("{} ({})", run.outcome, run.detail)},
         rate_cell(prediction.rate, prediction.is_estimate),
         rate_cell(run.observed_rate),
         number_cell(run.iterations, "{:.0f}")});
  }
  return table;
}

std::string facts(const MatrixRecord& matrix) {
  const Checks& checks = matrix.checks;
  std::string html = "<dl>";
  const auto add = [&html](std::string_view term, std::string_view value) {
    html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", term, escaped(value));
  };
  add("Size", fmt::format("{} unknowns, {} nonzeros", matrix.unknowns, matrix.nonzeros));
  add("Definite", !checks.definite ? "undecided" : *checks.definite ? "yes" : "no");
  add("Diagonal dominance", checks.dominance);
  add("Walk radius", rate_cell(checks.walk_radius).text + (checks.walk_summable ? ", walk-summable" : ""));
  std::string precisions = checks.precisions;
  std::ranges::replace(precisions, '_', ' ');
  add("Precisions", precisions);
  add("b", matrix.rhs);
  add("Error measured from", matrix.reference);
  add("Time limit", fmt::format("{:.3g} s", matrix.time_limit));
  add("Checksum", matrix.checksum);
  return html + "</dl>\n";
}

std::string section_of(const MatrixRecord& matrix, std::size_t number) {
  std::string html = fmt::format("<section id='matrix-{}'><h3>{} <small>{}</small></h3>\n", number,
                                 escaped(matrix.name), escaped(matrix.source));
  if (!matrix.refusal.empty()) return html + "<p>Refused: " + escaped(matrix.refusal) + "</p></section>\n";
  html += facts(matrix) + html_of(rates(matrix)) + "<div class='figures'>";
  html += figure(matrix.name + "-iterations", svg_of(residual_by_iteration(matrix)));
  html += figure(matrix.name + "-time", svg_of(residual_by_time(matrix)));
  html += figure(matrix.name + "-work-precision", svg_of(work_precision(matrix)));
  html += figure(matrix.name + "-sparsity", sparsity_svg(matrix.name, matrix.picture, matrix.unknowns));
  return html + "</div></section>\n";
}

}  // namespace

std::string as_html(const Record& record) {
  std::string origin;
  for (const std::string& line : provenance(record)) origin += escaped(line) + "<br>";
  std::string sections;
  for (std::size_t k = 0; k < record.matrices.size(); ++k) sections += section_of(record.matrices[k], k);
  const std::string profiles =
      figure("profile-time", svg_of(performance_profile(record, "time with set-up", seconds_of))) +
      figure("profile-work",
             svg_of(performance_profile(record, "matrix passes without set-up",
                                        [](const Run& run) { return run.passes.value_or(0); })));
  const auto studied = std::ranges::count(record.matrices, "", &MatrixRecord::refusal);
  return fmt::format(
      fmt::runtime(report_html), fmt::arg("style", report_css), fmt::arg("script", report_js),
      fmt::arg("origin", origin), fmt::arg("studied", studied),
      fmt::arg("refused", std::ssize(record.matrices) - studied),
      fmt::arg("across", studied > 1 ? "" : "hidden"), fmt::arg("methods", html_of(table_of_methods(record))),
      fmt::arg("profiles", profiles), fmt::arg("overview", html_of(overview(record), true)),
      fmt::arg("runs", html_of(table_of_runs(record.matrices))), fmt::arg("sections", sections));
}

}  // namespace gabp::study
