#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <new>

#include "gabp/adapter.hpp"
#include "gabp/gabp.h"
#include "gabp/marginals.hpp"
#include "sparse/assembly.hpp"

struct gabp_matrix {
  gabp::Matrix held;
};
struct gabp_solver {
  gabp::Solver<> held;
};

namespace gabp {
namespace {

using Complex = std::complex<double>;

/// Of a fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 1024> last_error{};

gabp_code fail(gabp_code code, std::string_view message) noexcept {
  last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return code;
}

/// Runs `body`, which returns a code or nothing, and turns every exception into a code.
template <class Body>
gabp_code guarded(const Body& body) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return GABP_OK;
    } else {
      return body();
    }
  } catch (const InputError& error) {
    return fail(GABP_BAD_INPUT, error.what());
  } catch (const std::bad_alloc&) {
    return fail(GABP_OUT_OF_MEMORY, "out of memory; free some, or solve a smaller system");
  } catch (const std::exception& error) {
    return fail(GABP_INTERNAL_ERROR, error.what());
  } catch (...) {
    return fail(GABP_INTERNAL_ERROR, "an unknown exception was thrown");
  }
}

template <class T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) throw InputError(fmt::format("{} is null; pass a valid pointer", name));
  return *pointer;
}

/// `count` values of type T, which for a complex T are pairs of the caller's doubles.
template <class T, class Given>
std::span<T> array(Given* first, std::int64_t count, std::string_view name) {
  if (count > 0) required(first, name);
  return {reinterpret_cast<T*>(first), static_cast<std::size_t>(count)};
}

Triangle triangle_of(int layout) {
  constexpr int all = GABP_LOWER | GABP_UPPER | GABP_ONE_BASED | GABP_BY_COLUMNS | GABP_COMPLEX;
  if ((layout & ~all) != 0)
    throw InputError(fmt::format("the layout is {}; use the flags of gabp.h", layout));
  const bool lower = (layout & GABP_LOWER) != 0;
  const bool upper = (layout & GABP_UPPER) != 0;
  return lower == upper ? Triangle::both : lower ? Triangle::lower : Triangle::upper;
}

template <class I>
gabp_code create_matrix(I n, I entries, const I* row_start, const I* column, const double* value, int layout,
                        gabp_matrix** matrix) {
  const auto read = [&]<class Scalar>(Scalar /*type*/) {
    return Matrix::from_csr(
        CsrView<I, Scalar>{.row_start = array<const I>(row_start, std::int64_t{n} + 1, "row_start"),
                           .column = array<const I>(column, entries, "column"),
                           .value = array<const Scalar>(value, entries, "value"),
                           .triangle = triangle_of(layout),
                           .base = (layout & GABP_ONE_BASED) != 0 ? 1 : 0,
                           .by_columns = (layout & GABP_BY_COLUMNS) != 0});
  };
  return guarded([&] {
    required(matrix, "matrix") = nullptr;
    if (n < 0 || entries < 0) {
      throw InputError(fmt::format("n is {} and entries is {}; neither may be negative", n, entries));
    }
    require_indexable(n, "rows");
    *matrix = new gabp_matrix{(layout & GABP_COMPLEX) != 0 ? read(Complex()) : read(double())};
  });
}

Options options_of(const gabp_options* given) {
  Options options;
  if (given == nullptr) return options;
  if (given->device != GABP_DEVICE_CPU && given->device != GABP_DEVICE_CUDA) {
    throw InputError(fmt::format("the device is {}; use GABP_DEVICE_CPU or GABP_DEVICE_CUDA", given->device));
  }
  options.device = given->device == GABP_DEVICE_CUDA ? Device::cuda : Device::cpu;
  options.threads = given->threads;
  if (given->method != nullptr) options.method = method_named(given->method);
  if (given->tolerance != 0) options.tolerance = given->tolerance;
  if (given->max_iterations != 0) options.max_iterations = given->max_iterations;
  if (given->time_limit != 0) options.time_limit = given->time_limit;
  if (given->expected_solves != 0) options.expected_solves = given->expected_solves;
  if (given->callback != nullptr) {
    options.callback = [callback = given->callback, context = given->context](const Progress& progress) {
      return callback(progress.iteration, progress.residual, context) == 0;
    };
  }
  return options;
}

/// Calls use(solver, in, out) with spans of the matrix's own scalars.
template <class Use>
auto with_vectors(gabp_solver* handle, const double* in, double* out, const Use& use) {
  Solver<>& solver = required(handle, "solver").held;
  const auto call = [&]<class Scalar>(Scalar /*type*/, Index n) {
    return use(solver, array<const Scalar>(in, n, "the right-hand side"),
               array<Scalar>(out, n, "the solution"));
  };
  const Matrix& a = solver.matrix();
  return a.is_complex() ? call(Complex(), a.size() / 2) : call(double(), a.size());
}

