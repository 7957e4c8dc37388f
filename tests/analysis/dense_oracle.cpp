#include "analysis/dense_oracle.hpp"

#include <Eigen/Core>
#include <cmath>

#include "gabp/factor_graph.hpp"
#include "support/models.hpp"

namespace gabp::test {
namespace {

/// Gelfand's formula, ‖M^k‖^(1/k) with k = 2^most, which shares nothing with the library's eigensolvers.
double spectral_radius(Eigen::MatrixXd matrix, int most = 30) {
  double logarithm = 0;
  for (int squarings = 0; squarings <= most; ++squarings) {
    const double norm = matrix.norm();
    if (norm == 0) return 0;
    logarithm += std::ldexp(std::log(norm), -squarings);
    matrix = (matrix.array().abs() > 1e-100 * norm).select(matrix / norm, 0);
    matrix = (matrix * matrix).eval();
  }
  return std::exp(logarithm);
}

Eigen::MatrixXd partial_correlations(const Matrix& a) {
  Eigen::MatrixXd r = Eigen::MatrixXd::Zero(a.size(), a.size());
  for (Index i = 0; i < a.size(); ++i) {
    for (Index k = a.row_start()[i]; k < a.row_start()[i + 1]; ++k) {
      const Index j = a.columns()[k];
      r(i, j) = -a.values()[k] / std::sqrt(std::abs(a.diagonal()[i] * a.diagonal()[j]));
    }
  }
  return r;
}

}  // namespace

double dense_walk_radius(const Matrix& a) { return spectral_radius(partial_correlations(a).cwiseAbs()); }

double dense_jacobi_top(const Matrix& a) {
  const Eigen::MatrixXd r = partial_correlations(a);
  return spectral_radius(r + r.norm() * Eigen::MatrixXd::Identity(a.size(), a.size())) - r.norm();
}

std::optional<double> dense_message_radius(const Matrix& a, double damping) {
  FactorGraph graph(a, std::vector<double>(a.size()));
  for (int sweep = 0;; ++sweep) {
    const std::vector<double> before = graph.variances();
    if (sweep == 5000 || !graph.sweep_synchronous()) return std::nullopt;
    if (relative_error(graph.variances(), before) < 1e-13) break;
  }
  const auto start = a.row_start();
  const auto columns = a.columns();
  Eigen::MatrixXd g = damping * Eigen::MatrixXd::Identity(std::ssize(columns), std::ssize(columns));
  for (Index i = 0; i < a.size(); ++i) {
    for (Index k = start[i]; k < start[i + 1]; ++k) {
      const Index j = columns[k];
      const double gain = graph.message(j, i).precision / a.values()[k];
      for (Index l = start[j]; l < start[j + 1]; ++l) g(k, l) += columns[l] != i ? (1 - damping) * gain : 0;
    }
  }
  return spectral_radius(g, 19);
}

}  // namespace gabp::test
