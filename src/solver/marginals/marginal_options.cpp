#include "solver/marginals/marginal_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace gabp {
namespace {

/// In the order of the enumeration.
constexpr auto method_names =
    std::to_array<std::string_view>({"auto", "exact", "two-pass", "junction-tree", "sampling", "gabp"});

}  // namespace

std::string_view name(MarginalMethod method) { return method_names.at(static_cast<std::size_t>(method)); }

MarginalMethod marginal_method_named(std::string_view name) {
  const auto* const found = std::ranges::find(method_names, name);
  if (found != method_names.end()) return static_cast<MarginalMethod>(found - method_names.begin());
  std::string names;
  for (const std::string_view known : method_names)
    names += fmt::format("{}{}", names.empty() ? "" : ", ", known);
  throw InputError(fmt::format("there is no method '{}' for marginals; choose one of {}", name, names));
}

void check_pairs(std::span<const VariablePair> pairs, Index unknowns) {
  for (const auto [i, j] : pairs) {
    if (std::min(i, j) >= 0 && std::max(i, j) < unknowns) continue;
    throw InputError(
        fmt::format("the pair ({}, {}) is out of range; the variables are 0 to {}", i, j, unknowns - 1));
  }
}

void validate(const MarginalOptions& options) {
  validate(Options{.threads = options.threads, .tolerance = options.tolerance});
  if (!(options.accuracy > 0 && options.accuracy < 1)) {
    throw InputError(fmt::format("the accuracy is {}; give a relative error between 0 and 1, such as 0.01",
                                 options.accuracy));
  }
  if (!options.pairs.empty() &&
      (options.method == MarginalMethod::sampling || options.method == MarginalMethod::gabp)) {
    throw InputError(
        fmt::format("the method {} gives no covariances; use auto or exact", name(options.method)));
  }
  if (options.sum_to_zero && options.method == MarginalMethod::gabp) {
    throw InputError("plain GaBP has no variances under the sum-to-zero condition; use another method");
  }
}

}  // namespace gabp
