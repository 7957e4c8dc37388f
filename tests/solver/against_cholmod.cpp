// Solutions beside CHOLMOD's. GABP_TEST_MATRICES may name further positive definite files, separated by
// colons.
#include <cholmod.h>

#include <cstdlib>
#include <sstream>

#include "systems.hpp"

namespace gabp::test {
namespace {

std::vector<double> cholmod_solution(const Matrix& a, const std::vector<double>& b) {
  cholmod_common common;
  cholmod_start(&common);
  const std::vector<Entry> entries = entries_of(a);
  cholmod_triplet* triplets =
      cholmod_allocate_triplet(b.size(), b.size(), entries.size(), 1, CHOLMOD_REAL, &common);
  for (const Entry& entry : entries) {
    if (entry.row > entry.column) continue;
    static_cast<int*>(triplets->i)[triplets->nnz] = entry.row;
    static_cast<int*>(triplets->j)[triplets->nnz] = entry.column;
    static_cast<double*>(triplets->x)[triplets->nnz++] = entry.value;
  }
  cholmod_sparse* matrix = cholmod_triplet_to_sparse(triplets, 0, &common);
  cholmod_factor* factor = cholmod_analyze(matrix, &common);
  cholmod_factorize(matrix, factor, &common);
  REQUIRE(common.status == CHOLMOD_OK);
  cholmod_dense* right = cholmod_zeros(b.size(), 1, CHOLMOD_REAL, &common);
  std::ranges::copy(b, static_cast<double*>(right->x));
  cholmod_dense* solution = cholmod_solve(CHOLMOD_A, factor, right, &common);
  std::vector<double> x(static_cast<double*>(solution->x), static_cast<double*>(solution->x) + b.size());
  cholmod_free_dense(&solution, &common);
  cholmod_free_dense(&right, &common);
  cholmod_free_factor(&factor, &common);
  cholmod_free_sparse(&matrix, &common);
  cholmod_free_triplet(&triplets, &common);
  cholmod_finish(&common);
  return x;
}

void compare(const Matrix& a, std::initializer_list<Method> methods, Device device) {
  const std::vector<double> b = times(a, random_b(a));
  const std::vector<double> reference = cholmod_solution(a, b);
  verified(a, b, {.device = device});
  for (const Method method : methods) {
    CAPTURE(name(method));
    const Solved tight =
        verified(a, b, {.method = method, .device = device, .threads = 2, .tolerance = 1e-13});
    CHECK(relative_error(tight.x, reference) < 1e-6);
    if (method != Method::automatic) CHECK(tight.result.method == method);
  }
}

TEST_CASE("every family agrees with CHOLMOD") {
  for (const FamilyInfo& family : families()) {
    CAPTURE(family.name);
    for (const Device device : devices())
      compare(generate(family.name, 7000), {Method::automatic, Method::gabp_cg, Method::gabp_multilevel},
              device);
    compare(generate(family.name, 1000), {Method::junction_tree, Method::cg, Method::minres}, Device::cpu);
  }
}

TEST_CASE("the routes in single precision agree with CHOLMOD to double precision") {
  for (const Device device : devices()) {
    const Matrix a = generate("image2d", 64'000);
    CHECK(Solver(a, {.device = device}).summary().find("float") != std::string::npos);
    compare(a, {Method::gabp_multilevel}, device);
    compare(shifted(generate("poisson2d", 64'000), 0.1), {Method::gabp_cg}, device);
  }
}

TEST_CASE("files agree with CHOLMOD") {
  const char* more = std::getenv("GABP_TEST_MATRICES");
  std::istringstream paths(std::string(GABP_MATRICES "/poisson_p10.mtx:") + (more != nullptr ? more : ""));
  for (std::string path; std::getline(paths, path, ':');) {
    CAPTURE(path);
    compare(read_matrix(path), {Method::automatic}, Device::cpu);
  }
}

}  // namespace
}  // namespace gabp::test
