#include "cli/input.hpp"

#include "gabp/generate.hpp"

namespace gabp::cli {
namespace {

bool names_a_file(const std::string& rhs) { return !rhs.empty() && rhs != "ones" && rhs != "random"; }

}  // namespace

std::vector<std::string> InputArguments::files() const {
  if (names_a_file(rhs)) return {matrix, rhs};
  return {matrix};
}

Problem read_problem(const InputArguments& arguments, int threads) {
  const ReadOptions options{.laplacian = arguments.laplacian, .threads = threads};
  auto [a, own_b] = arguments.rhs.empty() ? read_system(arguments.matrix, options)
                                          : System{read_matrix(arguments.matrix, options)};
  if (own_b) return {a, std::move(*own_b), "archive"};
  if (names_a_file(arguments.rhs)) return {a, read_columns(arguments.rhs, a.size(), options), arguments.rhs};
  Columns b{a.size(), 1, std::vector<double>(a.size(), 1.0)};
  if (arguments.rhs == "ones") return {a, std::move(b), "ones"};

  std::vector<double> x = normal_vector(a.size(), arguments.seed);
  a.multiply(x, b.values);
  if (arguments.laplacian == 0.0) x.clear();  // Any constant may be added to a solution.
  return {a, std::move(b), "random", std::move(x)};
}

}  // namespace gabp::cli
