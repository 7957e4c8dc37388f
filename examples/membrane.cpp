// Eigen: the sag of a square membrane under a uniform load, −Δu = 1 with a fixed rim.
#include <cmath>
#include <cstdio>
#include <gabp/eigen.hpp>
#include <vector>

int main() {
  constexpr int side = 199;
  constexpr int n = side * side;
  std::vector<Eigen::Triplet<double>> lower;
  for (int i = 0; i < n; ++i) {
    lower.emplace_back(i, i, 4);
    if (i % side > 0) lower.emplace_back(i, i - 1, -1);
    if (i >= side) lower.emplace_back(i, i - side, -1);
  }
  Eigen::SparseMatrix<double> a(n, n);
  a.setFromTriplets(lower.begin(), lower.end());
  const Eigen::VectorXd load = Eigen::VectorXd::Constant(n, std::pow(side + 1, -2));

  gabp::Solver<Eigen::SparseMatrix<double>> solver;  // Was Eigen::ConjugateGradient<…>.
  solver.setTolerance(1e-8);
  solver.compute(a);
  const Eigen::VectorXd u = solver.solve(load);
  if (solver.info() != Eigen::Success) return 1;

  std::printf("the centre sags by %.5f, found in %td iterations\n", u[n / 2], solver.iterations());
  return std::abs(u[n / 2] - 0.07367) < 1e-5 ? 0 : 1;  // The Fourier series gives 0.07367.
}
