#include "cli/solve_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/least_squares.hpp"
#include "io/input_stream.hpp"

namespace gabp::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string counted(std::int64_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string describe_outcome(const SolveReport& report, const Result& result) {
  const bool is_single = report.columns.size() == 1;
  const auto failures = std::ranges::count(report.columns, false, &Result::success);
  std::string verdict = result.success ? "solved" : "NOT SOLVED";
  if (!is_single && failures > 0) verdict += fmt::format(" for {}", counted(failures, "column"));
  const std::string iterations = (is_single ? "" : "at most ") + counted(result.iterations, "iteration");
  if (result.status == Status::converged) return fmt::format("{}: converged in {}", verdict, iterations);
  return fmt::format("{}: {} after {}\n{:10}{}", verdict, name(result.status), iterations, "",
                     describe(result.status));
}

std::string describe_error(double error, bool is_solved) {
  constexpr double large_error = 1e-2;
  const bool needs_reason = is_solved && error > large_error;
  return fmt::format(
      "{:.1e} from that random x{}", error,
      needs_reason ? " (A is singular, or too ill-conditioned for this residual to fix x)" : "");
}

std::string describe_baseline(const Baseline& baseline) {
  if (!baseline.distance) return fmt::format("{} did not converge: {}", baseline.method, baseline.outcome);
  return fmt::format("{} differs from x by {:.1e}, after {}", baseline.method, *baseline.distance,
                     counted(baseline.iterations, "iteration"));
}

Json outcome_as_json(const Result& result) {
  return {{"status", name(result.status)}, {"success", result.success},
          {"method", name(result.method)}, {"iterations", result.iterations},
          {"residual", result.residual},   {"scaled_residual", result.scaled_residual}};
}

std::string describe_steps(const SolveReport& report) {
  if (report.steps.empty()) return {};
  const auto local =
      std::ranges::count_if(report.steps, [](const StepReport& step) { return step.update.local; });
  const std::int64_t failed = report.failed_steps();
  return fmt::format("{}, {} of them local; {}. The last:", counted(std::ssize(report.steps) - 1, "step"),
                     local, failed == 0 ? "all solved" : fmt::format("{} NOT SOLVED", failed));
}

std::string steps_as_text(const std::vector<StepReport>& steps, bool is_complex) {
  if (steps.empty()) return {};
  std::string text = fmt::format("{:>6} {:>6}  {:16}{:16}{:>9}{:>10}{:>10}\n", "step", "line", "result",
                                 "method", "touched", "residual", "seconds");
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const Update& update = steps[k].update;
    text += fmt::format("{:6} {:6}  {:16}{:16}{:9}{:10.1e}{:10.6f}", k, steps[k].line, name(update.status),
                        name(update.method), update.touched, update.residual,
                        update.setup_seconds + update.solve_seconds);
    if (!update.success) text += "  NOT SOLVED";
    for (const auto& [i, value] : steps[k].shown) {
      text += fmt::format("  x{} = {:.9g}{}", i, value.real(),
                          is_complex ? fmt::format("{:+.9g}i", value.imag()) : "");
    }
    text += '\n';
  }
  return text + '\n';
}

Json step_as_json(const StepReport& step, bool is_complex) {
  Json json = outcome_as_json(step.update);
  json["line"] = step.line;
  json["local"] = step.update.local;
  json["touched"] = step.update.touched;
  json["seconds"] = step.update.setup_seconds + step.update.solve_seconds;
  for (const auto& [i, value] : step.shown)
    json["x"][std::to_string(i)] = is_complex ? Json{value.real(), value.imag()} : Json(value.real());
  return json;
}

}  // namespace

std::int64_t SolveReport::failed_steps() const {
  return std::ranges::count_if(steps, [](const StepReport& step) { return !step.update.success; });
}

std::string describe_matrix(const InputArguments& input, const Problem& problem) {
  if (problem.measured) return describe_measurements(input, *problem.measured);
  const Matrix& a = problem.a;
  return fmt::format("{}{}: {}, {}", io::display_name(input.matrix),
                     input.laplacian ? fmt::format(" as a Laplacian + {} I", *input.laplacian) : "",
                     counted(unknowns(a), a.is_complex() ? "complex unknown" : "unknown"),
                     counted(a.nonzeros(), "nonzero") + (a.is_complex() ? " in its real form" : ""));
}

