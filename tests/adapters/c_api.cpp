#include <array>
#include <cmath>
#include <complex>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gabp/gabp.h"
#include "support/catch.hpp"

namespace {

using Complex = std::complex<double>;
using MatrixHandle = std::unique_ptr<gabp_matrix, decltype(&gabp_matrix_free)>;
using SolverHandle = std::unique_ptr<gabp_solver, decltype(&gabp_solver_free)>;

constexpr int n = 30;

bool has(int layout, int flag) { return (layout & flag) != 0; }

/// A Hermitian band whose real part is symmetric. Both are dominant.
Complex entry(int i, int j, int layout) {
  const int offset = i - j;
  const Complex value = offset == 0 ? 7 + i % 3 : Complex(-1, 0.3 * offset);
  return std::abs(offset) > 2 ? 0 : has(layout, GABP_COMPLEX) ? value : value.real();
}

void append(std::vector<double>& numbers, Complex value, int layout) {
  numbers.push_back(value.real());
  if (has(layout, GABP_COMPLEX)) numbers.push_back(value.imag());
}

/// The band in a layout, with its indices in falling order, and b = Ax for a known x.
template <class I>
struct Arrays {
  explicit Arrays(int flags = 0) : layout(flags), start{has(flags, GABP_ONE_BASED)} {
    const auto solution = [&](int i) { return Complex(std::sin(i), has(layout, GABP_COMPLEX) ? i : 0); };
    for (int outer = 0; outer < n; ++outer) {
      Complex sum = 0;
      for (int inner = n - 1; inner >= 0; --inner) {
        sum += entry(outer, inner, layout) * solution(inner);
        const auto [i, j] = has(layout, GABP_BY_COLUMNS) ? std::pair(inner, outer) : std::pair(outer, inner);
        const bool left_out = (has(layout, GABP_LOWER) && j > i) || (has(layout, GABP_UPPER) && j < i);
        if (left_out || entry(i, j, layout) == 0.0) continue;
        index.push_back(inner + start[0]);
        append(value, entry(i, j, layout), layout);
      }
      start.push_back(static_cast<I>(index.size()) + start[0]);
      append(x, solution(outer), layout);
      append(b, sum, layout);
    }
  }
  bool operator==(const Arrays&) const = default;

  gabp_code create(gabp_matrix** matrix) const {
    const auto entries = static_cast<I>(index.size());
    if constexpr (sizeof(I) == sizeof(int32_t)) {
      return gabp_matrix_from_csr32(n, entries, start.data(), index.data(), value.data(), layout, matrix);
    } else {
      return gabp_matrix_from_csr64(n, entries, start.data(), index.data(), value.data(), layout, matrix);
    }
  }
  [[nodiscard]] MatrixHandle matrix() const {
    gabp_matrix* made = nullptr;
    REQUIRE(create(&made) == GABP_OK);
    return {made, gabp_matrix_free};
  }
  /// The matrix is freed at once.
  [[nodiscard]] SolverHandle solver(const gabp_options& options) const {
    gabp_solver* made = nullptr;
    REQUIRE(gabp_solver_create(matrix().get(), &options, &made) == GABP_OK);
    return {made, gabp_solver_free};
  }

