#include "cli/input.hpp"

#include "cli/least_squares.hpp"
#include "gabp/generate.hpp"

namespace gabp::cli {
namespace {

ReadOptions read_options(const InputArguments& arguments, int threads) {
  return {.laplacian = arguments.laplacian, .threads = threads, .allow_complex = true};
}

/// Makes A and b complex if either is.
Problem in_one_field(Problem problem) {
  if (problem.b.is_complex) {
    problem.a = problem.a.as_complex();
  } else if (problem.a.is_complex()) {
    problem.b = problem.b.as_complex();
  }
  return problem;
}

}  // namespace

std::vector<std::string> InputArguments::files() const {
  std::vector<std::string> named{matrix};
  if (rhs_is_a_file()) named.push_back(rhs);
  if (!weights.empty()) named.push_back(weights);
  return named;
}

Index unknowns(const Matrix& a) { return a.is_complex() ? a.size() / 2 : a.size(); }

Index unknowns(const Problem& problem) {
  return problem.measured ? problem.measured->h.columns() : unknowns(problem.a);
}

Problem read_problem(const InputArguments& arguments, int threads) {
  if (arguments.least_squares) return read_measurements(arguments, threads);
  const ReadOptions options = read_options(arguments, threads);
  return pose_problem(arguments.rhs.empty() ? read_system(arguments.matrix, options)
                                            : System{read_matrix(arguments.matrix, options)},
                      arguments, threads);
}

Problem pose_problem(System system, const InputArguments& arguments, int threads) {
  const ReadOptions options = read_options(arguments, threads);
  auto [a, own_b] = std::move(system);
  const Index n = unknowns(a);
  if (own_b) return in_one_field({a, std::move(*own_b), "archive"});
  if (arguments.rhs_is_a_file())
    return in_one_field({a, read_columns(arguments.rhs, n, options), arguments.rhs});
  if (arguments.rhs == "ones") return in_one_field({a, {n, 1, std::vector<double>(n, 1.0)}, "ones"});

  Columns b{a.size(), 1, std::vector<double>(a.size()), a.is_complex()};
  std::vector<double> x = normal_vector(a.size(), arguments.seed);
  a.multiply(x, b.values);
  if (arguments.laplacian == 0.0) x.clear();  // Any constant may be added to a solution.
  return {a, std::move(b), "random", std::move(x)};
}

}  // namespace gabp::cli