std::string describe_b(const InputArguments& input, const Problem& problem) {
  if (problem.b_origin == "ones") return "all ones";
  if (problem.b_origin == "random")
    return fmt::format("{} times a random x (seed {})", problem.measured ? "H" : "A", input.seed);
  const std::string origin = input.rhs.empty() ? "the archive's own" : io::display_name(input.rhs);
  return problem.b.count == 1 ? origin : fmt::format("{}: {} columns", origin, problem.b.count);
}

Result SolveReport::overall() const {
  const auto badness = [](const Result& r) { return int{!r.success} + int{r.status != Status::converged}; };
  Result total = *std::ranges::max_element(columns, {}, badness);
  total.setup_seconds = 0;
  for (const Result& column : columns) {
    total.iterations = std::max(total.iterations, column.iterations);
    total.residual = std::max(total.residual, column.residual);
    total.scaled_residual = std::max(total.scaled_residual, column.scaled_residual);
    total.setup_seconds += column.setup_seconds;
  }
  total.solve_seconds = std::max(seconds - total.setup_seconds, 0.0);
  return total;
}

std::string as_text(const SolveArguments& arguments, const Problem& problem, const SolveReport& report) {
  const Result result = report.overall();
  std::string text = steps_as_text(report.steps, problem.a.is_complex());
  const auto line = [&text](std::string_view label, std::string_view value) {
    if (!value.empty()) text += fmt::format("{:10}{}\n", label, value);
  };
  line("matrix", describe_matrix(arguments.input, problem));
  if (const std::int64_t known = std::ssize(problem.a.known_value_entries()); known > 0) {
    line("", fmt::format("symmetric but for {} that multiply known values", counted(known, "nonzero")));
  }
  line("b", describe_b(arguments.input, problem));
  line("changes", describe_steps(report));
  const bool was_chosen = result.method != arguments.options.method && !result.reason.empty();
  line("method", fmt::format("{} on {}{}", name(result.method), counted(result.threads, "thread"),
                             was_chosen ? fmt::format(" ({})", result.reason) : ""));
  line("result", describe_outcome(report, result));
  line("residual", fmt::format("{:.1e} ({:.1e} with rows scaled)", result.residual, result.scaled_residual));
  if (report.fit && result.success) {
    line("fit", fmt::format("chi-square {:.6g}; x is within about {:.1e} of the minimiser",
                            report.fit->misfit, report.fit->error));
  }
  if (report.forward_error) line("error", describe_error(*report.forward_error, result.success));
  line("seconds", fmt::format("read {:.3f}, set-up {:.3f}, solve {:.3f}", report.read_seconds,
                              result.setup_seconds, result.solve_seconds));
  for (const Baseline& baseline : report.baselines) line("verify", describe_baseline(baseline));
  line("output", report.written);
  if (!report.details.empty()) text += "\n" + report.details + (report.details.ends_with('\n') ? "" : "\n");
  return text;
}

std::string as_json(const Problem& problem, const SolveReport& report) {
  const Result result = report.overall();
  Json json = outcome_as_json(result);
  json["forward_error"] = report.forward_error ? Json(*report.forward_error) : Json();
  json["seconds"] = {
      {"read", report.read_seconds}, {"setup", result.setup_seconds}, {"solve", result.solve_seconds}};
  json["reason"] = result.reason;
  json["threads"] = result.threads;
  json["unknowns"] = unknowns(problem);
  json["complex"] = problem.a.is_complex();
  json["nonzeros"] = problem.measured ? problem.measured->h.nonzeros() : problem.a.nonzeros();
  json["rhs"] = problem.b_origin;
  json["output"] = report.written.empty() ? Json() : Json(report.written);
  if (const std::optional<FitReport>& fit = report.fit) {
    json["measurements"] = problem.b.rows;
    json["estimated_error"] = fit->error;
    json["misfit"] = fit->misfit;
    json["undetermined"] = fit->undetermined ? Json(*fit->undetermined + 1) : Json();
  }
  if (report.columns.size() > 1) {
    for (const Result& column : report.columns) json["columns"].push_back(outcome_as_json(column));
  }
  for (const StepReport& step : report.steps)
    json["steps"].push_back(step_as_json(step, problem.a.is_complex()));
  for (const Baseline& baseline : report.baselines) {
    json["verify"][baseline.method] = {{"outcome", baseline.outcome},
                                       {"iterations", baseline.iterations},
                                       {"distance", baseline.distance ? Json(*baseline.distance) : Json()}};
  }
  if (!report.details.empty()) json["details"] = report.details;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";  // A file name need not be UTF-8.
}

}  // namespace gabp::cli
