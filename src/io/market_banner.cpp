#include "io/market_banner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "io/numbers.hpp"
#include "sparse/assembly.hpp"

namespace gabp::io {
namespace {

constexpr std::string_view example = "%%MatrixMarket matrix coordinate real symmetric";

/// The words after "%%MatrixMarket", in lower case, if `line` is a banner and not a comment that mentions it.
std::optional<std::string> banner_words(std::string_view line) {
  constexpr std::size_t longest_banner = 1024;
  const std::string lower = lower_case(trim(line).substr(0, longest_banner));
  std::string_view rest = lower;
  rest.remove_prefix(std::min(rest.find_first_not_of("% \t"), rest.size()));
  for (const std::string_view part : {"matrix", "market"}) {
    if (!rest.starts_with(part)) return std::nullopt;
    rest = trim(rest.substr(part.size()));
  }
  const bool has_object = rest.starts_with("matrix") || rest.starts_with("vector");
  if (!has_object && !lower.starts_with("%%matrixmarket")) return std::nullopt;
  return std::string(content_of(rest));
}

Banner parse_banner(const Text& text, std::string_view words) {
  const auto choose = [&](std::string_view what, std::initializer_list<std::string_view> choices) {
    const std::string_view word = take_word(words);
    if (word == "skew-symmetric") {
      text.refuse("the banner says skew-symmetric, so the matrix is not symmetric; use a general solver");
    }
    if (std::find(choices.begin(), choices.end(), word) == choices.end()) {
      text.refuse(fmt::format("the banner's {} is {}; write one of {}, as in '{}'", what,
                              word.empty() ? "missing" : quote(word), fmt::join(choices, ", "), example));
    }
    return word;
  };
  Banner banner{.line = text.line()};
  banner.is_vector = choose("object", {"matrix", "vector"}) == "vector";
  banner.is_array = choose("format", {"coordinate", "array"}) == "array";
  const std::string_view field =
      choose("field", {"real", "double", "float", "integer", "unsigned-integer", "complex", "pattern"});
  banner.is_pattern = field == "pattern";
  banner.is_complex = field == "complex";
  if (!banner.is_vector || !trim(words).empty()) {
    const std::string_view symmetry = choose("symmetry", {"general", "symmetric", "hermitian"});
    banner.is_symmetric = symmetry != "general";
    banner.is_hermitian = symmetry == "hermitian";
  }
  if (!trim(words).empty()) {
    text.refuse(fmt::format("the banner goes on with {}; end it as in '{}'", quote(trim(words)), example));
  }
  if (banner.is_array && banner.is_pattern) {
    text.refuse("the banner says array and pattern, which exclude each other; write coordinate or real");
  }
  return banner;
}

std::string_view next_content(Text& text) {
  while (const std::optional<std::string_view> line = text.next_line()) {
    if (const std::string_view content = content_of(*line); !content.empty()) return content;
  }
  return {};
}

/// Whether a line starts with a type such as RSA, as the third line of a Harwell-Boeing file does.
bool starts_with_harwell_boeing_type(std::string_view line) {
  const std::string type = lower_case(take_word(line));
  const auto is_one_of = [](char c, std::string_view set) { return set.find(c) != std::string_view::npos; };
  return type.size() == 3 && is_one_of(type[0], "rcpiq") && is_one_of(type[1], "suhzr") &&
         is_one_of(type[2], "ae");
}

std::vector<std::int64_t> read_sizes(Text& text, const Banner& banner) {
  const std::string_view line = next_content(text);
  if (line.empty()) text.refuse("the file ends before its size line, so it is truncated; write it again");
  std::vector<std::string_view> names{"rows"};
  if (!banner.is_vector) names.emplace_back("columns");
  if (!banner.is_array) names.emplace_back("entries");
  const auto refuse = [&] {
    text.refuse(fmt::format("the size line is {}; with this banner it must be the whole numbers '{}'",
                            quote(line), fmt::join(names, " ")));
  };
  std::vector<std::int64_t> sizes;
  std::string_view rest = line;
  for (const std::string_view name : names) {
    const std::string_view word = take_word(rest);
    sizes.push_back(parse_whole_number(word).value_or(-1));
    if (sizes.back() < 0) refuse();
    if (sizes.back() > max_index) {
      text.refuse(
          fmt::format("the size line declares {} {}, which is too large: the limit is 2^31 - 1; correct "
                      "it or solve a smaller system",
                      quote(word), name));
    }
  }
  if (!trim(rest).empty()) refuse();
  return sizes;
}

}  // namespace

std::optional<Banner> find_banner(Text& text) {
  while (const std::optional<std::string_view> line = text.next_line()) {
    if (const std::optional<std::string> words = banner_words(*line)) return parse_banner(text, *words);
    if (!content_of(*line).empty()) {
      text.put_back(*line);
      break;
    }
  }
  return std::nullopt;
}

void refuse_missing_banner(Text& text) {
  const std::string first = quote(next_content(text));
  const std::int64_t line = text.line();
  if (first == quote("")) text.refuse("the file holds no banner and no data; write it again");
  next_content(text);
  if (starts_with_harwell_boeing_type(next_content(text))) {
    refuse_at(text.stream().name(), line,
              "this is a Harwell-Boeing or Rutherford-Boeing file, not a Matrix Market file; download that "
              "form, or convert it with scipy.io.hb_read and mmwrite");
  }
  refuse_at(text.stream().name(), line,
            fmt::format("found {} before any banner, so this is not a Matrix Market file; start it with '{}' "
                        "(or 'general' if both triangles are stored) and a line 'rows columns entries'",
                        first, example));
}

Header read_size_line(Text& text, const Banner& banner) {
  const std::vector<std::int64_t> sizes = read_sizes(text, banner);
  const std::int64_t rows = sizes[0];
  const std::int64_t columns = banner.is_vector ? 1 : sizes[1];
  if (banner.is_symmetric && rows != columns) {
    text.refuse(
        fmt::format("the banner says symmetric, but {} by {} is not square; correct the size line, or "
                    "write general",
                    rows, columns));
  }
  std::int64_t entries = sizes.back();
  if (banner.is_array) entries = banner.is_symmetric ? rows * (rows + 1) / 2 : rows * columns;
  if (entries > max_index) {
    text.refuse(
        fmt::format("the size line declares an array of {} entries, which is too large: the limit is "
                    "2^31 - 1; correct it or use the coordinate form",
                    entries));
  }
  return {banner, static_cast<Index>(rows), static_cast<Index>(columns), entries, text.line()};
}

}  // namespace gabp::io
