// The public writers. Threads format blocks of lines, which are written in order.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gabp/io.hpp"
#include "io/output_file.hpp"
#include "sparse/csr.hpp"
#include "sparse/parallel.hpp"

namespace gabp {
namespace {

/// Lines of text under construction. Aligned so that threads share no cache line.
class alignas(128) Lines {
 public:
  void add(double value) { finish(start(), value); }
  void add_complex(double real, double imaginary) {
    finish(fmt::format_to(start(), FMT_COMPILE("{} "), real), imaginary);
  }
  void add(Index row, Index column, double value) {
    finish(fmt::format_to(start(), FMT_COMPILE("{} {} "), row + 1, column + 1), value);
  }
  std::string_view take() { return {text_.data(), std::exchange(used_, 0)}; }

 private:
  char* start() {
    constexpr std::size_t longest_line = 64;
    if (text_.size() < used_ + longest_line) text_.resize(2 * (used_ + longest_line));
    return text_.data() + used_;
  }
  void finish(char* end, double value) {
    end = fmt::format_to(end, FMT_COMPILE("{}"), value);
    *end++ = '\n';
    used_ = end - text_.data();
  }

  std::vector<char> text_;
  std::size_t used_ = 0;
};

std::string header(std::string_view kind, std::string_view comment, std::string_view sizes) {
  std::string text = fmt::format("%%MatrixMarket matrix {}\n", kind);
  while (!comment.empty()) {
    const std::string_view line = comment.substr(0, comment.find_first_of("\r\n"));
    text += fmt::format("% {}\n", line);
    comment.remove_prefix(std::min(line.size() + 1, comment.size()));
  }
  return fmt::format("{}{}\n", text, sizes);
}

/// Writes `head`, then what format(item, lines) adds for each of `items`, about `lines` lines in all.
template <class Format>
void write_file(const std::filesystem::path& path, std::string_view head, std::int64_t items,
                std::int64_t lines, const WriteOptions& options, const Format& format) {
  constexpr std::int64_t lines_per_block = 16'384;
  const std::int64_t items_per_block = 1 + items / (1 + lines / lines_per_block);
  std::vector<Lines> blocks(threads_for(lines, options.threads));
  io::OutputFile file(path);
  file.write(head);
  for (std::int64_t first = 0; first < items; first += items_per_block * std::ssize(blocks)) {
    for_each_part(static_cast<int>(blocks.size()), [&](int part) {
      const std::int64_t begin = first + part * items_per_block;
      const std::int64_t end = std::min(begin + items_per_block, items);
      for (std::int64_t item = begin; item < end; ++item) format(item, blocks[part]);
    });
    for (Lines& block : blocks) file.write(block.take());
    if (options.cancelled && options.cancelled()) throw InputError(path.string() + ": writing was cancelled");
  }
  file.commit();
}

}  // namespace

void write_matrix(const std::filesystem::path& path, const Matrix& a, const WriteOptions& options) {
  const Csr rows = csr_of(a);
  const std::span<const Entry> known = a.known_value_entries();
  const bool is_general = !known.empty();
  const std::int64_t entries =
      a.nonzeros() - std::ranges::count(a.diagonal(), 0.0) - (is_general ? 0 : rows.entries() / 2);
  const std::string head = header(is_general ? "coordinate real general" : "coordinate real symmetric",
                                  options.comment, fmt::format("{0} {0} {1}", rows.size, entries));
  write_file(path, head, rows.size, entries, options, [&](std::int64_t row, Lines& lines) {
    const auto i = static_cast<Index>(row);
    Index k = rows.start[i];
    for (; k < rows.start[i + 1] && rows.column[k] < i; ++k) lines.add(i, rows.column[k], rows.value[k]);
    if (rows.diagonal[i] != 0) lines.add(i, i, rows.diagonal[i]);
    if (!is_general) return;
    for (; k < rows.start[i + 1]; ++k) lines.add(i, rows.column[k], rows.value[k]);
    const auto is_earlier = [i](const Entry& entry) { return entry.row < i; };
    auto entry = std::partition_point(known.begin(), known.end(), is_earlier);
    for (; entry != known.end() && entry->row == i; ++entry) lines.add(i, entry->column, entry->value);
  });
}

void write_columns(const std::filesystem::path& path, const Columns& x, const WriteOptions& options) {
  const std::int64_t values = std::ssize(x.values);
  if (x.rows < 0 || x.count < 0 || values != std::int64_t{x.rows} * x.count ||
      (x.is_complex && x.rows % 2 != 0)) {
    throw InputError(fmt::format("{}: {} values do not fill {} by {}; correct the shape", path.string(),
                                 values, x.rows, x.count));
  }
  const int parts = x.is_complex ? 2 : 1;
  const std::string head = header(x.is_complex ? "array complex general" : "array real general",
                                  options.comment, fmt::format("{} {}", x.rows / parts, x.count));
  write_file(path, head, values / parts, values / parts, options, [&](std::int64_t k, Lines& lines) {
    x.is_complex ? lines.add_complex(x.values[2 * k], x.values[2 * k + 1]) : lines.add(x.values[k]);
  });
}

}  // namespace gabp
