#include "gabp/result.hpp"

#include <array>

namespace gabp {
namespace {

struct StatusText {
  std::string_view name;
  std::string_view description;
};

/// In the order of the enumeration.
constexpr auto status_table = std::to_array<StatusText>({
    {"converged", "the true residual is within the tolerance"},
    {"rounding_floor", "rounding stopped progress above the tolerance"},
    {"step_small", "the step between iterates fell under the tolerance"},
    {"iteration_limit", "the iteration limit was reached"},
    {"time_limit", "the time limit was reached"},
    {"stopped", "the callback stopped the run"},
    {"stalled", "the residual stopped falling"},
    {"diverged", "the residual grew without bound"},
    {"zero_pivot", "a precision or diagonal entry that the method divides by is zero"},
    {"not_definite", "the method needs a definite matrix, and this one is indefinite or singular"},
    {"not_a_forest", "the method needs a graph with no cycle"},
    {"inconsistent",
     "to working precision there is no solution: the matrix is singular, and b is outside its range"},
    {"too_large", "the factorisation would not fit in memory"},
    {"unobservable",
     "the model is unobservable: the measurements do not determine every unknown; add a measurement, a "
     "prior or a ridge"},
    {"ill_conditioned",
     "the measurements determine some unknown too weakly for double precision; narrow the range of the "
     "weights, or add a measurement, a prior or a ridge"},
});

}  // namespace

std::string_view name(Status status) { return status_table.at(static_cast<std::size_t>(status)).name; }

std::string_view describe(Status status) {
  return status_table.at(static_cast<std::size_t>(status)).description;
}

}  // namespace gabp
