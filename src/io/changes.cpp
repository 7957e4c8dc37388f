#include "io/changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "io/numbers.hpp"
#include "io/table.hpp"

namespace gabp::io {
namespace {

using Fields = std::span<const std::string_view>;

struct Form {
  std::string_view word;
  Change::Kind kind;
  std::size_t indices;
  std::size_t values;
  std::string_view usage;
};

constexpr auto forms = std::to_array<Form>({
    {"b", Change::Kind::set_b, 1, 1, "b I VALUE"},
    {"b+", Change::Kind::add_b, 1, 1, "b+ I VALUE"},
    {"a", Change::Kind::set_a, 2, 1, "A I J VALUE"},
    {"a+", Change::Kind::add_a, 2, 1, "A+ I J VALUE"},
    {"connect", Change::Kind::connect, 2, 1, "connect I J WEIGHT"},
    {"disconnect", Change::Kind::disconnect, 2, 0, "disconnect I J"},
});

class ChangeReader {
 public:
  ChangeReader(Text& text, Index unknowns, bool is_complex)
      : text_(&text), unknowns_(unknowns), is_complex_(is_complex) {}

  std::vector<ChangeStep> read() {
    std::vector<ChangeStep> steps;
    ChangeStep step;
    std::vector<std::string_view> fields;
    while (const std::optional<std::string_view> line = text_->next_line()) {
      split_fields(*line, fields);
      if (fields.empty()) continue;
      text_->count(0, 1);
      step.line = text_->line();
      const Fields arguments = Fields(fields).subspan(1);
      if (lower_case(fields.front()) == "solve") {
        for (const std::string_view field : arguments) step.shown.push_back(index(field));
        steps.push_back(std::exchange(step, {}));
      } else {
        step.changes.push_back({change(form_of(fields.front()), arguments), step.line});
      }
    }
    if (!step.changes.empty()) steps.push_back(std::move(step));
    if (steps.empty()) text_->refuse("the file holds no change; write lines such as 'b 1 2.5'");
    return steps;
  }

 private:
  [[nodiscard]] const Form& form_of(std::string_view word) const {
    const std::string lower = lower_case(word);
    for (const Form& form : forms) {
      if (form.word == lower) return form;
    }
    const bool is_split_at_comma = std::ranges::any_of(word, is_blank);
    text_->refuse(
        fmt::format("{} is not a change; start each line with b, b+, A, A+, connect, disconnect or solve, "
                    "and a heading with #{}",
                    quote(word),
                    is_split_at_comma ? "; write decimals with a point, and use one kind of separator" : ""));
  }

  [[nodiscard]] Change change(const Form& form, Fields arguments) const {
    const std::size_t count = form.indices + form.values;
    const bool may_be_complex = is_complex_ && form.values > 0 && form.kind != Change::Kind::connect;
    if (arguments.size() != count && !(may_be_complex && arguments.size() == count + 1)) {
      text_->refuse(fmt::format("the line has too {} numbers; write '{}{}'",
                                arguments.size() < count ? "few" : "many", form.usage,
                                may_be_complex ? " [IMAGINARY]" : ""));
    }
    Change change{form.kind, index(arguments[0]), form.indices > 1 ? index(arguments[1]) : 0};
    if (form.values > 0) change.value.real(value(arguments[form.indices]));
    if (arguments.size() > count) change.value.imag(value(arguments[count]));
    return change;
  }

  [[nodiscard]] Index index(std::string_view field) const {
    const std::optional<std::int64_t> number = parse_whole_number(field);
    if (!number || *number < 1 || *number > unknowns_) {
      text_->refuse(
          fmt::format("{} is not an unknown; give a whole number from 1 to {}", quote(field), unknowns_));
    }
    return static_cast<Index>(*number - 1);
  }

  [[nodiscard]] double value(std::string_view field) const {
    const std::optional<double> number = parse_number(field);
    if (!number || !std::isfinite(*number)) text_->refuse(explain_bad_number(field));
    return *number;
  }

  Text* text_;
  Index unknowns_;
  bool is_complex_;
};

}  // namespace

std::vector<ChangeStep> read_changes(const std::filesystem::path& path, Index unknowns, bool is_complex) {
  InputStream stream(path);
  if (!stream.next_member() || stream.is_archive()) {
    throw InputError(
        fmt::format("{}: the file is empty, an archive or a workbook; give the changes as text or CSV",
                    display_name(path)));
  }
  Text text(stream);
  std::vector<ChangeStep> steps = ChangeReader(text, unknowns, is_complex).read();
  stream.next_member();  // Verifies the checksum.
  return steps;
}

}  // namespace gabp::io
