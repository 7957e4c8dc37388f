#include "methods/spectrum/eigenvalues.hpp"

#include <Spectra/GenEigsSolver.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <limits>
#include <optional>
#include <stdexcept>

#include "sparse/facts.hpp"
#include "sparse/noise.hpp"

namespace gabp {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr Index largest_dense = 150;

struct Basis {
  int wanted_values;
  int size;
  int exponent;
  Index smallest_operator;  ///< Under this, all the eigenvalues cost less.

  [[nodiscard]] int products_per_restart() const { return size * exponent; }
};

Basis basis_for(const Search& search) {
  constexpr Basis wide{.wanted_values = 4, .size = 24, .exponent = 7, .smallest_operator = largest_dense + 1};
  constexpr Basis narrow{.wanted_values = 1, .size = 12, .exponent = 11, .smallest_operator = 40};
  return search.is_thorough ? wide : narrow;
}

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

  const LinearOperator& map;
  int exponent;
  mutable VectorXd between;
  double scale = 1;

  /// Spectra's thresholds are absolute, and a power of a small radius would fall under them.
  void normalise() {
    const Vector<double> noise = uniform_noise(map.size, 0);
    VectorXd image(map.size);
    perform_op(noise.data(), image.data());
    scale = inverse_power_of_two(image.lpNorm<Eigen::Infinity>());
  }

  [[nodiscard]] Eigen::Index rows() const { return map.size; }
  [[nodiscard]] Eigen::Index cols() const { return map.size; }
  void perform_op(const double* in, double* out) const {
    map.apply(in, out);
    for (int done = 1; done < exponent; done += 2) {
      map.apply(out, between.data());
      map.apply(between.data(), out);
    }
    Eigen::Map<VectorXd>(out, map.size) *= scale;
  }
};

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

OuterEigenvalues arnoldi(const LinearOperator& map, const Basis& basis, std::int64_t products) try {
  Power power{map, basis.exponent, VectorXd(map.size)};
  power.normalise();
  Arnoldi solver(power, basis.wanted_values, basis.size);
  solver.init();
  solver.compute(Spectra::SortRule::LargestMagn, products / basis.products_per_restart() - 1, 1e-9);
  const Eigen::MatrixXcd vectors = solver.eigenvectors();
  OuterEigenvalues found;
  for (Eigen::Index k = 0; k < vectors.cols(); ++k) {
    const auto value = checked_eigenvalue(map, vectors.col(k));
    if (value) found.values.push_back(*value);
    if (k == 0) found.has_largest = value && solver.found_largest();
  }
  return found;
} catch (const std::invalid_argument&) {  // Spectra's word for a start that the operator annihilates,
  return {};
} catch (const std::runtime_error&) {  // and for a QR iteration that fails.
  return {};
}

/// With fewer restarts than this, Arnoldi's method seldom converges.
bool affords_arnoldi(const Search& search) {
  return search.products >= 3 * basis_for(search).products_per_restart();
}

}  // namespace

/// The largest eigenvalue of ±T is the least σ at which σI ∓ T has only positive pivots. A search finds it in
/// time linear in the size, where all the eigenvalues would take quadratic time. Each pivot waits for a
/// division, so both signs, and three σ that quarter the interval of each, go side by side at no cost.
Interval tridiagonal_range(std::span<const double> diagonal, std::span<const double> beside) {
  using Lanes = Eigen::Array<double, 2, 3>;
  const Lanes sign = Eigen::Array2d(-1, 1).replicate<1, 3>();
  const Lanes quarters = Eigen::Array<double, 1, 3>(1, 2, 3).replicate<2, 1>();
  Eigen::Array2d top(-as_vector(diagonal).minCoeff(), as_vector(diagonal).maxCoeff());
  double width = beside.empty() ? 0 : 2 * as_vector(beside).lpNorm<Eigen::Infinity>();  // Gershgorin.
  for (int bit = 0; bit < std::numeric_limits<double>::digits; bit += 2) {
    width /= 4;
    const Lanes sigma = top.replicate<1, 3>() + width * quarters;
    Lanes pivot = sigma - sign * diagonal[0];
    Lanes least = pivot;
    for (std::size_t k = 0; k < beside.size(); ++k) {
      pivot = sigma - sign * diagonal[k + 1] -
              beside[k] * (beside[k] / pivot.max(std::numeric_limits<double>::min()));
      least = least.min(pivot);
    }
    top += width * (least <= 0).cast<double>().rowwise().sum();
  }
  return {-top[0], top[1]};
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

bool can_find_eigenvalues(Index size, const Search& search) {
  return size <= largest_dense || affords_arnoldi(search);
}

OuterEigenvalues outer_eigenvalues(const LinearOperator& map, const Search& search) {
  if (map.size == 0) return {{}, true, true};
  const Basis basis = basis_for(search);
  OuterEigenvalues outer;
  if (map.size >= basis.smallest_operator && affords_arnoldi(search))
    outer = arnoldi(map, basis, search.products);
  if (outer.has_largest || map.size > largest_dense) return outer;
  Eigenvalues values = all_eigenvalues(map);
  const bool found = !values.empty();
  return {std::move(values), found, found};
}

}  // namespace gabp
