// gabp on a GPU: a sweep against the copy bandwidth, the large suite against CG on cuSPARSE, and growing
// sizes against the CPU. Prints Markdown tables. Name `sweep`, `suite` or `sizes` to run only those.
// All work that is timed waits for the device before it returns.
#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "cuda/cusparse_cg.hpp"
#include "gabp/generate.hpp"
#include "gabp/solver.hpp"
#include "methods/refinement.hpp"
#include "methods/stationary/sweeps.hpp"
#include "study/runner/judge.hpp"
#include "support/timing.hpp"

namespace gabp::bench {
namespace {

constexpr double tolerance = 1e-8;
constexpr double never = std::numeric_limits<double>::infinity();
constexpr int repeats = 5;

/// A sweep is timed as the solver runs it, with its launch and the reading of its residual.
void sweep() {
  const kernels::Backend& device = kernels::cuda_backend();
  const Matrix matrix = generate("poisson3d", 10'000'000);
  const Csr a = csr_of(matrix);
  const SweptMatrix swept(a, kernels::Ordering::none, {&device, 0});
  const auto iteration = synchronous_iteration(swept, 0, {.kept = true});
  if (!iteration->frozen()) throw std::runtime_error("the precisions did not settle");
  const std::vector<double> b = normal_vector(a.size);
  iteration->start(kernels::Mirror<double>(device, b.data(), b.size()).data(), 1, false);
  const double seconds = median_seconds(41, [&] { iteration->step({0, 1}); });

  const kernels::Array<double>& from = swept.matrix.values;
  kernels::Array<double> to(device, from.size());
  const std::size_t copied = from.size() * sizeof(double);
  constexpr int copies = 10;
  const double copy_seconds = median_seconds(11, [&] {
    for (int copy = 0; copy < copies; ++copy)
      cudaMemcpyAsync(to.data(), from.data(), copied, cudaMemcpyDefault);
    if (cudaDeviceSynchronize() != cudaSuccess) throw std::runtime_error("the copy failed");
  });
  const double copy_rate = 2.0 * copies * static_cast<double>(copied) / copy_seconds;
  // Column indices are left out, because on a grid the layout stores few of them.
  const double rate = (32.0 * a.entries() + 56.0 * a.size) / seconds;
  fmt::print(
      "\nFrozen synchronous sweep, poisson3d, {} unknowns: {:.3f} ms, {:.0f} GB/s, {:.0f}% of a copy's "
      "{:.0f} GB/s\n",
      a.size, 1e3 * seconds, rate / 1e9, 100 * rate / copy_rate, copy_rate / 1e9);
}

struct Timing {
  double setup = 0;
  double solve = never;  ///< Infinite unless x passed the judge.
  std::int64_t iterations = 0;
  std::string_view method;

