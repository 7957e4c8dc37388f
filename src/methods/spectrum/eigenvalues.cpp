#include "methods/spectrum/eigenvalues.hpp"

#include <Spectra/GenEigsSolver.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <limits>
#include <optional>
#include <stdexcept>

namespace gabp {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr Index largest_dense = 150;
constexpr int wanted_values = 4;
constexpr int basis_size = 24;

Eigen::Map<const VectorXd> as_vector(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}

/// Empty if the QR iteration fails.
Eigenvalues dense_eigenvalues(const MatrixXd& matrix) {
  if (!matrix.allFinite()) return {};
  const Eigen::EigenSolver<MatrixXd> solver(matrix, false);
  if (solver.info() != Eigen::Success) return {};
  return {solver.eigenvalues().begin(), solver.eigenvalues().end()};
}

Eigenvalues all_eigenvalues(const LinearOperator& map) {
  MatrixXd matrix(map.size, map.size);
  VectorXd unit = VectorXd::Zero(map.size);
  for (Index j = 0; j < map.size; ++j) {
    unit[j] = 1;
    map.apply(unit.data(), matrix.col(j).data());
    unit[j] = 0;
  }
  return dense_eigenvalues(matrix);
}

/// Arnoldi on a power of the operator separates the moduli, and orthogonalises less often. The power is odd,
/// so that λ and −λ stay apart.
struct Power {
  using Scalar = double;
  static constexpr int exponent = 7;

  const LinearOperator& map;
  mutable VectorXd between;

  [[nodiscard]] Eigen::Index rows() const { return map.size; }
  [[nodiscard]] Eigen::Index cols() const { return map.size; }
  void perform_op(const double* in, double* out) const {
    map.apply(in, out);
    for (int done = 1; done < exponent; done += 2) {
      map.apply(out, between.data());
      map.apply(between.data(), out);
    }
  }
};

constexpr int products_per_restart = basis_size * Power::exponent;

/// The Rayleigh quotient, if `vector` is an eigenvector. Spectra can report false ones on low-rank operators.
std::optional<std::complex<double>> checked_eigenvalue(const LinearOperator& map,
                                                       const Eigen::VectorXcd& vector) {
  const VectorXd u = vector.real();
  const VectorXd v = vector.imag();
  VectorXd mapped_u(map.size);
  VectorXd mapped_v(map.size);
  map.apply(u.data(), mapped_u.data());
  map.apply(v.data(), mapped_v.data());
  const double size = u.squaredNorm() + v.squaredNorm();
  const double real = (u.dot(mapped_u) + v.dot(mapped_v)) / size;
  const double imaginary = (u.dot(mapped_v) - v.dot(mapped_u)) / size;
  const double error = (mapped_u - real * u + imaginary * v).squaredNorm() +
                       (mapped_v - real * v - imaginary * u).squaredNorm();
  if (error <= 1e-12 * size * (real * real + imaginary * imaginary)) return std::complex(real, imaginary);
  return std::nullopt;
}

/// An outlier converges long before the values in a ring behind it, and is enough.
class Arnoldi : public Spectra::GenEigsSolver<Power> {
 public:
  using GenEigsSolver::GenEigsSolver;
  [[nodiscard]] bool found_largest() const {
    return eigenvalues().size() > 0 && eigenvalues()[0] == m_ritz_val[0];
  }
};

OuterEigenvalues arnoldi(const LinearOperator& map, std::int64_t restarts) {
  Power power{map, VectorXd(map.size)};
  Arnoldi solver(power, wanted_values, basis_size);
  solver.init();
  solver.compute(Spectra::SortRule::LargestMagn, restarts, 1e-9);
  const Eigen::MatrixXcd vectors = solver.eigenvectors();
  OuterEigenvalues found;
  for (Eigen::Index k = 0; k < vectors.cols(); ++k) {
    const auto value = checked_eigenvalue(map, vectors.col(k));
    if (value) found.values.push_back(*value);
    if (k == 0) found.has_largest = value && solver.found_largest();
  }
  return found;
}

/// The largest eigenvalue of sign·T is the least σ at which σI − sign·T has only positive pivots. Bisection
/// finds it in time linear in the size, where all the eigenvalues would take quadratic time.
double top_of_tridiagonal(double sign, std::span<const double> diagonal, std::span<const double> beside) {
  const auto lies_under = [&](double sigma) {
    double pivot = sigma - sign * diagonal[0];
    for (std::size_t k = 0; k < beside.size() && pivot > 0; ++k)
      pivot = sigma - sign * diagonal[k + 1] - beside[k] * (beside[k] / pivot);
    return pivot > 0;
  };
  double low = (sign * as_vector(diagonal)).maxCoeff();
  double width = beside.empty() ? 0 : 2 * as_vector(beside).lpNorm<Eigen::Infinity>();  // Gershgorin.
  for (int bit = 0; bit < std::numeric_limits<double>::digits; ++bit) {
    width /= 2;
    if (!lies_under(low + width)) low += width;
  }
  return low;
}

}  // namespace

