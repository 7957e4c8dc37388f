#include "cli/advice.hpp"

#include <fmt/core.h>

namespace gabp::cli {
namespace {

const Forecast& forecast_for(Method method, const Check& check) {
  if (method == Method::gabp_sync) return check.sync;
  return method == Method::gabp_damped ? check.damped : check.serial;
}

std::string cause_of(const Result& failure, const Options& options, const Check& check) {
  const Method method = options.method;
  if (check.structure.zero_diagonals > 0) return "the diagonal has a zero";
  if (failure.status == Status::zero_pivot) return "a precision became zero";
  if (check.structure.dominance == Dominance::weak)
    return "the matrix may be singular, as no row dominates strictly";
  if (check.walk_summable && !options.reweighting)
    return "the matrix is too ill-conditioned for plain sweeps";
  if (method == Method::gabp_reweighted || method == Method::gabp_loaded) {
    if (check.definite == false) return "the repairs need a definite matrix, and this one is not";
    const bool is_given = (method == Method::gabp_loaded ? options.loading : options.reweighting).has_value();
    return is_given ? "the parameter given is too small"
                    : "the matrix is too ill-conditioned for this repair";
  }
  if (method == Method::gabp_damped && check.damped.verdict == Verdict::converges && check.damping) {
    return fmt::format("this matrix needs a damping over {:.4g}", check.damping->least);
  }
  const Forecast& forecast = forecast_for(method, check);
  const bool is_ordered = method <= Method::gabp_serial || check.precisions == PrecisionOutcome::never_settle;
  if (is_ordered && forecast.verdict == Verdict::diverges) return std::string(forecast.reason);
  return "the matrix is not shown to be walk-summable, so nothing guarantees this schedule";
}

}  // namespace

std::string options_for(Method method, const Check& check) {
  std::string text = fmt::format("--method {}", name(method));
  if (method != Method::gabp_damped || !check.damping) return text;
  return fmt::format("{} --damping {:.6g}", text, check.damping->best);
}

std::string advice_after(const Result& failure, const Matrix& a, const Options& options) {
  const Method method = options.method;
  if (method < Method::gabp_sync || method > Method::gabp_multilevel) return {};
  const auto advice = [&](std::string_view cause, std::string_view remedy) {
    return fmt::format("{} failed because {}; use {}", name(method), cause, remedy);
  };
  constexpr std::string_view automatic = "--method auto";
  switch (failure.status) {
    case Status::not_a_forest:
      return advice("the graph has a cycle", "--method junction-tree, which is exact on any graph");
    case Status::not_definite:
      return advice("the matrix is not definite", automatic);
    case Status::iteration_limit:
    case Status::time_limit:
    case Status::step_small:
      return advice("the run ended before the residual was small", automatic);
    case Status::stalled:
    case Status::diverged:
    case Status::zero_pivot:
      break;
    default:
      return {};
  }
  if (method >= Method::gabp_cg) return advice("the matrix is ill-conditioned or not definite", automatic);

  const Check found = check(a, {.threads = options.threads});
  const std::string cause = cause_of(failure, options, found);
  const bool is_new =
      found.remedy != method || (method == Method::gabp_damped ? options.damping : options.reweighting);
  if (found.remedy == Method::automatic || found.walk_summable || !is_new) return advice(cause, automatic);
  return advice(cause, fmt::format("{}, or {} to keep to sweeps of messages", automatic,
                                   options_for(found.remedy, found)));
}

}  // namespace gabp::cli