  [[nodiscard]] double total() const { return setup + solve; }
  [[nodiscard]] std::string cells() const {
    return solve < never ? fmt::format("{} | {:.0f} | {:.1f}", iterations, 1e3 * setup, 1e3 * solve)
                         : fmt::format("- | {:.0f} | -", 1e3 * setup);
  }
};

/// From b on the host to a verified x on the host.
Timing time_gabp(const Matrix& a, const std::vector<double>& b, Device device, int threads = 0) {
  std::vector<double> x(b.size());
  Solver solver(a, {.device = device, .threads = threads, .tolerance = tolerance});
  Result result = solver.solve(b, x);
  const double first = result.setup_seconds + result.solve_seconds;
  const double solve = median_seconds(repeats, [&] { result = solver.solve(b, x); });
  if (!result.success || !(study::relative_residual(a, b, x) <= tolerance))
    throw std::runtime_error("gabp's x is wrong");
  // What only the first solve does, such as recording its graphs, counts as set-up.
  return {first - solve, solve, result.iterations, name(result.method)};
}

/// A peer keeps b and x on the device. It stops on its recurrence, so its true residual may be ten times the
/// tolerance.
Timing time_peer(const Matrix& a, const std::vector<double>& b, Preconditioner preconditioner, double limit) {
  std::vector<double> x(b.size());
  const Stopwatch clock;
  CusparseCg peer(a, preconditioner);
  peer.upload(b);
  Timing timing{.setup = clock.seconds(), .iterations = peer.solve(tolerance, limit)};
  peer.download(x);
  if (timing.iterations >= 0 && study::relative_residual(a, b, x) <= 10 * tolerance) {
    timing.solve = median_seconds(3, [&] { peer.solve(tolerance, never); });
  }
  return timing;
}

/// The copies within gabp's set-up and solve: of the matrix by rows, once, and of b and x.
std::string transfer_cells(const Matrix& a, std::vector<double> v) {
  const kernels::Backend& device = kernels::cuda_backend();
  const std::vector<char> rows((sizeof(double) + sizeof(Index)) * a.nonzeros(), 1);
  kernels::Array<char> copy(device, rows.size());
  const double matrix = median_seconds(repeats, [&] { device.copy(copy.data(), rows.data(), rows.size()); });
  const double vectors = median_seconds(repeats, [&] {
    device.upload(copy.data(), v.data(), v.size() * sizeof(double), 0);
    device.download(v.data(), copy.data(), v.size() * sizeof(double), 0);
  });
  return fmt::format("{:.0f} | {:.1f}", 1e3 * matrix, 1e3 * vectors);
}

void suite() {
  fmt::print(
      "\n| Family | Method | Iterations | Set-up ms | Solve ms | Copy A | Copy b, x "
      "| Jacobi: iterations | Set-up | Solve | IC(0): iterations | Set-up | Solve | Ratio |\n"
      "|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  double solve_logs = 0;
  double total_logs = 0;
  for (const FamilyInfo& family : families()) {
    const Matrix a = generate(family.name);
    const std::vector<double> b = normal_vector(a.size());
    const Timing own = time_gabp(a, b, Device::cuda);
    const Timing jacobi = time_peer(a, b, Preconditioner::jacobi, 10);
    const Timing cholesky =
        time_peer(a, b, Preconditioner::incomplete_cholesky, std::min(10.0, 2 * jacobi.solve));
    const double ratio = std::min(jacobi.solve, cholesky.solve) / own.solve;
    if (!(ratio < never)) throw std::runtime_error("neither peer solved the system");
    fmt::print("| {} | {} | {} | {} | {} | {} | {:.1f} |\n", family.name, own.method, own.cells(),
               transfer_cells(a, b), jacobi.cells(), cholesky.cells(), ratio);
    std::fflush(stdout);
    solve_logs += std::log(ratio);
    total_logs += std::log(std::min(jacobi.total(), cholesky.total()) / own.total());
  }
  const auto mean = [](double logs) { return std::exp(logs / static_cast<double>(families().size())); };
  fmt::print(
      "\nGeometric mean of the faster peer's time over gabp's: {:.2f} for the solve, {:.2f} with set-up\n",
      mean(solve_logs), mean(total_logs));
}

void sizes() {
  fmt::print(
      "\nSolve ms (set-up and one solve); * was factorised on the host\n\n| Family | Unknowns | GPU | One "
      "thread | All threads "
      "|\n|---|--:|--:|--:|--:|\n");
  const auto cell = [](const Timing& t) {
    return fmt::format("{:.1f} ({:.0f}){}", 1e3 * t.solve, 1e3 * t.total(),
                       t.method == name(Method::junction_tree) ? "*" : "");
  };
  for (const char* family : {"poisson3d", "mesh2d", "random_graph"}) {
    for (const int size : {3'000, 10'000, 30'000, 100'000, 300'000, 1'000'000}) {
      const Matrix a = generate(family, size);
      const std::vector<double> b = normal_vector(a.size());
      fmt::print("| {} | {} | {} | {} | {} |\n", family, a.size(), cell(time_gabp(a, b, Device::cuda)),
                 cell(time_gabp(a, b, Device::cpu, 1)), cell(time_gabp(a, b, Device::cpu)));
    }
  }
}

/// Starts the driver, and loads both libraries' kernels.
void warm_up() {
  const Stopwatch clock;
  kernels::cuda_backend();
  cudaDeviceProp device{};
  cudaGetDeviceProperties(&device, 0);
  fmt::print("{}; the driver started in {:.0f} ms\n", device.name, 1e3 * clock.seconds());
  const Matrix a = generate("poisson3d", 100'000);
  const std::vector<double> b = normal_vector(a.size());
  time_gabp(a, b, Device::cuda);
  time_peer(a, b, Preconditioner::jacobi, never);
  time_peer(a, b, Preconditioner::incomplete_cholesky, never);
}

void run(std::vector<std::string> parts) {
  if (parts.empty()) parts = {"sweep", "suite", "sizes"};
  std::vector<void (*)()> chosen;
  for (const std::string& part : parts) {
    chosen.push_back(part == "sweep" ? sweep : part == "suite" ? suite : part == "sizes" ? sizes : nullptr);
    if (chosen.back() == nullptr)
      throw std::invalid_argument("usage: gabp-bench-cuda [sweep] [suite] [sizes]");
  }
  warm_up();
  for (const auto part : chosen) part();
}

}  // namespace
}  // namespace gabp::bench

int main(int argc, char** argv) {
  try {
    gabp::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
