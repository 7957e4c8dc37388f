#include "gabp/adapter.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "sparse/memory.hpp"

namespace gabp::adapter {
namespace {

template <class Scalar>
using Real = decltype(std::abs(Scalar()));
template <class Scalar>
constexpr bool is_complex = !std::is_floating_point_v<Scalar>;

/// The real numbers of a vector. The standard lays std::complex out as an array of two.
template <class Scalar>
auto parts(std::span<Scalar> v) {
  using Part = std::conditional_t<std::is_const_v<Scalar>, const Real<Scalar>, Real<Scalar>>;
  return std::span(reinterpret_cast<Part*>(v.data()), v.size_bytes() / sizeof(Part));
}

template <class Scalar>
void require_field(const Solver<>& solver) {
  if (solver.matrix().is_complex() == is_complex<Scalar>) return;
  throw InputError(is_complex<Scalar> ? "the vectors are complex and the matrix is real; use its as_complex()"
                                      : "the matrix is complex, so the vectors must be too");
}

template <class Part>
Vector<double> widened(std::span<const Part> v) {
  Vector<double> wide(v.size());
  std::ranges::copy(v, wide.begin());
  return wide;
}

/// Puts a solver's options back when it goes out of scope.
class BorrowedOptions {
 public:
  explicit BorrowedOptions(Solver<>& solver) : options_(solver.options()), saved_(options_) {}
  BorrowedOptions(const BorrowedOptions&) = delete;
  BorrowedOptions& operator=(const BorrowedOptions&) = delete;
  ~BorrowedOptions() { options_ = std::move(saved_); }

  Options* operator->() { return &options_; }

 private:
  Options& options_;
  Options saved_;
};

Result solve_parts(Solver<>& solver, std::span<const double> b, std::span<double> x, Start start) {
  return start == Start::zero ? solver.solve(b, x) : solver.solve_from(b, x);
}

/// Leaves half the tolerance for the rounding of x.
Result solve_with_margin(Solver<>& solver, std::span<const double> b, std::span<double> x, Start start) {
  BorrowedOptions options(solver);
  if (options->tolerance) *options->tolerance /= 2;
  options->default_tolerance /= 2;
  return solve_parts(solver, b, x, start);
}

/// Replaces the verdict in `result` by that on x.
void judge(Solver<>& solver, std::span<const double> b, std::span<double> x, Result& result) {
  BorrowedOptions options(solver);
  options->max_iterations = 0;
  const Result rounded = solver.solve_from(b, x);
  const bool at_floor = result.success && !rounded.success;
  if (at_floor) result.status = Status::rounding_floor;
  if (rounded.success && result.status != Status::step_small) result.status = Status::converged;
  result.success =
      rounded.success || (at_floor && !options->tolerance &&
                          std::max(rounded.residual, rounded.scaled_residual) <= options->floor_limit);
  result.residual = rounded.residual;
  result.scaled_residual = rounded.scaled_residual;
  result.solve_seconds += rounded.solve_seconds;
}

Result solve_parts(Solver<>& solver, std::span<const float> b, std::span<float> x, Start start) {
  const Vector<double> wide_b = widened(b);
  Vector<double> wide_x = start == Start::guess ? widened<float>(x) : Vector<double>(x.size());
  Result result = solve_with_margin(solver, wide_b, wide_x, start);
  constexpr double largest = std::numeric_limits<float>::max();
  for (std::size_t i = 0; i < x.size(); ++i) {
    wide_x[i] = x[i] = static_cast<float>(std::clamp(wide_x[i], -largest, largest));
  }
  judge(solver, wide_b, wide_x, result);
  return result;
}

/// The real form's M need not commute with multiplication by i, which a complex Krylov method assumes.
/// (M⁻¹r − i·M⁻¹(i·r)) / 2 does, and is as definite as M.
void precondition_complex(Solver<>& solver, std::span<double> v) {
  Vector<double> turned(v.size());
  for (std::size_t k = 0; k < v.size(); k += 2) {
    turned[k] = -v[k + 1];
    turned[k + 1] = v[k];
  }
  solver.precondition(v, v);
  solver.precondition(turned, turned);
  for (std::size_t k = 0; k < v.size(); k += 2) {
    v[k] = (v[k] + turned[k + 1]) / 2;
    v[k + 1] = (v[k + 1] - turned[k]) / 2;
  }
}

auto setup_of(const Options& options) {
  return std::tie(options.method, options.device, options.threads, options.expected_solves, options.damping,
                  options.relaxation, options.reweighting, options.loading);
}

}  // namespace

void set_options(Solver<>& solver, const Options& options) {
  validate(options);
  if (setup_of(options) == setup_of(solver.options())) {
    solver.options() = options;
  } else {
    solver = Solver(solver.matrix(), options);
  }
}

template <class Scalar>
Result solve(Solver<>& solver, std::span<const Scalar> b, std::span<Scalar> x, Start start) {
  require_field<Scalar>(solver);
  return solve_parts(solver, parts(b), parts(x), start);
}

template <class Scalar>
void precondition(Solver<>& solver, std::span<const Scalar> r, std::span<Scalar> z) {
  require_field<Scalar>(solver);
  if (r.size() != z.size()) throw InputError("r and z differ in length; give both one value a row");
  if constexpr (std::is_same_v<Scalar, double>) {
    solver.precondition(r, z);
  } else {
    Vector<double> v = widened(parts(r));
    is_complex<Scalar> ? precondition_complex(solver, v) : solver.precondition(v, v);
    std::ranges::transform(v, parts(z).begin(), [](double part) { return static_cast<Real<Scalar>>(part); });
  }
}

template Result solve(Solver<>&, std::span<const float>, std::span<float>, Start);
template Result solve(Solver<>&, std::span<const double>, std::span<double>, Start);
template Result solve(Solver<>&, std::span<const std::complex<float>>, std::span<std::complex<float>>, Start);
template Result solve(Solver<>&, std::span<const std::complex<double>>, std::span<std::complex<double>>,
                      Start);
template void precondition(Solver<>&, std::span<const float>, std::span<float>);
template void precondition(Solver<>&, std::span<const double>, std::span<double>);
template void precondition(Solver<>&, std::span<const std::complex<float>>, std::span<std::complex<float>>);
template void precondition(Solver<>&, std::span<const std::complex<double>>, std::span<std::complex<double>>);

}  // namespace gabp::adapter
