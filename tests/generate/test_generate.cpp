#include <Eigen/SparseCholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "gabp/generate.hpp"
#include "generate/neighbours.hpp"
#include "generate/random.hpp"
#include "support/catch.hpp"

using namespace gabp;

namespace {

bool positive_definite(const Matrix& a) {
  std::vector<Eigen::Triplet<double>> entries;
  for (Index i = 0; i < a.size(); ++i) {
    entries.emplace_back(i, i, a.diagonal()[i]);
    for (Index k = a.row_start()[i]; k < a.row_start()[i + 1]; ++k) {
      entries.emplace_back(i, a.columns()[k], a.values()[k]);
    }
  }
  Eigen::SparseMatrix<double> sparse(a.size(), a.size());
  sparse.setFromTriplets(entries.begin(), entries.end());
  return Eigen::SimplicialLLT<Eigen::SparseMatrix<double>>(sparse).info() == Eigen::Success;
}

std::vector<double> times(const Matrix& a, const std::vector<double>& x) {
  std::vector<double> y(x.size());
  a.multiply(x, y);
  return y;
}

Index degree(const Matrix& a, Index i) { return a.row_start()[i + 1] - a.row_start()[i]; }

}  // namespace

TEST_CASE("every family is positive definite, down to the smallest size") {
  REQUIRE(families().size() == 12);
  for (const FamilyInfo& family : families()) {
    for (const int size : {1, 2, 5, 30, 1500}) {
      CAPTURE(family.name, size);
      const Matrix a = generate(family.name, size);
      CHECK(a.size() > 0);
      CHECK(positive_definite(a));
    }
  }
}

TEST_CASE("families have their stated size and density") {
  struct Expected {
    std::string name;
    Index rows;
    double nonzeros_per_row;
  };
  const std::vector<Expected> all{
      {"poisson2d", 4096, 4.94},  {"poisson3d", 4096, 6.63}, {"anisotropic2d", 4096, 4.94},
      {"porous3d", 4096, 6.63},   {"heat3d", 4096, 6.63},    {"image2d", 4096, 4.94},
      {"mesh2d", 62 * 62, 6.87},  {"random_graph", 4096, 5}, {"social_graph", 4096, 6.6},
      {"power_grid", 4096, 3.45}, {"knn_graph", 2048, 11.4}, {"elasticity3d", 540, 38.2}};
  for (const Expected& expected : all) {
    CAPTURE(expected.name);
    const Matrix a = generate(expected.name, 4096);
    CHECK(a.size() == expected.rows);
    CHECK(static_cast<double>(a.nonzeros()) / a.size() == Approx(expected.nonzeros_per_row).epsilon(0.04));
  }
}

TEST_CASE("the seed alone decides a random family") {
  for (const char* name :
       {"porous3d", "image2d", "mesh2d", "random_graph", "social_graph", "power_grid", "knn_graph"}) {
    CAPTURE(name);
    const auto fingerprint = [name](int seed) {
      const Matrix a = generate(name, 400, seed);
      return times(a, normal_vector(a.size()));
    };
    CHECK(fingerprint(1) == fingerprint(1));
    CHECK(fingerprint(1) != fingerprint(2));
  }
}

TEST_CASE("a product of sines is an eigenvector of the constant-coefficient grids") {
  constexpr int side = 9;
  const double angle = std::acos(-1.0) / (side + 1);
  std::vector<double> mode(side * side);
  for (int i = 0; i < side * side; ++i) {
    const int row = i / side;
    mode[i] = std::sin(angle * (i % side + 1)) * std::sin(2 * angle * (row + 1));
  }
  for (const auto& [name, across] : {std::pair{"poisson2d", 1.0}, std::pair{"anisotropic2d", 1e-3}}) {
    const double eigenvalue = 2 - 2 * std::cos(angle) + across * (2 - 2 * std::cos(2 * angle));
    const std::vector<double> image = times(generate(name, side * side), mode);
    for (int i = 0; i < side * side; ++i) CHECK(image[i] == Approx(eigenvalue * mode[i]).margin(1e-14));
  }
}

