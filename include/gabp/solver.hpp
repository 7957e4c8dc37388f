#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gabp/matrix.hpp"
#include "gabp/options.hpp"
#include "gabp/result.hpp"

namespace gabp {

/// Solver<>, below, is for a gabp::Matrix. <gabp/eigen.hpp> defines it for Eigen's matrices.
template <class MatrixType = Matrix, int UpLo = 1>  // 1 is Eigen::Lower.
class Solver;

/// Sets up once and solves Ax = b for any number of right-hand sides.
/// One thread uses a Solver at a time; share() gives other threads their own.
template <>
class Solver<Matrix> {
 public:
  explicit Solver(Matrix a, Options options = {});
  Solver(Solver&& other) noexcept;
  Solver& operator=(Solver&& other) noexcept;
  ~Solver();

  /// Solves from x = 0. b and x may be the same array.
  Result solve(std::span<const double> b, std::span<double> x);
  /// Solves from the guess in x.
  Result solve_from(std::span<const double> b, std::span<double> x);

  /// z = M⁻¹r for a fixed, linear, symmetric M that approximates A: a preconditioner
  /// for another library's Krylov method. It is one message pass for gabp-cg, a W-cycle for gabp-multilevel,
  /// the factorisation for junction-tree, and a positive diagonal for minres. r and z may be the same array.
  /// If A is negative definite, M approximates −A, since MINRES needs a positive M and CG takes either.
  /// Throws InputError for the other named methods, and if the factorisation failed.
  void precondition(std::span<const double> r, std::span<double> z);

  /// Takes a new matrix. With the same pattern, the layouts, regions and orderings are reused.
  void update(Matrix a);

  /// A solver with the same set-up and a workspace of its own.
  [[nodiscard]] Solver share() const;

  /// The options that each solve reads may be changed between solves.
  [[nodiscard]] Options& options();
  [[nodiscard]] const Matrix& matrix() const;

  /// GaBP's variances 1 / P_i after a solve by a message schedule (gabp-sync to gabp-tree): exact on a
  /// forest, otherwise an approximation to the inverse's diagonal. Empty for other methods.
  [[nodiscard]] std::vector<double> variances() const;

  /// The nominal work of one iteration of the method in use, in products with A.
  [[nodiscard]] double passes_per_iteration() const;

  /// The method in use, why, and its levels, as lines of text.
  [[nodiscard]] std::string summary() const;

 private:
  class State;
  explicit Solver(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

/// So that `gabp::Solver solver(a);` needs no brackets.
Solver(Matrix, Options = {})->Solver<Matrix>;

/// Sets up and solves once, from x = 0.
Result solve(const Matrix& a, std::span<const double> b, std::span<double> x, const Options& options = {});

}  // namespace gabp