Interval tridiagonal_range(std::span<const double> diagonal, std::span<const double> beside) {
  return {-top_of_tridiagonal(-1, diagonal, beside), top_of_tridiagonal(1, diagonal, beside)};
}

Eigenvalues modes_of_sequence(const std::vector<std::vector<double>>& sequence) {
  // Each column stacks successive vectors, as a message operator's state is more than one of them.
  constexpr Eigen::Index depth = 4;
  const auto length = std::ssize(sequence[0]);
  const auto column = [&](Eigen::Index first) {
    VectorXd stacked(depth * length);
    for (Eigen::Index k = 0; k < depth; ++k)
      stacked.segment(k * length, length) = as_vector(sequence[first + k]);
    return stacked;
  };
  // Arnoldi's process on the columns: with Y = QR, the modes are the eigenvalues of Qᵀ (Y shifted) R⁻¹.
  const Eigen::Index most = std::ssize(sequence) - depth;
  MatrixXd q(depth * length, most + 1);
  MatrixXd r = MatrixXd::Zero(most + 1, most + 1);
  Eigen::Index order = 0;
  for (;; ++order) {
    VectorXd rest = column(order);
    const double size = rest.norm();
    for (int pass = 0; pass < 2; ++pass) {
      for (Eigen::Index k = 0; k < order; ++k) {
        const double along = q.col(k).dot(rest);
        r(k, order) += along;
        rest -= along * q.col(k);
      }
    }
    r(order, order) = rest.norm();
    if (order == most || !(r(order, order) > 1e-7 * size)) break;
    q.col(order) = rest / r(order, order);
  }
  if (order == 0) return {};
  MatrixXd hessenberg = r.block(0, 1, order, order);
  for (Eigen::Index j = 0; j < order; ++j) {
    for (Eigen::Index k = 0; k < j; ++k) hessenberg.col(j) -= r(k, j) * hessenberg.col(k);
    hessenberg.col(j) /= r(j, j);
  }
  return dense_eigenvalues(hessenberg);
}

bool can_find_eigenvalues(Index size, std::int64_t products) {
  return size <= largest_dense || products >= 3 * products_per_restart;
}

OuterEigenvalues outer_eigenvalues(const LinearOperator& map, std::int64_t products) {
  if (map.size == 0) return {{}, true, true};
  if (map.size <= largest_dense) {
    Eigenvalues values = all_eigenvalues(map);
    const bool found = !values.empty();
    return {std::move(values), found, found};
  }
  if (!can_find_eigenvalues(map.size, products)) return {};
  try {
    return arnoldi(map, products / products_per_restart - 1);
  } catch (const std::invalid_argument&) {  // Spectra's word for a start that the operator annihilates,
    return {};
  } catch (const std::runtime_error&) {  // and for a QR iteration that fails.
    return {};
  }
}

}  // namespace gabp