TEST_CASE("heat3d keeps a constant temperature") {
  const std::vector<double> ones(125, 1);
  CHECK(times(generate("heat3d", 125), ones) == ones);
}

TEST_CASE("mesh2d is an irregular Delaunay mesh: no coupling is positive") {
  const Matrix a = generate("mesh2d", 10'000);
  CHECK(*std::max_element(a.values().begin(), a.values().end()) < 1e-12);
  Index largest_degree = 0;
  for (Index i = 0; i < a.size(); ++i) largest_degree = std::max(largest_degree, degree(a, i));
  CHECK(largest_degree > 8);  // Cutting cells in two without flipping gives at most eight.
}

TEST_CASE("elasticity3d stores no energy in a rotation, and the right energy in a stretch") {
  constexpr int side = 5;
  const Matrix a = generate("elasticity3d", 24 * side * side * side);
  std::vector<double> rotation;
  std::vector<double> stretch;
  for (int node = side * side; node < side * side * side; ++node) {
    const std::array<int, 3> p{node / (side * side), node / side % side, node % side};
    rotation.insert(rotation.end(), {1.0 * p[1], 1.0 * (p[2] - p[0]), -1.0 * p[1]});
    stretch.insert(stretch.end(), {1.0 * p[0], 0, 0});
  }
  const std::vector<double> force = times(a, rotation);
  for (Index i = 3 * side * side; i < a.size(); ++i) CHECK(std::abs(force[i]) < 1e-13);  // Off the clamp.
  const double energy = std::inner_product(stretch.begin(), stretch.end(), times(a, stretch).begin(), 0.0);
  CHECK(energy == Approx(0.7 / (1.3 * 0.4) * std::pow(side - 1, 3)));  // (λ + 2μ) · volume
}

TEST_CASE("the k-d tree agrees with a search of all pairs") {
  constexpr std::size_t count = 5;
  generators::Random random(7);
  std::vector<generators::KdTree<3>::Point> points(300);
  for (auto& point : points) point = {random.normal(), random.normal(), random.normal()};
  const auto nearest = generators::KdTree<3>(points).nearest_to_each(count);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto distance = [&](Index j) {
      return std::hypot(points[i][0] - points[j][0], points[i][1] - points[j][1],
                        points[i][2] - points[j][2]);
    };
    std::vector<Index> order(points.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](Index p, Index q) { return distance(p) < distance(q); });
    for (std::size_t k = 0; k < count; ++k) REQUIRE(nearest[i * count + k].point == order[k + 1]);
  }
}

TEST_CASE("normal_vector has the moments of a standard normal") {
  const std::vector<double> numbers = normal_vector(100'000, 3);
  const auto moment = [&](int power) {
    double sum = 0;
    for (const double number : numbers) sum += std::pow(number, power);
    return sum / static_cast<double>(numbers.size());
  };
  CHECK(std::abs(moment(1)) < 0.015);
  CHECK(moment(2) == Approx(1).margin(0.02));
  CHECK(moment(4) == Approx(3).margin(0.15));
}

TEST_CASE("normal_vector follows from the Mersenne Twister that the standard fixes") {
  // Box and Muller's transform of 14514284786278117030 and 4620546740167642908, the first outputs for seed
  // 5489.
  const double u = 14514284786278117030.0 / 0x1p64;
  const double v = 4620546740167642908.0 / 0x1p64;
  const double expected = std::sqrt(-2 * std::log(1 - u)) * std::cos(2 * std::acos(-1.0) * v);
  CHECK(normal_vector(1, 5489)[0] == Approx(expected).epsilon(1e-11));
}

TEST_CASE("generate refuses an unknown family and an impossible size") {
  CHECK_THROWS_AS(generate("poisson4d", 100), InputError);
  for (const std::int64_t size : {std::int64_t{0}, std::int64_t{-5}, std::int64_t{1} << 40}) {
    CHECK_THROWS_AS(generate("poisson2d", size), InputError);
  }
}
