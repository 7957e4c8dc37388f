#include "gabp/options.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <string>

#include "gabp/error.hpp"

namespace gabp {
namespace {

constexpr auto method_table = std::to_array<MethodInfo>({
    {Method::automatic, "auto", "chooses among the methods below, and changes course if one is slow"},
    {Method::gabp_sync, "gabp-sync", "GaBP with all messages sent at once"},
    {Method::gabp_damped, "gabp-damped", "synchronous GaBP with damped information messages"},
    {Method::gabp_serial, "gabp-serial", "GaBP with the variables visited in order"},
    {Method::gabp_async, "gabp-async", "GaBP on threads that never wait for each other"},
    {Method::gabp_residual, "gabp-residual", "GaBP with the largest change sent first"},
    {Method::gabp_tree, "gabp-tree", "exact GaBP in two passes, on a forest"},
    {Method::gabp_reweighted, "gabp-reweighted", "reweighted GaBP, for precisions that do not settle"},
    {Method::gabp_loaded, "gabp-loaded", "GaBP on a loaded diagonal, with an outer correction"},
    {Method::gabp_cg, "gabp-cg", "CG preconditioned by one message pass (diagonal incomplete Cholesky)"},
    {Method::gabp_multilevel, "gabp-multilevel",
     "flexible CG with message passes on several levels (aggregation multigrid)"},
    {Method::junction_tree, "junction-tree",
     "exact messages on cliques (sparse Cholesky, or LU with pivoting)"},
    {Method::jacobi, "jacobi", "Jacobi iteration"},
    {Method::gauss_seidel, "gauss-seidel", "Gauss-Seidel iteration"},
    {Method::sor, "sor", "successive over-relaxation"},
    {Method::cg, "cg", "conjugate gradients with the Jacobi preconditioner"},
    {Method::cg_plain, "cg-plain", "conjugate gradients with no preconditioner"},
    {Method::minres, "minres", "MINRES with a diagonal preconditioner, for indefinite matrices"},
});

template <class T, class Predicate>
void require(const std::optional<T>& value, std::string_view what, std::string_view range,
             Predicate in_range) {
  if (value && !(std::isfinite(static_cast<double>(*value)) && in_range(*value))) {
    throw InputError(fmt::format("{} is {}; it must be {}", what, *value, range));
  }
}

}  // namespace

std::span<const MethodInfo> methods() { return method_table; }

std::string_view name(Method method) { return method_table.at(static_cast<std::size_t>(method)).name; }

Method method_named(std::string_view name) {
  std::string names;
  for (const MethodInfo& info : method_table) {
    if (info.name == name) return info.method;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", info.name);
  }
  throw InputError(fmt::format("there is no method \"{}\"; choose one of {}", name, names));
}

void validate(const Options& options) {
  const auto positive = [](auto value) { return value > 0; };
  const auto not_negative = [](auto value) { return value >= 0; };
  const auto fraction = [](double value) { return value >= 0 && value < 1; };
  require(std::optional(options.threads), "the thread count", "positive, or 0 for the default", not_negative);
  require(std::optional(options.expected_solves), "the expected number of solves", "at least 1", positive);
  require(options.damping, "the damping", "at least 0 and under 1", fraction);
  require(options.relaxation, "the relaxation factor omega", "between 0 and 2",
          [](double value) { return value > 0 && value < 2; });
  require(options.reweighting, "the reweighting", "positive", positive);
  require(options.loading, "the loading", "at least 0", not_negative);
  require(options.tolerance, "the tolerance", "at least 0", not_negative);
  require(std::optional(options.default_tolerance), "the default tolerance", "at least 0", not_negative);
  require(std::optional(options.floor_limit), "the floor limit", "at least 0 and under 1", fraction);
  require(options.max_iterations, "the iteration limit", "at least 0", not_negative);
  require(options.time_limit, "the time limit", "a positive number of seconds", positive);
}

}  // namespace gabp
