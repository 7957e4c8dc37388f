// C++: heat spreads from one node of a graph, by implicit Euler steps that share one set-up.
// Usage: heat_steps GRAPH.mtx
#include <cmath>
#include <cstdio>
#include <gabp/io.hpp>
#include <gabp/solver.hpp>
#include <numeric>
#include <vector>

int main(int argc, char** argv) try {
  constexpr int steps = 20;
  constexpr double dt = 0.5;
  if (argc != 2) throw gabp::InputError("usage: heat_steps GRAPH.mtx");

  // (L + I/dt) u_next = u/dt, with L the graph's Laplacian.
  const gabp::Matrix a = gabp::read_matrix(argv[1]).laplacian(1 / dt);
  gabp::Solver solver(a, {.expected_solves = steps});
  std::vector<double> u(a.size());
  u.at(0) = 1;
  for (int step = 0; step < steps; ++step) {
    for (double& value : u) value /= dt;
    if (!solver.solve(u, u).success) return 1;
  }

  const double total = std::accumulate(u.begin(), u.end(), 0.0);
  std::printf("the first node keeps %.4f of the heat, which sums to %.6f\n", u[0], total);
  return std::abs(total - 1) < 1e-5 ? 0 : 1;
} catch (const gabp::InputError& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
