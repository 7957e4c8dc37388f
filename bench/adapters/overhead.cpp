// Times the Eigen and C interfaces beside the native call, and beside Eigen's CG on files and small families.
// Every time covers the way from the caller's arrays to x, at a tolerance of 1e-8 on one thread.
#include <fmt/core.h>

#include <Eigen/IterativeLinearSolvers>
#include <algorithm>
#include <functional>
#include <vector>

#include "gabp/eigen.hpp"
#include "gabp/gabp.h"
#include "gabp/generate.hpp"
#include "gabp/io.hpp"
#include "support/timing.hpp"

namespace gabp::bench {
namespace {

using Eigen::VectorXd;
using Rows = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using Columns = Eigen::SparseMatrix<double>;
using Run = std::function<bool()>;
constexpr int both = Eigen::Lower | Eigen::Upper;
constexpr double tolerance = 1e-8;

Rows rows_of(const Matrix& a) {
  const auto entries = std::ssize(a.values());
  const Eigen::Map<const Rows> off_diagonal(a.size(), a.size(), entries, a.row_start().data(),
                                            a.columns().data(), a.values().data());
  return off_diagonal + Rows(Eigen::Map<const VectorXd>(a.diagonal().data(), a.size()).asDiagonal());
}

bool solve_natively(const Rows& a, const VectorXd& b, VectorXd& x) {
  const auto n = static_cast<std::size_t>(a.rows());
  const auto entries = static_cast<std::size_t>(a.nonZeros());
  const CsrView<int> view{{a.outerIndexPtr(), n + 1}, {a.innerIndexPtr(), entries}, {a.valuePtr(), entries}};
  return solve(Matrix::from_csr(view), {b.data(), n}, {x.data(), n}, {.threads = 1, .tolerance = tolerance})
      .success;
}

bool solve_from_c(const Rows& a, const VectorXd& b, VectorXd& x) {
  gabp_matrix* matrix = nullptr;
  gabp_solver* solver = nullptr;
  const gabp_options options{.tolerance = tolerance, .threads = 1};
  gabp_matrix_from_csr32(static_cast<int>(a.rows()), static_cast<int>(a.nonZeros()), a.outerIndexPtr(),
                         a.innerIndexPtr(), a.valuePtr(), 0, &matrix);
  gabp_solver_create(matrix, &options, &solver);
  const gabp_code code = gabp_solve(solver, b.data(), x.data(), nullptr);
  gabp_solver_free(solver);
  gabp_matrix_free(matrix);
  return code == GABP_OK;
}

template <class AnySolver>
bool solve_with(const typename AnySolver::MatrixType& a, const VectorXd& b, VectorXd& x) {
  AnySolver solver;
  if constexpr (requires { solver.options(); }) {
    solver.options().threads = 1;
  } else {
    solver.setMaxIterations(1000 * a.rows());
  }
  x = solver.setTolerance(tolerance).compute(a).solve(b);
  return solver.info() == Eigen::Success;
}

/// The median seconds of each run. They take turns, so that a drift in the machine's speed hits all alike.
std::vector<double> medians(const std::vector<Run>& runs, int repetitions) {
  std::vector<std::vector<double>> seconds(runs.size());
  for (int repetition = 0; repetition < repetitions; ++repetition) {
    for (std::size_t k = 0; k < runs.size(); ++k) {
      const Stopwatch clock;
      if (!runs[k]()) throw std::runtime_error("a system was not solved");
      seconds[k].push_back(clock.seconds());
    }
  }
  std::vector<double> middle(runs.size());
  for (std::size_t k = 0; k < runs.size(); ++k) middle[k] = median(seconds[k]);
  return middle;
}

void report(const std::string& family, std::int64_t size, int repetitions) {
  const bool is_file = std::filesystem::exists(family);
  const Rows a = rows_of(is_file ? read_matrix(family) : generate(family, size));
  const Columns lower = a.triangularView<Eigen::Lower>();
  const VectorXd b = Eigen::Map<const VectorXd>(normal_vector(a.rows()).data(), a.rows());
  VectorXd x = b;
  std::vector<Run> runs{[&] { return solve_natively(a, b, x); }, [&] { return solve_from_c(a, b, x); },
                        [&] { return solve_with<Solver<Rows, both>>(a, b, x); },
                        [&] { return solve_with<Solver<Columns>>(lower, b, x); }};
  const bool with_cg = is_file || size <= 10'000;
  if (with_cg) runs.emplace_back([&] { return solve_with<Eigen::ConjugateGradient<Rows, both>>(a, b, x); });
  const std::vector<double> t = medians(runs, repetitions);
  fmt::print("| {} | {} | {:.3g} | {:.2f} | {:.2f} | {:.2f} | {} |\n", family, a.rows(), 1e3 * t[0],
             t[1] / t[0], t[2] / t[0], t[3] / t[0], with_cg ? fmt::format("{:.2f}", t[2] / t[4]) : "");
}

}  // namespace
}  // namespace gabp::bench

int main(int argc, char** argv) try {
  if (argc < 3)
    throw std::invalid_argument("usage: gabp-bench-adapters SIZE REPETITIONS [FAMILY or FILE...]");
  const std::int64_t size = std::stoll(argv[1]);
  const int repetitions = std::max(1, std::stoi(argv[2]));
  std::vector<std::string> families(argv + 3, argv + argc);
  if (families.empty()) {
    for (const gabp::FamilyInfo& family : gabp::families()) families.emplace_back(family.name);
  }
  Eigen::setNbThreads(1);
  fmt::print(
      "| Family | Unknowns | Native, ms | C / native | Eigen, both triangles / native | Eigen, lower / "
      "native | "
      "Eigen, both triangles / Eigen's CG |\n|---|--:|--:|--:|--:|--:|--:|\n");
  for (const std::string& family : families) gabp::bench::report(family, size, repetitions);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