gabp_code solve_arrays(gabp_solver* handle, const double* b, double* x, adapter::Start start,
                       gabp_result* out) {
  return guarded([&] {
    const Result result = with_vectors(handle, b, x, [start](Solver<>& solver, auto rhs, auto solution) {
      return adapter::solve(solver, rhs, solution, start);
    });
    if (out != nullptr) {  // The names are views of whole string literals.
      *out = {name(result.status).data(), name(result.method).data(), result.iterations,   result.residual,
              result.scaled_residual,     result.setup_seconds,       result.solve_seconds};
    }
    return result.success ? GABP_OK : fail(GABP_NOT_SOLVED, describe(result.status));
  });
}

MarginalOptions options_of(const gabp_marginal_options* given) {
  if (given == nullptr) return {};
  MarginalOptions options{.sum_to_zero = given->sum_to_zero != 0, .threads = given->threads};
  if (given->method != nullptr) options.method = marginal_method_named(given->method);
  if (given->accuracy != 0) options.accuracy = given->accuracy;
  if (given->seed != 0) options.seed = given->seed;
  return options;
}

gabp_code find_marginals(const Matrix& a, const MarginalOptions& options, double* variances,
                         gabp_marginal_result* out) {
  const auto room = array<double>(variances, a.is_complex() ? a.size() / 2 : a.size(), "variances");
  const Marginals found = marginals(a, {}, options);
  const auto known = [&](double value) { return found.success ? value : std::nan(""); };
  if (out != nullptr) {
    *out = {name(found.status).data(), name(found.method).data(), known(found.log_determinant),
            known(found.log_determinant_error), known(found.variance_error)};
  }
  std::ranges::copy(found.variances, room.begin());
  return found.success ? GABP_OK : fail(GABP_NOT_SOLVED, found.cause);
}

}  // namespace
}  // namespace gabp

using gabp::guarded;
using gabp::required;

gabp_code gabp_matrix_from_csr32(int32_t n, int32_t entries, const int32_t* row_start, const int32_t* column,
                                 const double* value, int layout, gabp_matrix** matrix) {
  return gabp::create_matrix(n, entries, row_start, column, value, layout, matrix);
}

gabp_code gabp_matrix_from_csr64(int64_t n, int64_t entries, const int64_t* row_start, const int64_t* column,
                                 const double* value, int layout, gabp_matrix** matrix) {
  return gabp::create_matrix(n, entries, row_start, column, value, layout, matrix);
}

void gabp_matrix_free(gabp_matrix* matrix) { delete matrix; }

gabp_code gabp_solver_create(const gabp_matrix* matrix, const gabp_options* options, gabp_solver** solver) {
  return guarded([&] {
    required(solver, "solver") = nullptr;
    *solver = new gabp_solver{gabp::Solver(required(matrix, "matrix").held, gabp::options_of(options))};
  });
}

gabp_code gabp_solver_update(gabp_solver* solver, const gabp_matrix* matrix) {
  return guarded([&] { required(solver, "solver").held.update(required(matrix, "matrix").held); });
}

gabp_code gabp_solver_set_options(gabp_solver* solver, const gabp_options* options) {
  return guarded(
      [&] { gabp::adapter::set_options(required(solver, "solver").held, gabp::options_of(options)); });
}

void gabp_solver_free(gabp_solver* solver) { delete solver; }

gabp_code gabp_solve(gabp_solver* solver, const double* b, double* x, gabp_result* result) {
  return gabp::solve_arrays(solver, b, x, gabp::adapter::Start::zero, result);
}

gabp_code gabp_solve_from(gabp_solver* solver, const double* b, double* x, gabp_result* result) {
  return gabp::solve_arrays(solver, b, x, gabp::adapter::Start::guess, result);
}

gabp_code gabp_precondition(gabp_solver* solver, const double* r, double* z) {
  return guarded([&] {
    gabp::with_vectors(solver, r, z, [](gabp::Solver<>& held, auto in, auto out) {
      gabp::adapter::precondition(held, in, out);
    });
  });
}

gabp_code gabp_marginals(const gabp_matrix* matrix, const gabp_marginal_options* options, double* variances,
                         gabp_marginal_result* result) {
  return guarded([&] {
    return gabp::find_marginals(required(matrix, "matrix").held, gabp::options_of(options), variances,
                                result);
  });
}

const char* gabp_last_error() { return gabp::last_error.data(); }
const char* gabp_version() { return GABP_VERSION; }
