#include "io/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/market_file.hpp"
#include "io/numbers.hpp"

namespace gabp::io {
namespace {

using Fields = std::vector<std::string_view>;

/// The semicolon or else the comma that parts a line's fields; a space stands for any run of blanks.
char separator_of(std::string_view line) {
  char separator = ' ';
  bool is_quoted = false;
  for (const char c : line) {
    is_quoted ^= c == '"';
    if (!is_quoted && (c == ';' || (c == ',' && separator == ' '))) separator = c;
  }
  return separator;
}

}  // namespace

void split_fields(std::string_view line, Fields& fields) {
  // A mark starts a comment only at the start of a word, so that 5% is not read as 5.
  for (std::size_t k = 0; k < line.size(); ++k) {
    if (is_comment_mark(line[k]) && (k == 0 || is_blank(line[k - 1]))) line = line.substr(0, k);
  }
  const char separator = separator_of(line);
  fields.clear();
  while (!line.empty()) {
    bool is_quoted = false;
    const auto ends_field = [&](char c) {
      is_quoted ^= c == '"';
      return !is_quoted && (separator == ' ' ? is_blank(c) : c == separator);
    };
    const std::size_t length = std::find_if(line.begin(), line.end(), ends_field) - line.begin();
    std::string_view field = trim(line.substr(0, length));
    if (field.size() > 1 && field.front() == '"' && field.back() == '"')
      field = field.substr(1, field.size() - 2);
    if (separator != ' ' || length > 0) fields.push_back(trim(field));
    line.remove_prefix(std::min(length + 1, line.size()));
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

namespace {

/// Whether comma-separated fields could be one number: 1,5 or 1.234,5 or 1,234.5 or 1,234,567.
bool could_be_one_number(const Fields& fields) {
  for (std::size_t k = 1; k < fields.size(); ++k) {
    const bool follows_comma = !fields[k].empty() && fields[k].data()[-1] == ',';
    if (!follows_comma || !is_digit(fields[k].front())) return false;
  }
  const auto is_group = [](std::string_view digits) {
    return digits.size() == 3 && std::all_of(digits.begin(), digits.end(), is_digit);
  };
  const auto before_point = [](std::string_view field) { return field.substr(0, field.find('.')); };
  const auto has_point = [](std::string_view field) { return field.find('.') != std::string_view::npos; };
  if (fields.size() == 2 && !has_point(fields[1])) {
    return !has_point(fields[0]) || is_group(fields[0].substr(fields[0].rfind('.') + 1));
  }
  return fields.size() > 1 && !has_point(fields.front()) && is_group(before_point(fields.back())) &&
         std::all_of(fields.begin() + 1, fields.end() - 1, is_group);
}

class TableReader {
 public:
  TableReader(Text& text, Index rows, const ReadOptions& options)
      : text_(&text), rows_(rows), options_(&options) {}

  Columns read() {
    Fields fields;
    while (const std::optional<std::string_view> line = text_->next_line()) {
      split_fields(*line, fields);
      if (fields.empty()) continue;
      if (lines_ == 0 && is_heading(fields)) {
        take_heading(*line, fields);
      } else {
        take_values(*line, fields);
      }
    }
    if (lines_ == 1 && width_ == rows_) return {rows_, 1, std::move(values_)};
    refuse_if_ambiguous();
    if (lines_ != rows_) refuse_length(fmt::format("{} by {} values", lines_, width_));
    return transposed();
  }

 private:
  /// A heading starts with a name, or with nothing where it stands over row labels.
  [[nodiscard]] bool is_heading(const Fields& fields) const {
    const std::string_view first = fields.front();
    if (first.empty()) return !has_labels_;
    const bool starts_as_number = is_digit(first.front()) || first.find_first_of("+-.#[") == 0;
    return !has_labels_ && !starts_as_number && !parse_number(first);
  }

  void take_heading(std::string_view line, const Fields& fields) {
    has_labels_ = fields.front().empty();
    heading_line_ = text_->line();
    heading_width_ = std::ssize(fields);
    first_name_ = lower_case(fields.front());
    heading_lists_columns_ = separator_of(line) == ',' && line.find(", ") == std::string_view::npos;
  }

  void take_values(std::string_view line, const Fields& fields) {
    const std::span<const std::string_view> numbers = std::span(fields).subspan(has_labels_ ? 1 : 0);
    if (lines_ == 0) start(std::ssize(numbers));
    const bool is_doubtful = could_be_one_number(fields);
    if (is_doubtful && doubt_.empty()) doubt_ = quote(trim(line));
    commas_separate_ |= !is_doubtful && fields.size() > 1;
    for (const std::string_view field : numbers) {
      if (field.empty()) text_->refuse("a value is missing; write 0 where a value is zero");
      const std::optional<double> value = parse_number(field);
      if (!value || !std::isfinite(*value)) text_->refuse(explain_bad_value(line, field));
      values_.push_back(*value);
    }
    if (std::ssize(numbers) != width_ || width_ == 0) {
      if (!doubt_.empty() && !commas_separate_) refuse_commas();
      text_->refuse(fmt::format("the row has {} values, but line {} has {}; give each row the same number",
                                numbers.size(), first_line_, width_));
    }
    if (++lines_ > rows_) refuse_length("more");
    text_->count(0, width_);
  }

  static std::string explain_bad_value(std::string_view line, std::string_view field) {
    const bool is_split_at_comma =
        separator_of(line) == ',' && std::any_of(field.begin(), field.end(), is_blank);
    return explain_bad_number(is_split_at_comma ? trim(line) : field);
  }

  void start(std::int64_t width) {
    width_ = width;
    first_line_ = text_->line();
    const double lines = width == rows_ ? 1 : rows_;  // It may be a row vector.
    require_memory(text_->stream().name(), first_line_,
                   2 * lines * static_cast<double>(width) * sizeof(double), *options_);
  }

  /// Whether the first column runs 0, 1, 2, ... or 1, 2, 3, ...
  [[nodiscard]] bool first_column_counts() const {
    for (std::int64_t i = 1; i < lines_; ++i) {
      if (values_[i * width_] != values_[0] + static_cast<double>(i)) return false;
    }
    return lines_ > 1 && (values_[0] == 0 || values_[0] == 1);
  }

  void refuse_if_ambiguous() const {
    const bool heading_decides = has_labels_ || (heading_lists_columns_ && heading_width_ == width_);
    if (!doubt_.empty() && !commas_separate_ && !heading_decides) refuse_commas();
    constexpr std::array<std::string_view, 8> counters{"i", "id", "idx", "index", "node", "row", "dof", "no"};
    const bool seems_label = heading_width_ == width_ - 1 || std::ranges::count(counters, first_name_) > 0;
    if (width_ > 1 && !has_labels_ && seems_label && first_column_counts()) {
      refuse_at(
          text_->stream().name(), first_line_,
          "the first column is ambiguous: it counts the rows, so it may be labels or a vector; remove it, "
          "or leave its heading empty to mark it as labels");
    }
  }

  [[noreturn]] void refuse_commas() const {
    refuse_at(text_->stream().name(), first_line_,
              fmt::format("the comma in {} is ambiguous: it may mark decimals, thousands or columns; write "
                          "decimals with a point, and separate columns with spaces or name them in a header",
                          doubt_));
  }

  [[noreturn]] void refuse_length(std::string_view found) const {
    const std::string heading = fmt::format(" under line {}, which was taken for a heading", heading_line_);
    text_->refuse(fmt::format(
        "the matrix calls for {} values, but this file has {}{}; give columns of that length with "
        "no cell left empty, or one row",
        rows_, found, heading_line_ > 0 ? heading : ""));
  }

  Columns transposed() {
    if (width_ <= 1) return {rows_, 1, std::move(values_)};
    Columns x{rows_, static_cast<Index>(width_), std::vector<double>(values_.size())};
    for (Index i = 0; i < rows_; ++i) {
      for (Index j = 0; j < x.count; ++j) x.column(j)[i] = values_[i * width_ + j];
    }
    return x;
  }

  Text* text_;
  Index rows_;
  const ReadOptions* options_;
  std::vector<double> values_;  ///< Row after row.
  std::int64_t lines_ = 0;
  std::int64_t width_ = 0;
  std::int64_t first_line_ = 0;

  std::int64_t heading_line_ = 0;
  std::int64_t heading_width_ = 0;
  std::string first_name_;
  bool has_labels_ = false;  ///< The first column has no name, as pandas and R write row labels.
  bool heading_lists_columns_ = false;

  std::string doubt_;             ///< The first line that could be one number with commas.
  bool commas_separate_ = false;  ///< Some line could not.
};

}  // namespace

Columns read_table(Text& text, Index rows, const ReadOptions& options) {
  return TableReader(text, rows, options).read();
}

}  // namespace gabp::io
