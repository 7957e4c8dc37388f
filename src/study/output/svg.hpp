// Line charts as SVG that stands alone, with no script or style sheet.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gabp::study {

struct Point {
  double x;
  double y;
};

/// `style` picks the colour, the dashes and the marker together, so that any one of them tells series apart.
struct Series {
  std::string label;
  std::size_t style = 0;
  std::vector<Point> points;  ///< Those that an axis cannot show are left out.
};

struct Axis {
  std::string label;
  bool is_log = true;
};

struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
};

[[nodiscard]] std::string svg_of(const Chart& chart);

/// MatrixRecord::picture, with its rows and columns labelled from 1 to `size`.
[[nodiscard]] std::string sparsity_svg(std::string_view title, const std::vector<std::string>& picture,
                                       long size);

/// `text` as text in HTML or SVG, also within an attribute.
[[nodiscard]] std::string escaped(std::string_view text);

}  // namespace gabp::study
