// Include <gabp/eigen.hpp>.
#pragma once

#include <algorithm>
#include <utility>

#include "gabp/eigen/base.hpp"

namespace gabp {

// NOLINTBEGIN(readability-identifier-naming, readability-const-return-type): Eigen's conventions.

/// A replacement for Eigen::ConjugateGradient<MatrixType, UpLo>. It keeps its own copy of the matrix.
template <class EigenMatrix, int Part>
class Solver : public adapter::EigenSetup<Solver<EigenMatrix, Part>, typename EigenMatrix::Scalar, Part> {
  using Base = adapter::EigenSetup<Solver, typename EigenMatrix::Scalar, Part>;
  using typename Base::Dense;
  using typename Base::Vector;
  static_assert(Eigen::Lower == 1, "the default in solver.hpp");

 public:
  using MatrixType = EigenMatrix;
  using Scalar = typename MatrixType::Scalar;
  using RealScalar = typename MatrixType::RealScalar;
  using StorageIndex = typename MatrixType::StorageIndex;
  enum { UpLo = Part };

  /// As in Eigen, the aim is machine epsilon until a tolerance is set. The rounding floor is then a success.
  Solver() {
    this->options().default_tolerance = std::numeric_limits<RealScalar>::epsilon();
    this->options().floor_limit = adapter::floor_limit<Scalar>;
  }
  template <class Input>
  explicit Solver(const Eigen::EigenBase<Input>& a) : Solver() {
    this->compute(a);
  }

  /// A strict bound on the true relative residual.
  Solver& setTolerance(const RealScalar& tolerance) {
    this->options().tolerance = tolerance;
    return *this;
  }
  [[nodiscard]] RealScalar tolerance() const { return static_cast<RealScalar>(this->options().aim()); }

  /// A negative number unsets the limit.
  Solver& setMaxIterations(Eigen::Index limit) {
    this->options().max_iterations = limit < 0 ? std::nullopt : std::optional<std::int64_t>(limit);
    return *this;
  }
  /// While unset this gives Eigen's 2n, but a solve goes on for as long as its residual falls.
  [[nodiscard]] Eigen::Index maxIterations() const {
    return this->options().max_iterations.value_or(2 * this->cols());
  }

  /// Evaluated at once, so the result may be assigned to b. It is const so that an assignment copies into
  /// the destination's own storage, to which a Map may point.
  template <class Rhs, class Guess>
  [[nodiscard]] const Eigen::Matrix<Scalar, Eigen::Dynamic, Rhs::ColsAtCompileTime> solveWithGuess(
      const Eigen::MatrixBase<Rhs>& b, const Guess& guess) const {
    Eigen::Matrix<Scalar, Eigen::Dynamic, Rhs::ColsAtCompileTime> x = guess;
    this->require_rows(b.rows());
    this->require_rows(x.rows());
    if (x.cols() != b.cols()) throw InputError("the guess must have as many columns as b");
    const Eigen::Ref<const Dense> columns(b);
    const auto turn = begin_solve();
    for (Eigen::Index k = 0; k < x.cols(); ++k) {
      solve_column(columns.col(k).data(), x.col(k).data(), adapter::Start::guess);
    }
    return x;
  }

  /// These describe the latest solve. Of several columns they describe the worst.
  [[nodiscard]] const Result& result() const { return result_; }
  [[nodiscard]] Eigen::Index iterations() const { return result_.iterations; }
  /// The true ‖b − Ax‖ / ‖b‖.
  [[nodiscard]] RealScalar error() const { return static_cast<RealScalar>(result_.residual); }

  /// What Eigen calls to evaluate solve(b).
  template <class Rhs, class Dest>
  void _solve_impl(const Eigen::MatrixBase<Rhs>& b, Eigen::MatrixBase<Dest>& x) const {
    const auto turn = begin_solve();
    this->for_each_column(b.derived(), x.derived(), [this](const Scalar* rhs, Scalar* solution) {
      solve_column(rhs, solution, adapter::Start::zero);
    });
  }

  template <class Rhs, class Dest>
  void _solve_impl(const Eigen::SparseMatrixBase<Rhs>& b, Eigen::SparseMatrixBase<Dest>& x) const {
    using Sparse = Eigen::SparseMatrix<Scalar, Eigen::ColMajor, typename Dest::StorageIndex>;
    this->require_rows(b.rows());
    const Sparse columns = b;
    Sparse solutions(b.rows(), b.cols());
    const auto turn = begin_solve();
    for (Eigen::Index k = 0; k < b.cols(); ++k) {
      Vector column = columns.col(k);
      solve_column(column.data(), column.data(), adapter::Start::zero);
      solutions.col(k) = column.sparseView();
    }
    x.derived() = solutions;
  }

 private:
  [[nodiscard]] std::unique_lock<std::mutex> begin_solve() const {
    auto turn = this->take_turn();
    result_ = {};
    severity_ = {};
    return turn;
  }

  void solve_column(const Scalar* b, Scalar* x, adapter::Start start) const {
    Result result;
    const bool valid = this->with_core(b, x, [&](Solver<>& core, auto rhs, auto solution) {
      result = adapter::solve(core, rhs, solution, start);
    });
    if (!valid) result.residual = result.scaled_residual = std::numeric_limits<double>::infinity();
    const std::pair severity(int{!result.success} + int{!valid}, result.residual);
    if (severity < severity_) return;
    severity_ = severity;
    result_ = std::move(result);
    if (!valid) return;
    this->report(info_of(result_), result_.success ? "" : describe(result_.status));
  }

  static Eigen::ComputationInfo info_of(const Result& result) {
    if (result.success) return Eigen::Success;
    const bool broke_down = result.status == Status::zero_pivot || result.status == Status::not_definite;
    return broke_down ? Eigen::NumericalIssue : Eigen::NoConvergence;
  }

  mutable Result result_;
  mutable std::pair<int, double> severity_;  ///< Of result_: solved, unsolved or invalid; then its residual.
};

/// `gabp::Solver solver(a);` reads the lower triangle, as Eigen's solvers do.
template <class Input>
Solver(const Eigen::EigenBase<Input>&) -> Solver<typename Input::PlainObject>;

// NOLINTEND(readability-identifier-naming, readability-const-return-type)

}  // namespace gabp
