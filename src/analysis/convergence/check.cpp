#include "gabp/check.hpp"

#include <array>

#include "analysis/convergence/forecast.hpp"
#include "analysis/convergence/structure.hpp"
#include "graph/traversal.hpp"

namespace gabp {
namespace {

Method choose_remedy(const Check& check) {
  if (check.structure.forest && check.definite == true) return Method::gabp_tree;
  const Forecast* fastest = nullptr;
  for (const Forecast* forecast : {&check.serial, &check.sync, &check.damped}) {
    if (forecast->verdict != Verdict::converges) continue;
    if (fastest == nullptr || (forecast->sweeps && forecast->sweeps < fastest->sweeps)) fastest = forecast;
  }
  if (fastest != nullptr) return fastest->method;
  return check.definite == true ? Method::gabp_reweighted : Method::automatic;
}

template <class Enumeration, class... Names>
std::string_view name_among(Enumeration value, Names... names) {
  return std::array{names...}.at(static_cast<std::size_t>(value));
}

}  // namespace

std::string_view name(Verdict verdict) { return name_among(verdict, "converges", "diverges", "undecided"); }
std::string_view name(Dominance dominance) {
  return name_among(dominance, "none", "weak", "irreducible", "strict");
}
std::string_view name(PrecisionOutcome precisions) {
  return name_among(precisions, "settle", "settle_with_signs", "singular", "never_settle", "unknown");
}
std::string_view name(Accuracy accuracy) { return name_among(accuracy, "computed", "estimate", "bound"); }

Check check(const Matrix& a, const CheckOptions& options) {
  validate({.threads = options.threads});
  if (!(options.tolerance > 0 && options.tolerance < 1)) {
    throw InputError("the tolerance of a check must be between 0 and 1");
  }
  Check result{.structure = structure_of(a)};
  if (result.structure.zero_diagonals > 0) {
    result.definite = false;
    result.precisions = PrecisionOutcome::singular;
    for (Forecast* forecast :
         {&result.sync, &result.damped, &result.serial, &result.jacobi, &result.gauss_seidel}) {
      conclude(*forecast, Verdict::diverges, "the diagonal has a zero, which the first sweep divides by");
    }
    conclude(result.async, Verdict::undecided, "the diagonal has a zero, which most orders divide by");
    return result;
  }

  const Dominance dominance = result.structure.dominance;
  const Subject subject{a, options, analyse_walks(csr_of(a), dominance, options.threads),
                        is_attractive(csr_of(a))};
  result.walk_radius = subject.walks.radius;
  result.walk_summable = dominance >= Dominance::irreducible || subject.walks.radius.upper < 1;
  forecast_baselines(subject, result);
  forecast_schedules(subject, result);
  result.remedy = choose_remedy(result);
  return result;
}

}  // namespace gabp
