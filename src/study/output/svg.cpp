#include "study/output/svg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "study/record.hpp"

namespace gabp::study {
namespace {

// Okabe and Ito's colours, less the yellow. The three lengths share no factor, so no style soon repeats.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00", "#56b4e9"};
constexpr std::array dashes{"none", "7 3", "2 2.5", "none", "9 3 2 3"};
constexpr std::array markers{"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
                             "m-3-3h6v6h-6z",
                             "m0-4.5l4 7.5h-8z",
                             "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z",
                             "m0 4.5l4-7.5h-8z",
                             "m-3.5-3.5l7 7m0-7l-7 7",
                             "m-4.5 0h9m-4.5-4.5v9",
                             "m4.5 0l-7.5 4v-8z"};

constexpr double left = 62;
constexpr double right = 412;
constexpr double top = 34;
constexpr double bottom = 284;

bool shows(const Axis& axis, double value) { return std::isfinite(value) && (!axis.is_log || value > 0); }

/// Maps values to pixels, between round ends. A linear scale starts at zero.
class Scale {
 public:
  Scale(const Chart& chart, double Point::*coordinate, double from, double to)
      : is_log_((coordinate == &Point::x ? chart.x : chart.y).is_log), from_(from), to_(to) {
    double least = INFINITY;
    double most = -least;
    for (const Series& series : chart.series) {
      for (const Point& point : series.points) {
        if (!shows(chart.x, point.x) || !shows(chart.y, point.y)) continue;
        least = std::min(least, warped(point.*coordinate));
        most = std::max(most, warped(point.*coordinate));
      }
    }
    if (most < least) least = most = 0;
    if (is_log_) {
      constexpr double slack = 1e-9;
      low_ = std::floor(least + slack);
      high_ = std::max(std::ceil(most - slack), low_ + 1);
      step_ = std::ceil((high_ - low_) / 7);
    } else {
      most = std::max(most, 1.0);
      const double unit = std::pow(10, std::floor(std::log10(most / 5)));
      step_ = unit * (most <= 6 * unit ? 1 : most <= 12 * unit ? 2 : most <= 30 * unit ? 5 : 10);
      high_ = step_ * std::ceil(most / step_ - 1e-9);
    }
  }

  [[nodiscard]] double pixel(double value) const { return place(warped(value)); }

  /// Each tick's pixel and label.
  [[nodiscard]] std::vector<std::pair<double, std::string>> ticks() const {
    std::vector<std::pair<double, std::string>> all;
    for (auto k = static_cast<int>(std::ceil(low_ / step_)); k <= high_ / step_ + 1e-9; ++k) {
      const double at = k * step_;
      all.emplace_back(place(at), is_log_ ? power_of_ten(static_cast<int>(at)) : fmt::format("{:g}", at));
    }
    return all;
  }

 private:
  static std::string power_of_ten(int exponent) {
    if (exponent == 0 || exponent == 1) return exponent == 0 ? "1" : "10";
    return fmt::format("10<tspan dy='-5' font-size='9'>{}{}</tspan>", exponent < 0 ? "−" : "",
                       std::abs(exponent));
  }
  [[nodiscard]] double warped(double value) const { return is_log_ ? std::log10(value) : value; }
  [[nodiscard]] double place(double at) const { return from_ + (to_ - from_) * (at - low_) / (high_ - low_); }

  bool is_log_;
  double from_;
  double to_;
  double low_ = 0;
  double high_ = 1;
  double step_ = 1;
};

std::string text_at(double x, double y, const char* anchor, std::string_view markup) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>", x, y, anchor, markup);
}

/// The start of a figure, with its title and the labels of its axes.
std::string opening(std::string_view title, double width, double height, double plot_right,
                    std::string_view x_label, std::string_view y_label) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {0} {1}' width='{0}' height='{1}' role='img' "
      "font-family='Helvetica, Arial, sans-serif' font-size='12'><title>{2}</title>"
      "<rect width='{0}' height='{1}' fill='white'/><text x='{3}' y='20' font-size='13' "
      "font-weight='bold'>{2}</text>"
      "{4}<g transform='rotate(-90)'>{5}</g>\n",
      width, height, escaped(title), left,
      text_at((left + plot_right) / 2, bottom + 38, "middle", escaped(x_label)),
      text_at(-(top + bottom) / 2, 16, "middle", escaped(y_label)));
}

std::string frame(double width) {
  return fmt::format("<rect x='{}' y='{}' width='{}' height='{}' fill='none' stroke='#555'/>\n", left, top,
                     width, bottom - top);
}