  int layout;
  std::vector<I> start;
  std::vector<I> index;
  std::vector<double> value;
  std::vector<double> x;
  std::vector<double> b;
};

void check_close(const std::vector<double>& x, const std::vector<double>& expected, double factor = 1) {
  for (std::size_t i = 0; i < x.size(); ++i) REQUIRE(std::abs(factor * x[i] - expected[i]) < 1e-9);
}

void check_refused(gabp_code code, const char* word) {
  const std::string message = gabp_last_error();
  CAPTURE(message, word);
  CHECK(code == GABP_BAD_INPUT);
  CHECK(message.find(word) != std::string::npos);
}

TEMPLATE_TEST_CASE("C: every layout is solved and left unchanged", "", int32_t, int64_t) {
  const int layout = GENERATE(range(0, 2 * GABP_COMPLEX));
  if (has(layout, GABP_LOWER) && has(layout, GABP_UPPER)) return;
  CAPTURE(layout);
  const Arrays<TestType> arrays(layout);
  std::vector<double> x(arrays.b.size(), NAN);
  gabp_result result{};
  CHECK(gabp_solve(arrays.solver({.tolerance = 1e-13}).get(), arrays.b.data(), x.data(), &result) == GABP_OK);
  check_close(x, arrays.x);
  CHECK((std::string(result.status) == "converged" && result.residual <= 1e-13 && result.iterations > 0));
  CHECK(arrays == Arrays<TestType>(layout));
}

TEST_CASE("C: guesses, new values, new options and the preconditioner") {
  Arrays<int32_t> arrays;
  const SolverHandle solver = arrays.solver({});
  std::vector<double> x = arrays.x;
  gabp_result result{};
  CHECK(gabp_solve_from(solver.get(), arrays.b.data(), x.data(), &result) == GABP_OK);
  CHECK(result.iterations == 0);

  for (double& value : arrays.value) value *= 2;
  CHECK(gabp_solver_update(solver.get(), arrays.matrix().get()) == GABP_OK);
  const gabp_options exact{.method = "junction-tree"};
  CHECK(gabp_solver_set_options(solver.get(), &exact) == GABP_OK);
  x = arrays.b;
  CHECK(gabp_solve(solver.get(), x.data(), x.data(), &result) == GABP_OK);
  CHECK(std::string(result.method) == "junction-tree");
  check_close(x, arrays.x, 2);
  x = arrays.b;
  CHECK(gabp_precondition(solver.get(), x.data(), x.data()) == GABP_OK);
  check_close(x, arrays.x, 2);
}

TEST_CASE("C: an unfinished solve has a code and a status") {
  const Arrays<int32_t> arrays;
  std::vector<double> x(n);
  gabp_result result{};
  const auto solve = [&](const gabp_options& options) {
    return gabp_solve(arrays.solver(options).get(), arrays.b.data(), x.data(), &result);
  };
  CHECK(solve({.method = "jacobi", .max_iterations = 2}) == GABP_NOT_SOLVED);
  CHECK((std::string(result.status) == "iteration_limit" && result.iterations == 2));
  int64_t last = 3;
  const auto stop = [](int64_t iteration, double /*residual*/, void* context) -> int {
    return iteration == *static_cast<int64_t*>(context);
  };
  CHECK(solve({.method = "jacobi", .callback = stop, .context = &last}) == GABP_NOT_SOLVED);
  CHECK((std::string(result.status) == "stopped" && result.iterations == 3));
  CHECK(solve({.callback = [](int64_t, double, void*) -> int { throw std::bad_alloc(); }}) ==
        GABP_OUT_OF_MEMORY);
  CHECK(solve({.callback = [](int64_t, double, void*) -> int { throw 1; }}) == GABP_INTERNAL_ERROR);
}

TEST_CASE("C: invalid arrays are reported") {
  const auto refuse = [](int layout, const char* word, const auto& spoil) {
    Arrays<int64_t> arrays(layout);
    const MatrixHandle earlier = arrays.matrix();
    gabp_matrix* matrix = earlier.get();
    spoil(arrays);
    check_refused(arrays.create(&matrix), word);
    CHECK(matrix == nullptr);
  };
  refuse(0, "outside", [](auto& a) { a.index[4] = int64_t{1} << 32; });
  refuse(GABP_ONE_BASED | GABP_LOWER, "outside", [](auto& a) { a.index[4] = 0; });
  refuse(GABP_ONE_BASED, "must start at 0", [](auto& a) { a.layout = 0; });
  refuse(0, "must not decrease", [](auto& a) { a.start[3] = 1; });
  refuse(0, "promise", [](auto& a) { a.start[n] += 1000; });
  refuse(0, "finite", [](auto& a) { a.value[5] = NAN; });
  refuse(GABP_UPPER, "not symmetric", [](auto& a) { a.layout = 0; });
  refuse(0, "layout", [](auto& a) { a.layout = 64; });
  refuse(GABP_COMPLEX, "entry (2, 0) is not the conjugate of entry (0, 2)",
         [](auto& a) { a.value[1] *= -1; });
  refuse(GABP_COMPLEX | GABP_LOWER, "entry (0, 0) is not real", [](auto& a) { a.value[1] = 1; });
  refuse(GABP_COMPLEX, "entry (0, 2) is inf", [](auto& a) { a.value[1] = INFINITY; });
}

TEST_CASE("C: variances and the log-determinant agree with a dense elimination") {
  const int layout = GENERATE(0, int{GABP_COMPLEX});
  std::array<std::array<Complex, n>, n> inverse;
  for (int k = 0; k < n * n; ++k) inverse[k / n][k % n] = entry(k / n, k % n, layout);
  double log_determinant = 0;
  for (int k = 0; k < n; ++k) {  // Gauss-Jordan, in place.
    const Complex pivot = std::exchange(inverse[k][k], 1);
    log_determinant += std::log(pivot.real());
    for (Complex& value : inverse[k]) value /= pivot;
    for (int i = 0; i < n; ++i) {
      const Complex factor = i == k ? 0 : std::exchange(inverse[i][k], 0);
      for (int j = 0; j < n; ++j) inverse[i][j] -= factor * inverse[k][j];
    }
  }
  const MatrixHandle matrix = Arrays<int32_t>(layout).matrix();
  std::vector<double> variances(n);
  gabp_marginal_result result{};
  const auto mean_error = [&] {
    double sum = 0;
    for (int i = 0; i < n; ++i) sum += std::abs(variances[i] / inverse[i][i].real() - 1);
    return sum / n;
  };
  CHECK(gabp_marginals(matrix.get(), nullptr, variances.data(), nullptr) == GABP_OK);
  CHECK(mean_error() < 1e-13);
  const gabp_marginal_options options{.method = "sampling", .accuracy = 1e-3, .seed = 5};
  CHECK(gabp_marginals(matrix.get(), &options, variances.data(), &result) == GABP_OK);
  CHECK((std::string(result.status) == "converged" && std::string(result.method) == "sampling"));
  CHECK((mean_error() <= result.variance_error && result.variance_error <= 1e-3));
  CHECK(std::abs(result.log_determinant - log_determinant) <= result.log_determinant_error);
}

TEST_CASE("C: a Laplacian has marginals only under the sum-to-zero condition") {
  const std::array<int32_t, 3> start{0, 1, 3};
  const std::array<int32_t, 3> column{0, 0, 1};
  const std::array<double, 3> value{1, -1, 1};
  gabp_matrix* made = nullptr;
  REQUIRE(gabp_matrix_from_csr32(2, 3, start.data(), column.data(), value.data(), GABP_LOWER, &made) ==
          GABP_OK);
  const MatrixHandle matrix(made, gabp_matrix_free);
  std::vector<double> variances{7, 7};
  gabp_marginal_result result{};
  CHECK(gabp_marginals(made, nullptr, variances.data(), &result) == GABP_NOT_SOLVED);
  CHECK(std::string(gabp_last_error()).find("singular") != std::string::npos);
  CHECK((variances[0] == 7 && std::isnan(result.log_determinant)));
  gabp_marginal_options options{.sum_to_zero = 1};
  CHECK(gabp_marginals(made, &options, variances.data(), &result) == GABP_OK);
  check_close({variances[0], variances[1], result.log_determinant}, {0.25, 0.25, std::log(2)});

  check_refused(gabp_marginals(nullptr, &options, variances.data(), nullptr), "matrix is null");
  check_refused(gabp_marginals(made, &options, nullptr, nullptr), "variances is null");
  options.accuracy = -1;
  check_refused(gabp_marginals(made, &options, variances.data(), nullptr), "accuracy");
}

TEST_CASE("C: null pointers and bad options are reported") {
  const Arrays<int32_t> arrays;
  gabp_matrix* matrix = nullptr;
  const int32_t* start = arrays.start.data();
  check_refused(gabp_matrix_from_csr32(n, 9, start, nullptr, arrays.value.data(), 0, &matrix),
                "column is null");
  check_refused(gabp_matrix_from_csr32(-1, 0, start, nullptr, nullptr, 0, &matrix), "negative");
  check_refused(arrays.create(nullptr), "matrix is null");

  gabp_solver* solver = nullptr;
  check_refused(gabp_solver_create(nullptr, nullptr, &solver), "matrix is null");
  for (const auto& [options, word] : std::array<std::pair<gabp_options, const char*>, 3>{
           {{{.method = "gmres"}, "gabp-cg"}, {{.tolerance = -1}, "tolerance"}, {{.device = 7}, "device"}}}) {
    check_refused(gabp_solver_create(arrays.matrix().get(), &options, &solver), word);
  }
  std::vector<double> x(n, NAN);
  check_refused(gabp_solve(nullptr, x.data(), x.data(), nullptr), "solver is null");
  check_refused(gabp_solve(arrays.solver({}).get(), nullptr, x.data(), nullptr), "right-hand side is null");
  check_refused(gabp_solve(arrays.solver({}).get(), x.data(), x.data(), nullptr), "finite");
}

}  // namespace
