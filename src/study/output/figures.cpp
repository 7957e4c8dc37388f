#include "study/output/figures.hpp"

#include <algorithm>
#include <cmath>

namespace gabp::study {
namespace {

constexpr const char* residual_label = "Relative residual ‖b − Ax‖ / ‖b‖";

/// An exact answer is drawn at the level of rounding.
double visible(double value) { return std::max(value, 1e-16); }

/// A curve that diverges ends at the ceiling, where it leaves room for the others.
Chart residual_chart(const MatrixRecord& matrix, const std::string& x_label,
                     const std::function<double(const Sample&)>& x_of) {
  constexpr double ceiling = 1e4;
  Chart chart{matrix.name, {x_label}, {residual_label}};
  for (const Run& run : matrix.runs) {
    Series series{run.method, chart.series.size()};
    for (const Sample& sample : run.history) {
      series.points.push_back({x_of(sample), std::min(visible(sample.residual), ceiling)});
      if (sample.residual >= ceiling) break;
    }
    chart.series.push_back(std::move(series));
  }
  return chart;
}

}  // namespace

Chart residual_by_iteration(const MatrixRecord& matrix) {
  Chart chart =
      residual_chart(matrix, "Iterations", [](const Sample& s) { return static_cast<double>(s.iteration); });
  // A linear axis shows a steady rate as a straight line, but hides a short run beside a long one.
  chart.x.is_log = std::ranges::any_of(chart.series, [](const Series& series) {
    return !series.points.empty() && series.points.back().x > 500;
  });
  return chart;
}

Chart residual_by_time(const MatrixRecord& matrix) {
  return residual_chart(matrix, "Seconds, with set-up", [](const Sample& s) { return s.seconds; });
}

Chart work_precision(const MatrixRecord& matrix) {
  const bool has_errors = matrix.reference != "none";
  Chart chart{matrix.name,
              {"Work in matrix passes, without set-up"},
              {has_errors ? "Forward error at tolerances 0.1, 0.01, …" : residual_label}};
  for (const Run& run : matrix.runs) {
    Series series{run.method, chart.series.size()};
    const double passes_each = run.passes.value_or(0) / std::max(run.iterations.value_or(1), 1.0);
    double tolerance = 0.1;
    for (const Sample& sample : run.history) {
      if (sample.residual > tolerance) continue;
      series.points.push_back({static_cast<double>(sample.iteration) * passes_each,
                               visible(sample.error.value_or(sample.residual))});
      while (visible(sample.residual) <= tolerance) tolerance /= 10;
    }
    chart.series.push_back(std::move(series));
  }
  std::erase_if(chart.series, [](const Series& series) { return series.points.empty(); });
  return chart;
}

Chart performance_profile(const Record& record, const std::string& cost_name,
                          const std::function<double(const Run&)>& cost) {
  const std::vector<std::string>& methods = record.settings.methods;
  std::vector<std::vector<double>> ratios(methods.size());
  double studied = 0;
  double worst = 1;
  for (const MatrixRecord& matrix : record.matrices) {
    if (matrix.runs.empty()) continue;
    ++studied;
    double best = INFINITY;
    for (const Run& run : matrix.runs) {
      if (run.is_solved()) best = std::min(best, cost(run));
    }
    for (std::size_t k = 0; k < methods.size(); ++k) {
      if (!matrix.runs[k].is_solved()) continue;
      ratios[k].push_back(best > 0 ? cost(matrix.runs[k]) / best : 1);
      worst = std::max(worst, ratios[k].back());
    }
  }
  Chart chart{"Performance profile: " + cost_name,
              {"τ, the ratio to the best method"},
              {"Share of matrices solved within τ", false}};
  const double end = std::pow(10, std::ceil(std::log10(1.1 * worst)));
  for (std::size_t k = 0; k < methods.size(); ++k) {
    std::ranges::sort(ratios[k]);
    Series series{methods[k], k};
    double share = 0;
    if (ratios[k].empty() || ratios[k].front() > 1) series.points.push_back({1, 0});
    for (std::size_t solved = 1; solved <= ratios[k].size(); ++solved) {
      const double ratio = ratios[k][solved - 1];
      if (ratio > 1) series.points.push_back({ratio, share});
      share = static_cast<double>(solved) / studied;
      if (solved == ratios[k].size() || ratios[k][solved] > ratio) series.points.push_back({ratio, share});
    }
    series.points.push_back({end, share});
    chart.series.push_back(std::move(series));
  }
  return chart;
}

}  // namespace gabp::study