std::string grid(const Scale& x, const Scale& y) {
  std::string lines;
  std::string labels;
  for (const auto& [at, label] : x.ticks()) {
    lines += fmt::format("M{:.1f} {}V{}", at, top, bottom);
    labels += text_at(at, bottom + 19, "middle", label);
  }
  for (const auto& [at, label] : y.ticks()) {
    lines += fmt::format("M{} {:.1f}H{}", left, at, right);
    labels += text_at(left - 7, at + 4, "end", label);
  }
  return fmt::format("<path d='{}' stroke='#e4e4e4'/>{}{}", lines, labels, frame(right - left));
}

std::string curve(const std::vector<Point>& pixels, const std::vector<Point>& marked, std::size_t style) {
  std::string line;
  std::string marks;
  for (const Point& p : pixels) line += fmt::format("{:.1f},{:.1f} ", p.x, p.y);
  for (const Point& p : marked)
    marks += fmt::format("M{:.1f} {:.1f}{}", p.x, p.y, markers[style % markers.size()]);
  return fmt::format(
      "<g stroke='{}' stroke-width='1.6'><polyline points='{}' fill='none' stroke-dasharray='{}'/>"
      "<path d='{}' fill='white' stroke-width='1.3'/></g>\n",
      colours[style % colours.size()], line, dashes[style % dashes.size()], marks);
}

/// Markers are staggered between series, so that curves that coincide can all be seen.
std::string curve_of(const Chart& chart, const Series& series, const Scale& x, const Scale& y) {
  constexpr double marker_gap = 84;
  std::vector<Point> pixels;
  std::vector<Point> marked;
  double next_mark = 12 * static_cast<double>(1 + series.style % 7);
  for (const Point& point : series.points) {
    if (!shows(chart.x, point.x) || !shows(chart.y, point.y)) continue;
    const Point to{x.pixel(point.x), y.pixel(point.y)};
    if (!pixels.empty()) {
      const Point from = pixels.back();
      const double length = std::hypot(to.x - from.x, to.y - from.y);
      if (length < 0.5) continue;
      while (next_mark < length) {
        marked.push_back(
            {std::lerp(from.x, to.x, next_mark / length), std::lerp(from.y, to.y, next_mark / length)});
        next_mark += marker_gap;
      }
      next_mark -= length;
    }
    pixels.push_back(to);
  }
  if (!pixels.empty()) marked.push_back(pixels.back());
  return curve(pixels, marked, series.style);
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    const bool is_markup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    safe += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return safe;
}

std::string svg_of(const Chart& chart) {
  const Scale x(chart, &Point::x, left, right);
  const Scale y(chart, &Point::y, bottom, top);
  std::string body = grid(x, y);
  double row = top + 8;
  std::size_t longest = 12;
  for (const Series& series : chart.series) {
    body += curve_of(chart, series, x, y);
    body += curve({{right + 14, row}, {right + 50, row}}, {{right + 32, row}}, series.style);
    body += text_at(right + 56, row + 4, "start", escaped(series.label));
    longest = std::max(longest, series.label.size());
    row += 19;
  }
  const double width = std::max(right + 62 + 7 * static_cast<double>(longest),
                                left + 7.5 * static_cast<double>(chart.title.size()));
  return opening(chart.title, width, std::max(bottom + 48, row), right, chart.x.label, chart.y.label) + body +
         "</svg>\n";
}

std::string sparsity_svg(std::string_view title, const std::vector<std::string>& picture, long size) {
  constexpr double side = bottom - top;
  std::string svg = opening(title, left + side + 24, bottom + 48, left + side, "Column", "Row");
  svg += fmt::format("<g transform='translate({} {}) scale({})' shape-rendering='crispEdges'>", left, top,
                     side / static_cast<double>(std::max<std::size_t>(picture.size(), 1)));
  for (const auto& [level, colour] : {std::pair{'1', "#a9c9e0"}, {'2', "#4f8fbd"}, {'3', "#08385c"}}) {
    std::string cells;
    for (std::size_t i = 0; i < picture.size(); ++i) {
      const std::string& row = picture[i];
      for (std::size_t j = row.find(level); j != std::string::npos;) {
        const std::size_t end = std::min(row.find_first_not_of(level, j), row.size());
        cells += fmt::format("M{} {}h{}v1H{}z", j, i, end - j, j);
        j = row.find(level, end);
      }
    }
    svg += fmt::format("<path d='{}' fill='{}'/>", cells, colour);
  }
  const std::string last = std::to_string(size);
  return svg + "</g>" + frame(side) + text_at(left, bottom + 19, "start", "1") +
         text_at(left + side, bottom + 19, "end", last) + text_at(left - 7, top + 10, "end", "1") +
         text_at(left - 7, bottom, "end", last) + "</svg>\n";
}

}  // namespace gabp::study
