#include "cli/marginals_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

namespace gabp::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string describe_method(const Marginals& found) {
  if (found.exact) return fmt::format("{}, exact", name(found.method));
  if (found.method == MarginalMethod::gabp) return "gabp, APPROXIMATE: cycles bias it by an unknown amount";
  return fmt::format("{}, approximate, from {} samples", name(found.method), found.samples);
}

std::string describe_variances(const Marginals& found) {
  if (found.variances.empty()) return "none";
  const auto [least, most] = std::ranges::minmax(found.variances);
  const double sum = std::accumulate(found.variances.begin(), found.variances.end(), 0.0);
  std::string text = fmt::format("{:.4g} to {:.4g}, mean {:.4g}", least, most,
                                 sum / static_cast<double>(found.variances.size()));
  if (std::isfinite(found.variance_error))
    text += fmt::format("; mean relative error within {:.1e}", found.variance_error);
  return text;
}

std::string describe_log_determinant(const Marginals& found) {
  const std::string value = fmt::format("{:.12g}", found.log_determinant);
  if (!std::isfinite(found.log_determinant_error)) return value + " (Bethe)";
  return fmt::format("{} +- {:.2g}", value, found.log_determinant_error);
}

}  // namespace

std::string as_text(const MarginalsReport& report) {
  const Marginals& found = report.found;
  std::string text;
  const auto line = [&text](std::string_view label, std::string_view value) {
    if (!value.empty()) text += fmt::format("{:11}{}\n", label, value);
  };
  line("matrix", report.model);
  line("b", report.b);
  if (found.success) {
    if (found.constrained_components > 0)
      line("condition",
           fmt::format("x sums to zero on each of {} floating components", found.constrained_components));
    line("method", describe_method(found));
    line("variances", describe_variances(found));
    line("log det", describe_log_determinant(found));
    if (!report.b.empty()) line("means", fmt::format("residual {:.1e}", found.residual));
  } else {
    line("result", fmt::format("NO MARGINALS: {}", name(found.status)));
  }
  line("seconds", fmt::format("read {:.3f}, set-up {:.3f}, solve {:.3f}", report.read_seconds,
                              found.setup_seconds, found.solve_seconds));
  if (!report.variances_file.empty()) line("output", "variances in " + report.variances_file);
  if (!report.means_file.empty()) line("output", "means in " + report.means_file);
  return text;
}

std::string as_json(const MarginalsReport& report) {
  const Marginals& found = report.found;
  const auto number = [&](double value) {
    return found.success && std::isfinite(value) ? Json(value) : Json();
  };
  const auto words = [](const std::string& value) { return value.empty() ? Json() : Json(value); };
  const Json json{
      {"status", name(found.status)},
      {"success", found.success},
      {"cause", words(found.cause)},
      {"method", found.method == MarginalMethod::automatic ? Json() : Json(name(found.method))},
      {"exact", found.exact},
      {"variance_error", number(found.variance_error)},
      {"log_determinant", number(found.log_determinant)},
      {"log_determinant_error", number(found.log_determinant_error)},
      {"residual", report.b.empty() ? Json() : number(found.residual)},
      {"seconds",
       {{"read", report.read_seconds}, {"setup", found.setup_seconds}, {"solve", found.solve_seconds}}},
      {"samples", found.samples},
      {"constrained_components", found.constrained_components},
      {"unknowns", report.unknowns},
      {"output", words(report.variances_file)},
      {"means", words(report.means_file)}};
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace gabp::cli
