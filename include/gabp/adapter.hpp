// What the Eigen, C and Python interfaces share: a Solver for vectors of float, double, or std::complex of
// either. Complex vectors go with a matrix that is_complex(), and real ones with a matrix that is not.
#pragma once

#include <complex>
#include <span>

#include "gabp/solver.hpp"

namespace gabp::adapter {

/// Options::floor_limit for a caller who gets x in Scalar.
template <class Scalar>
inline constexpr double floor_limit = SinglePrecision<Scalar> ? 1e-3 : 1e-6;

enum class Start { zero, guess };

/// Replaces all the options, and sets up again if one that shapes the set-up has changed.
void set_options(Solver<>& solver, const Options& options);

/// In single precision the solve runs in double, and the result judges x after it is rounded.
template <class Scalar>
Result solve(Solver<>& solver, std::span<const Scalar> b, std::span<Scalar> x, Start start);

/// Solver::precondition. For complex vectors M is Hermitian, at the price of two real applications.
template <class Scalar>
void precondition(Solver<>& solver, std::span<const Scalar> r, std::span<Scalar> z);

}  // namespace gabp::adapter
