// Small systems for the tests of the adapters, with plain loops as the judge.
#pragma once

#include <Eigen/SparseCore>
#include <complex>
#include <vector>

#include "support/models.hpp"

namespace gabp::test {

using Complex = std::complex<double>;
using Triplets = std::vector<Eigen::Triplet<Complex>>;

template <class Scalar>
Scalar narrowed(Complex value) {
  if constexpr (Eigen::NumTraits<Scalar>::IsComplex) {
    return Scalar(value);
  } else {
    return static_cast<Scalar>(value.real());
  }
}

/// Both triangles of a grid's Laplacian plus shift·I, with a random phase of up to `twist` on each edge.
/// Its real part is definite if it is.
inline Triplets grid(int side, double shift, double twist = 0) {
  Dice dice(1);
  Triplets entries;
  const auto join = [&](int i, int j) {
    const Complex coupling = -std::polar(1.0, dice.real(-twist, twist));
    entries.insert(entries.end(), {{i, j, coupling}, {j, i, std::conj(coupling)}, {i, i, 1}, {j, j, 1}});
  };
  for (int i = 0; i < side * side; ++i) {
    entries.emplace_back(i, i, shift);
    if (i % side > 0) join(i, i - 1);
    if (i >= side) join(i, i - side);
  }
  return entries;
}

template <class Sparse>
Sparse assembled(int size, const Triplets& entries) {
  Sparse a(size, size);
  for (const auto& entry : entries) {
    a.coeffRef(entry.row(), entry.col()) += narrowed<typename Sparse::Scalar>(entry.value());
  }
  a.makeCompressed();
  return a;
}

template <class Dense>
Dense random_columns(int rows, int columns = 1, unsigned seed = 2) {
  Dice dice(seed);
  Dense b(rows, columns);
  for (int k = 0; k < rows * columns; ++k) {
    b.data()[k] = narrowed<typename Dense::Scalar>({dice.real(-1, 1), dice.real(-1, 1)});
  }
  return b;
}

/// The largest ‖b − Ax‖ / ‖b‖ among the columns, in double. NaN if any is.
template <class Sparse, class Solutions, class Rhs>
double residual(const Sparse& a, const Solutions& x, const Rhs& b) {
  double worst = 0;
  for (int k = 0; k < b.cols(); ++k) {
    std::vector<Complex> r(a.rows());
    for (int outer = 0; outer < a.outerSize(); ++outer) {
      for (typename Sparse::InnerIterator entry(a, outer); entry; ++entry) {
        r[entry.row()] += Complex(entry.value()) * Complex(x.coeff(entry.col(), k));
      }
    }
    double left = 0;
    double whole = 0;
    for (int i = 0; i < a.rows(); ++i) {
      left += std::norm(Complex(b.coeff(i, k)) - r[i]);
      whole += std::norm(Complex(b.coeff(i, k)));
    }
    if (std::isnan(left)) return left;
    worst = std::max(worst, std::sqrt(left / whole));
  }
  return worst;
}

}  // namespace gabp::test
