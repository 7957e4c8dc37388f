// One set-up for many solves, new values, and threads.
#include <Eigen/Cholesky>
#include <atomic>
#include <cstdlib>
#include <new>
#include <numeric>
#include <thread>
#include <tuple>

#include "gabp/local.hpp"
#include "systems.hpp"

namespace {
std::atomic<std::size_t> allocations{0};
std::atomic<int> large_until_refusal{-1};

void* counted(std::size_t bytes, std::size_t alignment) {
  ++allocations;
  void* block = nullptr;
  if (posix_memalign(&block, alignment, bytes + 1) != 0) throw std::bad_alloc();
  return block;
}
}  // namespace

void* operator new(std::size_t bytes) { return counted(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return operator new(bytes); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  if (large_until_refusal >= 0 && large_until_refusal-- == 0) throw std::bad_alloc();
  return counted(bytes, static_cast<std::size_t>(alignment));
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { operator delete(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  operator delete(block);
}

namespace gabp::test {
namespace {

constexpr std::array reusable{Method::automatic,     Method::gabp_cg, Method::gabp_multilevel,
                              Method::junction_tree, Method::cg,      Method::minres};

TEST_CASE("a repeated solve allocates nothing and gives the same bits") {
  for (const Matrix& a :
       {generate("mesh2d", 7000), generate("power_grid", 7000), generate("mesh2d", 5000).laplacian(0)}) {
    const std::vector<double> b = times(a, random_b(a));
    for (const Method method : reusable) {
      CAPTURE(name(method), a.size());
      const Options options{.method = method, .threads = 2};
      const std::size_t at_start = allocations;
      Solver solver(a, options);
      REQUIRE(allocations > at_start);
      std::vector<double> x(b.size());
      REQUIRE(solver.solve(times(a, random_b(a, 2)), x).success);
      const std::size_t before = allocations;
      const Result again = solver.solve(b, x);
      const std::size_t during = allocations - before;
      CHECK(during == 0);
      CHECK(again.setup_seconds == 0);
      CHECK(x == verified(a, b, options).x);
    }
  }
}

TEST_CASE("a repeated solve by a stationary method allocates nothing") {
  const Matrix a = generate("heat3d", 8000);
  const std::vector<double> b = random_b(a);
  std::vector<double> x(b.size());
  for (const Method method :
       {Method::gabp_sync, Method::gabp_damped, Method::gabp_serial, Method::gabp_async,
        Method::gabp_residual, Method::gabp_reweighted, Method::gabp_loaded, Method::jacobi, Method::sor}) {
    CAPTURE(name(method));
    Solver solver(a, {.method = method, .threads = 2, .damping = 0.1, .loading = 0.1, .tolerance = 1e-4});
    const std::size_t before = allocations;
    const bool success = solver.solve(b, x).success && solver.solve(b, x).success;
    const std::size_t during = allocations - before;
    CHECK(success);
    CHECK(during == 0);
  }
}

TEST_CASE("the same thread count gives the same bits") {
  for (const Matrix& a : {generate("poisson2d", 52'000), generate("random_graph", 52'000)}) {
    for (const Method method : {Method::gabp_cg, Method::gabp_multilevel}) {
      const Options options{.method = method, .threads = 3, .tolerance = 1e-3};
      const Solved first = verified(a, random_b(a), options);
      CHECK(first.result.threads == 3);
      CHECK(first.x == solved(a, random_b(a), options).x);
    }
  }
  CHECK(verified(generate("poisson2d", 10'000), std::vector(10'000, 1.0), {.threads = 3}).result.threads ==
        1);
}

TEST_CASE("threads marginalise as much as one, and repeat their bits") {
  const Matrix band = shifted(beam(60'000), 1e-3);
  const Solved exact = verified(band, random_b(band), {.threads = 3});
  CHECK(exact.result.iterations == 1);
  const Matrix grid = generate("power_grid", 80'000);
  CHECK(verified(grid, random_b(grid), {.threads = 3}).x == solved(grid, random_b(grid), {.threads = 3}).x);
}

TEST_CASE("new values, a new sign and a new pattern are all taken") {
  const Device device = GENERATE(from_range(devices()));
  for (const char* family : {"image2d", "power_grid"}) {
    const Matrix first = generate(family, 4900);
    const Matrix other = changed(first, [](Index i, Index j, double value) {
      return i == j ? 2 * value : value * (1 + (i + j) % 3 / 2.0);
    });
    const Matrix negative = changed(first, [](Index, Index, double value) { return -1e40 * value; });
    for (const Method method : {Method::automatic, Method::gabp_multilevel, Method::junction_tree}) {
      Solver solver(first,
                    {.method = method, .device = method == Method::junction_tree ? Device::cpu : device});
      for (const Matrix& a : {other, first, negative, first.laplacian(0), generate("mesh2d", 900)}) {
        CAPTURE(family, name(method), a.diagonal()[0]);
        solver.update(a);
        const std::vector<double> b = times(a, random_b(a));
        std::vector<double> x(b.size());
        CHECK(solver.solve(b, x).success);
        CHECK(true_residual(a, b, x) <= 1.01e-8);
      }
    }
  }
}

TEST_CASE("entries that are zero to rounding are left out, and come back when they get values") {
  const Matrix grid = generate("poisson3d", 8000);
  const auto with_links_at = [&](Index stride, double value) {
    return changed(grid, [=](Index i, Index j, double old) { return i - j == stride ? value : old; });
  };
  for (const Method method : {Method::gabp_cg, Method::gabp_multilevel, Method::junction_tree}) {
    Solver solver(grid, {.method = method});
    const std::string whole = solver.summary();
    for (const auto& [stride, value] : {std::pair{1, 1e-18}, {1, 0.0}, {20, 0.0}, {20, -1.0}}) {
      CAPTURE(name(method), stride, value);
      const Matrix a = with_links_at(stride, value);
      solver.update(a);
      CHECK((solver.summary() == whole) == (value == -1));
      const std::vector<double> b = random_b(a);
      std::vector<double> x(b.size());
      CHECK(solver.solve(b, x).success);
      CHECK(true_residual(a, b, x) <= 1.01e-8);
    }
  }
}

TEST_CASE("a course that earlier values chose gives way where a new solver would succeed") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    Matrix a = with_diagonal(40, random_edges(dice, 40, 60), 1.01);
    const std::vector<double> b = random_b(a);
    std::vector<double> x(b.size());
    Solver solver(a, {.tolerance = 1e-8});
    for (int step = 0; step < 8; ++step) {
      const Entry entry = entries_of(a)[dice.below(static_cast<Index>(a.nonzeros()))];
      const double value = dice.real(-2, 2) * std::array{1.0, 1.0, 1e-12, 1e12}[dice.below(4)];
      a = changed(
          a, [&](Index i, Index j, double old) { return i == entry.row && j == entry.column ? value : old; });
      solver.update(a);
      CAPTURE(seed, step);
      if (!solver.solve(b, x).success) CHECK_FALSE(solved(a, b, {.tolerance = 1e-8}).result.success);
    }
  }
}

TEST_CASE("new values keep the regions") {
  const Matrix a = generate("image2d", 10'000);
  const Matrix even = changed(a, [](Index i, Index j, double) { return i == j ? 4.0 : -1.0; });
  Solver solver(a, {.method = Method::gabp_multilevel});
  const std::string levels = solver.summary();
  REQUIRE(Solver(even, {.method = Method::gabp_multilevel}).summary() != levels);
  solver.update(even);
  CHECK(solver.summary() == levels);
}

TEST_CASE("regions that no longer fit the values are found again") {
  const auto weak_along = [](Index stride) {
    return shifted(changed(generate("poisson2d", 10'000),
                           [=](Index i, Index j, double) { return i - j == stride ? 1e-3 : 1.0; })
                       .laplacian(0),
                   1e-6);
  };
  Solver solver(weak_along(1), {.method = Method::gabp_multilevel});
  const std::vector<double> b = random_b(solver.matrix());
  std::vector<double> x(b.size());
  REQUIRE(solver.solve(b, x).success);
  solver.update(weak_along(100));
  const std::int64_t on_old_regions = solver.solve(b, x).iterations;
  solver.update(weak_along(100));
  CHECK(2 * solver.solve(b, x).iterations < on_old_regions);
}

TEST_CASE("repeats move to a factorisation, announced or not, but not while the values keep changing") {
  const Matrix a = generate("mesh2d", 6000);
  const std::vector<double> b = random_b(a);
  std::vector<double> x(b.size());
  const auto method_after = [&](Solver<> solver, int solves, bool changing) {
    for (int k = 1; k < solves; ++k) {
      REQUIRE(solver.solve(b, x).success);
      if (changing) solver.update(shifted(a, 1e-4 * k));
    }
    return solver.solve(b, x).method;
  };
  CHECK(method_after(Solver(a), 3, false) == Method::gabp_multilevel);
  CHECK(method_after(Solver(a, {.expected_solves = 500}), 2, false) == Method::junction_tree);
  CHECK(method_after(Solver(a), 30, false) == Method::junction_tree);
  CHECK(method_after(Solver(a), 30, true) == Method::gabp_multilevel);
}

TEST_CASE("threads solve at once with one set-up, also when they change course") {
  const Device device = GENERATE(from_range(devices()));
  for (const Matrix& a : {generate("mesh2d", 7000), shifted(beam(2000), 1e-6)}) {
    const Options options{.device = device, .threads = 1};
    const Solver shared(a, options);
    std::vector<std::vector<double>> x(3, std::vector<double>(a.size()));
    {
      std::vector<std::jthread> threads;
      threads.reserve(x.size());
      for (unsigned k = 0; k < x.size(); ++k)
        threads.emplace_back([&, k] { (void)shared.share().solve(random_b(a, k), x[k]); });
    }
    for (unsigned k = 0; k < x.size(); ++k) CHECK(x[k] == verified(a, random_b(a, k), options).x);
  }
}

TEST_CASE("a local solver that ran out of memory never goes on with the old matrix") {
  const Matrix a = generate("poisson2d", 900);
  const std::vector<double> b = random_b(a);
  int refusals = 0;
  for (bool refused = true; refused; refusals += int{refused}) {
    LocalSolver solver(a, b);
    solver.add_a(0, 0, 1);
    large_until_refusal = refusals;
    try {
      static_cast<void>(solver.solve());
      refused = false;
    } catch (const std::bad_alloc&) {
      REQUIRE(solver.solve().success);
    }
    large_until_refusal = -1;
    REQUIRE(true_residual(solver.matrix(), b, solver.x()) <= 1e-8);
  }
  CHECK(refusals > 3);
}

TEST_CASE("the preconditioner is linear, symmetric and positive") {
  const auto dot = [](const auto& u, const auto& v) {
    return std::inner_product(u.begin(), u.end(), v.begin(), 0.0);
  };
  for (const Matrix& a :
       {generate("mesh2d", 7000), generate("power_grid", 7000), generate("elasticity3d", 7000)}) {
    for (const Method method :
         {Method::automatic, Method::gabp_cg, Method::gabp_multilevel, Method::junction_tree}) {
      CAPTURE(name(method), a.size());
      Solver solver(a, {.method = method});
      const auto apply = [&](std::vector<double> r) {
        solver.precondition(r, r);
        return r;
      };
      const std::vector<double> u = random_b(a, 1);
      const std::vector<double> v = random_b(a, 2);
      std::vector<double> sum(u.size());
      std::vector<double> sum_of_images = apply(v);
      const std::vector<double> image = apply(u);
      for (std::size_t i = 0; i < u.size(); ++i) {
        sum[i] = 3 * u[i] + v[i];
        sum_of_images[i] += 3 * image[i];
      }
      CHECK(relative_error(apply(sum), sum_of_images) < 1e-9);
      CHECK(dot(v, image) == Approx(dot(u, apply(v))).epsilon(1e-7));
      CHECK(dot(u, image) > 0);
    }
  }
  std::vector<double> r(100, 1);
  CHECK_THROWS_AS(Solver(generate("poisson2d", 100), {.method = Method::jacobi}).precondition(r, r),
                  InputError);
}

TEST_CASE("the cycle stays positive where a constraint ties several variables") {
  const Matrix grid = generate("poisson2d", 900);
  const Index n = grid.size();
  for (const auto& [tied, apart, weight] : {std::tuple{3, 1, 100.0}, {3, 97, 100.0}, {4, 97, 3.0}}) {
    std::vector<Entry> entries = entries_of(grid);
    for (Index i = 0; i < tied; ++i) {
      for (Index j = 0; j < tied; ++j) entries.push_back({310 + i * apart, 310 + j * apart, weight});
    }
    Solver solver(Matrix::from_entries(n, entries), {.method = Method::gabp_multilevel});
    Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(n, n);
    for (Index j = 0; j < n; ++j) {
      const std::span column(inverse.col(j).data(), n);
      solver.precondition(column, column);
    }
    CHECK(inverse.llt().info() == Eigen::Success);
  }
}

}  // namespace
}  // namespace gabp::test
