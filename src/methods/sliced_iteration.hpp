#pragma once

#include "kernels/sliced_matrix.hpp"
#include "methods/route.hpp"

namespace gabp {

/// An iteration whose vectors, the correction e among them, are in the order and scale of a sliced matrix.
template <class T>
class SlicedIteration : public Iteration {
 public:
  void add_to(const double* x, double* out) final { matrix_.add_solution(e_.data(), factor_, x, out); }

 protected:
  explicit SlicedIteration(const kernels::SlicedMatrix<T>& matrix) : matrix_(matrix), e_(vector()) {}

  /// Brings in the arguments of start().
  void import_residual(const double* r, double factor, kernels::Array<T>& to) {
    factor_ = factor;
    matrix_.import_vector(r, factor, to.data());
  }

  [[nodiscard]] const kernels::Layout& layout() const { return *matrix_.layout; }
  /// Uninitialised, as e is at first.
  [[nodiscard]] kernels::Array<T> vector() const { return layout().template vector<T>(); }
  [[nodiscard]] kernels::Array<T>& e() { return e_; }

 private:
  const kernels::SlicedMatrix<T>& matrix_;
  kernels::Array<T> e_;
  double factor_ = 1;
};

}  // namespace gabp
