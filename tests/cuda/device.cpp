// What is particular to a GPU. The kernel and solver tests run there too.
#include <functional>

#include "gabp/generate.hpp"
#include "gabp/solver.hpp"
#include "kernels/array.hpp"
#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/oracle.hpp"

namespace gabp::test {
namespace {

bool has_gpu() { return devices().back() == Device::cuda; }

/// The message of the InputError that `action` throws.
std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no refusal";
}

/// Rows for teams of every size: single ones up to a hub, and whole slices of equally long ones.
std::vector<Entry> edges_of_every_length(Dice& dice, Index size) {
  std::vector<Entry> edges = random_edges(dice, size, size / 2);
  Index row = 0;
  for (const Index length : {7, 20, 50, 130, 300, 700}) {
    for (int copy = 0; copy < 35; ++copy, ++row) {
      for (Index k = 0; k < length; ++k)
        edges.push_back({size - 1 - (row * 31 + k) % (size / 2), row, dice.real(-1, 1)});
    }
  }
  for (Index i = row + 1; i < size; ++i) edges.push_back({i, row, dice.real(-1, 1)});
  return edges;
}

Result checked_solve(Solver<>& solver, const std::vector<double>& b, std::vector<double>& x) {
  x.resize(b.size());
  Result result = solver.solve(b, x);
  CHECK(result.status == Status::converged);
  CHECK(true_residual(solver.matrix(), b, x) <= 1e-8);
  return result;
}

}  // namespace

TEST_CASE("each method solves rows of every length, the ordered ones as the host does") {
  if (!has_gpu()) return;
  Dice dice(1);
  const Matrix a = with_diagonal(3000, edges_of_every_length(dice, 3000), 1.1);
  const std::vector<double> b = dice.vector(a.size());
  for (const Method method : {Method::gabp_sync, Method::gabp_damped, Method::gabp_async, Method::gabp_serial,
                              Method::gabp_reweighted, Method::jacobi, Method::gauss_seidel, Method::sor,
                              Method::cg, Method::minres, Method::gabp_cg, Method::gabp_multilevel}) {
    for (const int expected_solves : {1, 2}) {  // Two freeze the precisions from the start.
      CAPTURE(name(method), expected_solves);
      Options options{.method = method, .threads = 2, .expected_solves = expected_solves, .damping = 0.3};
      Solver host(a, options);
      options.device = Device::cuda;
      Solver device(a, options);
      std::vector<double> x;
      const std::int64_t on_host = checked_solve(host, b, x).iterations;
      const std::int64_t on_device = checked_solve(device, b, x).iterations;
      const bool same_order =
          method != Method::gabp_async && method != Method::gabp_cg && method != Method::gabp_multilevel;
      if (same_order) CHECK(std::abs(on_device - on_host) <= 1);
      if (!host.variances().empty()) CHECK(relative_error(device.variances(), host.variances()) < 1e-7);
    }
  }
}

TEST_CASE("a system with more rows than the device has threads is solved, to the same bits each time") {
  if (!has_gpu()) return;
  const Matrix a = generate("heat3d", 1'200'000);
  const std::vector<double> b = normal_vector(a.size());
  for (const Method method : {Method::gabp_sync, Method::cg, Method::gabp_cg, Method::gabp_multilevel}) {
    CAPTURE(name(method));
    Solver solver(a, {.method = method, .device = Device::cuda});
    std::vector<double> first;
    std::vector<double> second;
    CHECK(checked_solve(solver, b, first).iterations == checked_solve(solver, b, second).iterations);
    CHECK((first == second));
  }
}

TEST_CASE("auto stays on the device for repeated solves that the host would factorise for") {
  if (!has_gpu()) return;
  const Matrix a = generate("poisson2d", 200'000);
  Solver solver(a, {.device = Device::cuda, .expected_solves = 100});
  std::vector<double> x;
  for (int solve = 0; solve < 3; ++solve) {
    CHECK(checked_solve(solver, normal_vector(a.size(), solve), x).method == Method::gabp_multilevel);
  }
}

TEST_CASE("marginalisation in stages is exact on a shallow tree, and shortens a long chain") {
  if (!has_gpu()) return;
  Dice dice(3);
  constexpr Index size = 3000;
  std::vector<Entry> chain;
  for (Index i = 1; i < size; ++i) chain.push_back({i, i - 1, dice.real(-1, 0)});
  std::vector<Entry> branches = random_edges(dice, size, 0);
  for (Entry& edge : branches) edge.value = -std::abs(edge.value);
  const std::vector<double> b = dice.vector(size);
  std::vector<double> x;
  Solver tree(with_diagonal(size, branches, 1.01), {.device = Device::cuda});
  CHECK(checked_solve(tree, b, x).iterations == 1);
  Solver path(with_diagonal(size, chain, 1.01), {.device = Device::cuda});
  CHECK(checked_solve(path, b, x).iterations < 10);
  CHECK(path.summary().find("level 1") != std::string::npos);
}

TEST_CASE("a method of the host's alone is refused") {
  if (!has_gpu()) return;
  const Method method =
      GENERATE(Method::gabp_residual, Method::gabp_tree, Method::gabp_loaded, Method::junction_tree);
  const auto set_up = [&] { Solver(chorded_cycle(0.3), {.method = method, .device = Device::cuda}); };
  CHECK(refusal(set_up).starts_with(std::string(name(method)) + " runs only on the cpu device"));
}

TEST_CASE("a request beyond the device's memory is refused, and the device goes on working", "[full]") {
  if (!has_gpu()) return;
  Solver solver(chorded_cycle(0.3), {.device = Device::cuda});
  const auto allocate = [] { kernels::Array<char>(kernels::cuda_backend(), std::size_t{1} << 44); };
  CHECK(refusal(allocate).starts_with("the CUDA device has too little free memory"));
  std::vector<double> x;
  CHECK(checked_solve(solver, {1, 2, 3, 4}, x).success);
}

// CTest runs this with every GPU hidden.
TEST_CASE("a missing device is refused", "[.missing]") {
  CHECK(refusal([] {
          Solver(chorded_cycle(0.3), {.device = Device::cuda});
        }).ends_with("or use the cpu device"));
}

}  // namespace gabp::test
