// gabp check
#include "gabp/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>

#include "cli/advice.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "io/input_stream.hpp"
#include "sparse/stopwatch.hpp"

namespace gabp::cli {
namespace {

using Json = nlohmann::ordered_json;

/// By their keys in the JSON.
std::array<std::pair<const char*, const Forecast*>, 6> forecasts(const Check& check) {
  return {{{"sync", &check.sync},
           {"damped", &check.damped},
           {"async", &check.async},
           {"serial", &check.serial},
           {"jacobi", &check.jacobi},
           {"gauss_seidel", &check.gauss_seidel}}};
}

/// Quoted for a shell if need be.
std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || std::strchr("+,-./:=@_", c); };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string command_for(const InputArguments& input, Method method, const Check& check) {
  std::string command = "gabp solve " + shell_word(input.matrix);
  if (input.laplacian) command += fmt::format(" --laplacian {}", *input.laplacian);
  return method == Method::automatic ? command : command + " " + options_for(method, check);
}

/// A radius near 1 is told by its distance from 1.
std::string show_radius(double radius) {
  const double gap = radius - 1;
  if (gap == 0 || std::abs(gap) > 1e-4) return fmt::format("{:.6g}", radius);
  return fmt::format("1 {} {:.2e}", gap < 0 ? '-' : '+', std::abs(gap));
}

std::string describe_walks(const Check& check) {
  if (!check.walk_radius) return "undefined, as the diagonal has a zero";
  const auto [lower, upper] = *check.walk_radius;
  const std::string radius = show_radius(lower) == show_radius(upper)
                                 ? show_radius(lower)
                                 : fmt::format("from {} to {}", show_radius(lower), show_radius(upper));
  const char* verdict = lower >= 1 ? "not walk-summable" : "too near 1 to tell";
  return fmt::format("radius {}: {}", radius, check.walk_summable ? "walk-summable" : verdict);
}

std::string describe_forecast(const Forecast& forecast) {
  constexpr std::array marks{"", "~", "<~"};
  const char* mark = marks.at(static_cast<std::size_t>(forecast.accuracy));
  return fmt::format("{:14}{:11}{:16}{:12}{}\n", name(forecast.method), name(forecast.verdict),
                     forecast.radius ? mark + show_radius(*forecast.radius) : "-",
                     forecast.sweeps ? fmt::format("{}{}", mark, *forecast.sweeps) : "-", forecast.reason);
}

std::string as_text(const InputArguments& input, const Check& check) {
  constexpr std::array precisions{"settle", "settle, but not all with one sign", "reach zero",
                                  "change sign and do not settle", "had not settled when the check ended"};
  const Structure& s = check.structure;
  std::string text;
  const auto line = [&text](std::string_view label, std::string_view value) {
    text += fmt::format("{:12}{}\n", label, value);
  };
  line("matrix",
       fmt::format("{}: {} x {}, {} nonzeros, symmetric{}", io::display_name(input.matrix), s.size, s.size,
                   s.nonzeros, s.symmetric ? "" : " once its known values are moved into b"));
  line("graph", fmt::format("{} component{}, {}", s.components, s.components == 1 ? "" : "s",
                            s.forest ? "a forest" : "with cycles"));
  line("diagonal", fmt::format("{} positive, {} negative, {} zero", s.positive_diagonals,
                               s.negative_diagonals, s.zero_diagonals));
  if (s.size > 0) {
    line("dominance", fmt::format("{}; the worst row is {}, with a margin of {:.3g}", name(s.dominance),
                                  s.worst_row + 1, s.worst_margin));
  }
  line("walks", describe_walks(check));
  line("precisions", precisions.at(static_cast<std::size_t>(check.precisions)));
  if (check.damping) {
    line("damping",
         fmt::format("admissible from {:.4g}, best {:.4g}", check.damping->least, check.damping->best));
  }
  text += fmt::format("\n{:14}{:11}{:16}{:12}{}\n", "method", "verdict", "radius", "sweeps", "because");
  for (const auto& [key, forecast] : forecasts(check)) text += describe_forecast(*forecast);
  text += "\n";
  if (check.remedy != Method::automatic) line("next", command_for(input, check.remedy, check));
  line(check.remedy != Method::automatic ? "or, faster" : "next",
       command_for(input, Method::automatic, check));
  return text;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

std::string as_json(const InputArguments& input, const Check& check, double seconds) {
  const Structure& s = check.structure;
  const auto& walks = check.walk_radius;
  Json json{
      {"unknowns", s.size},
      {"nonzeros", s.nonzeros},
      {"symmetric", s.symmetric},
      {"components", s.components},
      {"forest", s.forest},
      {"diagonal",
       {{"positive", s.positive_diagonals}, {"negative", s.negative_diagonals}, {"zero", s.zero_diagonals}}},
      {"diagonally_dominant", s.dominance >= Dominance::irreducible},
      {"dominance", name(s.dominance)},
      {"worst_row", s.size > 0 ? Json(s.worst_row + 1) : Json()},
      {"worst_margin", s.size > 0 ? Json(s.worst_margin) : Json()},
      {"definite", or_null(check.definite)},
      {"walk_summable", check.walk_summable},
      {"walk_summability_radius", walks ? Json(walks->lower) : Json()},
      {"walk_summability_bounds", walks ? Json{walks->lower, walks->upper} : Json()},
      {"precisions", name(check.precisions)},
      {"message_radius", check.sync.accuracy == Accuracy::bound ? Json() : or_null(check.sync.radius)},
      {"damping",
       check.damping ? Json{{"least", check.damping->least}, {"best", check.damping->best}} : Json()}};
  for (const Forecast* schedule : {&check.sync, &check.damped, &check.async}) {
    json["verdicts"][std::string(name(schedule->method).substr(std::strlen("gabp-")))] =
        name(schedule->verdict);
  }
  for (const auto& [key, forecast] : forecasts(check)) {
    const Method next = forecast->verdict == Verdict::converges ? forecast->method : check.remedy;
    json["forecasts"][key] = {{"verdict", name(forecast->verdict)},
                              {"reason", forecast->reason},
                              {"radius", or_null(forecast->radius)},
                              {"accuracy", forecast->radius ? Json(name(forecast->accuracy)) : Json()},
                              {"sweeps", or_null(forecast->sweeps)},
                              {"next", command_for(input, next, check)}};
  }
  json["next"] = command_for(input, check.remedy, check);
  json["seconds"] = {{"check", seconds}};
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

ExitStatus run(const CheckArguments& arguments) {
  CheckOptions options{.threads = arguments.threads};
  options.tolerance = arguments.tolerance.value_or(options.tolerance);
  const InputArguments& input = arguments.input;
  const Matrix a = read_matrix(
      input.matrix, {.laplacian = input.laplacian, .threads = arguments.threads, .allow_complex = true});
  if (a.is_complex())
    note("the matrix is complex; this describes its real form, of twice the size, which is what is solved");
  const Stopwatch clock;
  const Check result = check(a, options);
  const double seconds = clock.seconds();
  std::fputs((arguments.json ? as_json(input, result, seconds) : as_text(input, result)).c_str(), stdout);
  return exit_done;
}

}  // namespace gabp::cli
