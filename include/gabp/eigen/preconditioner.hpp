// Include <gabp/eigen.hpp>.
#pragma once

#include "gabp/eigen/base.hpp"

namespace gabp {

/// A fixed, linear preconditioner for Eigen's ConjugateGradient, MINRES and BiCGSTAB, positive definite if
/// the matrix is definite. Eigen does not tell it the solver's UpLo, so give it the same one.
template <class Number, int UpLo = Eigen::Lower>
class Preconditioner : public adapter::EigenSetup<Preconditioner<Number, UpLo>, Number, UpLo> {
  using Base = adapter::EigenSetup<Preconditioner, Number, UpLo>;

 public:
  using Scalar = Number;
  using StorageIndex = int;

  Preconditioner() = default;
  template <class Input>
  explicit Preconditioner(const Eigen::EigenBase<Input>& a) {
    this->compute(a);
  }

  /// A named method may give no preconditioner, which one trial shows in time for info().
  template <class Input>
  Preconditioner& factorize(const Eigen::EigenBase<Input>& a) {
    Base::factorize(a);
    if (this->options().method == Method::automatic) return *this;
    typename Base::Vector trial = Base::Vector::Ones(this->rows());
    _solve_impl(trial, trial);
    return *this;
  }

  /// What Eigen calls to evaluate solve(r).
  template <class Rhs, class Dest>
  void _solve_impl(const Rhs& r, Dest& z) const {  // NOLINT(readability-identifier-naming)
    const auto turn = this->take_turn();
    this->for_each_column(r, z, [this](const Scalar* in, Scalar* out) {
      this->with_core(in, out, adapter::precondition<Scalar>);
    });
  }
};

}  // namespace gabp
