#include "gabp/marginals.hpp"

#include <hwy/targets.h>

#include <complex>
#include <numbers>
#include <numeric>

#include "analysis/marginals/triangular.hpp"
#include "gabp/generate.hpp"
#include "marginals/oracles.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace gabp::test {
namespace {

using enum MarginalMethod;

/// Judges variances, log-determinant and means by what the result says of itself.
void require_as_stated(const Marginals& found, const DenseInverse& truth, std::span<const double> b = {}) {
  INFO(name(found.method) << " " << found.cause);
  REQUIRE(found.success);
  CHECK(mean_error(found.variances, truth.diagonal()) <= (found.exact ? 1e-10 : found.variance_error));
  CHECK(std::abs(found.log_determinant - truth.log_determinant) <=
        (found.exact ? 1e-10 : found.log_determinant_error));
  if (!b.empty()) CHECK(relative_error(found.means, truth.times(b)) < (found.exact ? 1e-10 : 1e-5));
}

void require_covariances(const Marginals& found, std::span<const VariablePair> pairs,
                         const DenseInverse& truth) {
  REQUIRE(found.covariances.size() == pairs.size());
  double worst = 0;
  for (std::size_t k = 0; k < pairs.size(); ++k)
    worst = std::max(worst, std::abs(found.covariances[k] - truth(pairs[k].first, pairs[k].second)));
  CHECK(worst < 1e-10);
}

std::vector<VariablePair> random_pairs(Dice& dice, Index size, int count) {
  std::vector<VariablePair> pairs(count);
  for (VariablePair& pair : pairs) pair = {dice.below(size), dice.below(size)};
  return pairs;
}

Matrix side_by_side(const std::vector<Matrix>& blocks) {
  std::vector<Entry> entries;
  Index size = 0;
  for (const Matrix& block : blocks) {
    for (const Entry& entry : entries_of(block))
      entries.push_back({size + entry.row, size + entry.column, entry.value});
    size += block.size();
  }
  return Matrix::from_entries(size, entries);
}

Matrix shifted(const Matrix& a, double shift) {
  return changed(a, [&](Index i, Index j, double value) { return i == j ? value + shift : value; });
}

/// A random network's Laplacian, with each variable tied to ground by `tie`.
Matrix grounded_network(Dice& dice, Index size, double tie) {
  std::vector<Entry> edges = random_edges(dice, size, 3 * size);
  for (Entry& edge : edges) edge.value = -1;
  return shifted(with_diagonal(size, edges, 1), tie - 1e-3);
}

}  // namespace

TEST_CASE("exact marginals agree with a dense inverse") {
  Dice dice(1);
  // Forests, sparse factors, and cliques of several panels.
  for (const auto& [size, extra] : {std::pair{2, 0}, {60, 0}, {12, 9}, {90, 40}, {150, 300}, {260, 2500}}) {
    const Matrix a = with_diagonal(size, random_edges(dice, size, extra), 1.05);
    const DenseInverse truth(a);
    const std::vector<double> b = dice.vector(size);
    const Marginals found = marginals(a, b, {.method = exact});
    CHECK(found.exact);
    CHECK(found.method == (extra == 0 ? two_pass : junction_tree));
    require_as_stated(found, truth, b);
    const std::vector<VariablePair> pairs = random_pairs(dice, size, 30);
    require_covariances(marginals(a, {}, {.pairs = pairs}), pairs, truth);
  }
}

TEST_CASE("threads that share the cliques give a grid's known inverse") {
  constexpr int side = 24;
  const Marginals found =
      marginals(generate("poisson3d", side * side * side), {}, {.method = exact, .threads = 3});
  const auto angle = [](int k) { return std::numbers::pi * (k + 1) / (side + 1); };
  double trace = 0;
  double log_determinant = 0;
  for (int k = 0; k < side * side * side; ++k) {
    const double eigenvalue = 6 - 2 * (std::cos(angle(k % side)) + std::cos(angle(k / side % side)) +
                                       std::cos(angle(k / side / side)));
    trace += 1 / eigenvalue;
    log_determinant += std::log(eigenvalue);
  }
  CHECK(std::abs(std::accumulate(found.variances.begin(), found.variances.end(), 0.0) / trace - 1) < 1e-12);
  CHECK(std::abs(found.log_determinant / log_determinant - 1) < 1e-12);
}

TEST_CASE("a chain agrees with a Kalman smoother") {
  constexpr Index size = 500;
  const StateSpace model{.first_variance = 3, .decay = 0.95, .drift = 0.2, .noise = 1.5};
  const std::vector<double> z = Dice(2).vector(size);
  std::vector<Entry> lower{{0, 0, 1 / model.first_variance}};
  std::vector<double> b;
  for (Index t = 0; t < size; ++t) {
    lower.push_back({t, t, 1 / model.noise + (t > 0 ? 1 / model.drift : 0)});
    if (t > 0) lower.push_back({t, t - 1, -model.decay / model.drift});
    if (t > 0) lower.push_back({t - 1, t - 1, model.decay * model.decay / model.drift});
    b.push_back(z[t] / model.noise);
  }
  const Marginals found =
      marginals(Matrix::from_entries(size, lower, Triangle::lower), b, {.pairs = {{3, 4}}});
  const auto [means, variances] = model.smooth(z);
  CHECK(found.method == two_pass);
  CHECK(relative_error(found.means, means) < 1e-12);
  CHECK(mean_error(found.variances, variances) < 1e-12);
}

TEST_CASE("plain GaBP has its known bias on poisson_p10, and is never the default") {
  const Matrix a = paper_matrix("poisson_p10");
  const Marginals usual = marginals(a);
  const Marginals plain = marginals(a, {}, {.method = gabp});
  CHECK(std::abs(usual.log_determinant - 121.129) < 5e-4);
  CHECK(std::abs(plain.log_determinant - 123.880) < 5e-4);
  CHECK(std::abs(mean_error(plain.variances, usual.variances) - 0.175) < 5e-4);
  CHECK((!plain.exact && std::isinf(plain.variance_error) && std::isinf(plain.log_determinant_error)));
  CHECK(marginals(paper_matrix("e2_chord_040"), {}, {.method = gabp}).status == Status::diverged);
  CHECK(marginals(a, {}, {.method = two_pass}).status == Status::not_a_forest);
}

TEST_CASE("a triangle with cancelled entries and negative pivots is inverted") {
  constexpr Index size = 70;
  Dice dice(3);
  std::vector<std::int64_t> start{0};
  std::vector<std::int64_t> row;
  std::vector<double> value;
  std::vector<std::vector<Entry>> rows(size);
  for (Index j = 0; j < size; ++j) {
    for (Index i = j; i >= 0; --i) {
      if (i != j && dice.below(12) != 0) continue;
      row.push_back(i);
      value.push_back(i == j ? (j % 3 == 0 ? -2 : 2) : dice.real(-1, 1));
      rows[i].push_back({i, j, value.back()});
    }
    start.push_back(std::ssize(row));
  }
  std::vector<Entry> product;
  for (const auto& entries : rows)
    for (const Entry& p : entries)
      for (const Entry& q : entries) product.push_back({p.column, q.column, p.value * q.value});
  const DenseInverse truth(size, product);
  const std::vector<VariablePair> pairs = random_pairs(dice, size, 20);
  const Findings found = invert_triangle({size, start.data(), row.data(), value.data()}, pairs, 1);
  CHECK(mean_error(found.variances, truth.diagonal()) < 1e-10);
  CHECK(std::abs(found.log_determinant - truth.log_determinant) < 1e-10);
  require_covariances({.covariances = found.covariances}, pairs, truth);
}

TEST_CASE("sampling stays within the errors that it states") {
  Dice dice(4);
  // Dominant with local errors, with one mode that all variables share, with both signs, and not dominant.
  for (const Matrix& a :
       {generate("heat3d", 216), generate("random_graph", 200),
        with_diagonal(200, random_edges(dice, 200, 400), 1.1), generate("elasticity3d", 2000)}) {
    const DenseInverse truth(a);
    const std::vector<double> b = dice.vector(a.size());
    for (const std::uint64_t seed : {1, 2, 3}) {
      const Marginals found = marginals(a, b, {.method = sampling, .accuracy = 0.1, .seed = seed});
      CHECK((!found.exact && found.samples > 0 && found.variance_error <= 0.1));
      CHECK(found.log_determinant_error < 0.1 * a.size());
      require_as_stated(found, truth, b);
    }
  }
}

TEST_CASE("long chains of samples bring no bias") {
  // With levels of regions, with one region, with a global mode, and with rows between the threads.
  const auto [family, size, accuracy] =
      GENERATE(std::tuple{"porous3d", 512, 0.004}, std::tuple{"random_graph", 3000, 0.004},
               std::tuple{"knn_graph", 1000, 0.004}, std::tuple{"poisson3d", 8000, 0.015});
  INFO(family);
  const Matrix a = generate(family, size);
  const Marginals truth = marginals(a, {}, {.method = exact});
  const Marginals found = marginals(a, {}, {.method = sampling, .accuracy = accuracy, .threads = 2});
  CHECK(found.samples > 32);
  CHECK(found.variance_error <= accuracy);
  CHECK(mean_error(found.variances, truth.variances) <= found.variance_error);
  CHECK(std::abs(found.log_determinant - truth.log_determinant) <= found.log_determinant_error);
}

TEST_CASE("each instruction set samples rightly") {
  const Matrix a = generate("poisson3d", 343);
  const DenseInverse truth(a);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    INFO(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    const Marginals found = marginals(a, {}, {.method = sampling, .accuracy = 0.003});
    CHECK(found.samples > 32);
    require_as_stated(found, truth);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("the default samples only where that is cheaper, and repeats") {
  const Matrix a = generate("heat3d", 8000);
  const Marginals found = marginals(a);
  const Marginals truth = marginals(a, {}, {.accuracy = 1e-9});
  CHECK(found.method == sampling);
  CHECK(truth.method == junction_tree);
  CHECK(found.variance_error <= 0.01);
  CHECK(mean_error(found.variances, truth.variances) <= found.variance_error);
  CHECK(mean_error(found.variances, truth.variances) > found.variance_error / 3);
  CHECK(std::abs(found.log_determinant - truth.log_determinant) <= found.log_determinant_error);
  CHECK(marginals(a).variances == found.variances);
  CHECK(marginals(a, {}, {.seed = 2}).variances != found.variances);
  CHECK(marginals(generate("poisson2d", 8000)).method == junction_tree);
  CHECK(marginals(a, {}, {.cancelled = [] { return true; }}).status == Status::stopped);
}

TEST_CASE("the sum-to-zero condition gives the pseudo-inverse of each floating component") {
  Dice dice(5);
  const Matrix loopy = with_diagonal(60, random_edges(dice, 60, 120), 1).laplacian(0);
  const Matrix tree = with_diagonal(9, random_edges(dice, 9, 0), 1).laplacian(0);
  const Matrix lone = Matrix::from_entries(1, {});
  const std::vector<Entry> repelling{{0, 0, 3}, {1, 1, 1.5}, {2, 2, 1.5}, {1, 0, -1.5}, {2, 0, -1.5}};
  std::vector<Entry> triangle = repelling;
  triangle.insert(triangle.end(), {{2, 1, 0.25}, {1, 1, -0.25}, {2, 2, -0.25}});
  const bool dominant = GENERATE(true, false);
  const Matrix a = side_by_side({loopy, generate("poisson2d", 16), tree, lone,
                                 Matrix::from_entries(3, dominant ? repelling : triangle, Triangle::lower)});
  const DenseInverse truth = DenseInverse::pseudo(a, {{0, 60}, {76, 85}, {85, 86}, {86, 89}});
  const std::vector<double> b = dice.vector(a.size());
  for (const MarginalMethod method : {exact, sampling}) {
    const Marginals found = marginals(a, b, {.method = method, .accuracy = 0.05, .sum_to_zero = true});
    CHECK(found.constrained_components == 4);
    require_as_stated(found, truth, b);
  }
  const std::vector<VariablePair> pairs = random_pairs(dice, a.size(), 40);
  require_covariances(marginals(a, {}, {.sum_to_zero = true, .pairs = pairs}), pairs, truth);
  const std::vector<double> constant(9, 0.1);
  const Marginals on_tree = marginals(tree, constant, {.sum_to_zero = true});
  require_as_stated(on_tree, DenseInverse::pseudo(tree, {{0, 9}}));
  CHECK(on_tree.means == std::vector<double>(9, 0.0));
  const Matrix cut =
      changed(loopy, [](Index i, Index j, double value) { return i == j ? value * (1 - 1e-13) : value; });
  require_as_stated(marginals(cut, {}, {.sum_to_zero = true}), DenseInverse::pseudo(loopy, {{0, 60}}));
}

TEST_CASE("every route refuses a matrix that is not positive definite") {
  const Matrix grid = generate("poisson2d", 400);
  const double least = 4 - 4 * std::cos(std::numbers::pi / 21);
  const Matrix laplacian = grid.laplacian(0);
  const std::vector<Entry> twins{{0, 0, 1}, {1, 1, 1}, {1, 0, 1}};
  const std::vector<std::pair<Matrix, std::string>> cases{
      {shifted(grid, -1.001 * least), "indefinite"},
      {chorded_cycle(0.51), "indefinite"},
      {paper_matrix("shental_toy_tree"), "indefinite"},
      {side_by_side({grid, Matrix::from_entries(2, twins, Triangle::lower)}), "singular"},
      {changed(laplacian, [](Index, Index, double value) { return 0.1 * std::abs(value); }), "singular"},
      {side_by_side({grid, laplacian}), "row 401"},
      {changed(grid, [](Index i, Index j, double value) { return i == 6 && j == 6 ? 0 : value; }), "row 7"},
      {changed(grid, [](Index, Index, double value) { return -value; }), "negate"}};
  for (const auto& [a, cause] : cases) {
    for (const MarginalMethod method : {automatic, exact, sampling, gabp}) {
      const Marginals found = marginals(a, std::vector<double>(a.size(), 1), {.method = method});
      INFO(name(method) << ": " << found.cause << "; expected " << cause);
      CHECK((!found.success && found.status == Status::not_definite));
      CHECK(found.cause.find(cause) != std::string::npos);
      CHECK((found.variances.empty() && found.means.empty()));
    }
  }
  CHECK(marginals(shifted(grid, -0.999 * least)).success);
}

TEST_CASE("a faint tie to ground is never lost in the tolerance of a solve") {
  // Its own variable has the variance 1 / tie, and all the others nearly so.
  for (const double tie : {0x1p-22, 0x1p-44}) {
    const Matrix a = changed(generate("poisson3d", 216).laplacian(0), [&](Index i, Index j, double value) {
      return i + j == 0 ? value + tie : value;
    });
    const Marginals found = marginals(a, {}, {.method = sampling, .accuracy = 0.3});
    CHECK(found.success == (tie > 1e-9));
    if (found.success) CHECK(mean_error(found.variances, std::vector(216, 1 / tie)) <= found.variance_error);
  }
}

TEST_CASE("a mode that all variables share is counted, and not sampled") {
  Dice dice(7);
  const Matrix network = with_diagonal(300, random_edges(dice, 300, 900), 1).laplacian(0);
  const Matrix a =
      changed(network, [](Index i, Index j, double value) { return i + j == 0 ? value + 0.25 : value; });
  const DenseInverse truth(a);
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Marginals found = marginals(a, {}, {.method = sampling, .seed = seed});
    require_as_stated(found, truth);
    CHECK(found.variance_error <= 0.01);
    CHECK(found.samples < 500);
  }
}

TEST_CASE("so is one that alternates in sign, or that lies in a corner of a well held model") {
  Dice dice(5);
  const Matrix loose = grounded_network(dice, 60, 1e-3);
  const Matrix alternating =
      changed(loose, [](Index i, Index j, double value) { return (i + j) % 2 == 0 ? value : -value; });
  for (const Matrix& a : {alternating, side_by_side({loose, grounded_network(dice, 600, 30)})}) {
    const Marginals found = marginals(a, {}, {.method = sampling});
    CHECK(found.samples < 100);
    require_as_stated(found, DenseInverse(a));
  }
}

TEST_CASE("the log-determinant's interval allows for a lone small eigenvalue") {
  Dice dice(6);
  // No mode is counted at this accuracy, and short runs of the Lanczos process hardly see it.
  const Matrix a = side_by_side({grounded_network(dice, 20, 1e-3), grounded_network(dice, 500, 3)});
  const double truth = DenseInverse(a).log_determinant;
  int misses = 0;
  for (std::uint64_t seed = 1; seed <= 400; ++seed) {
    const Marginals found = marginals(a, {}, {.method = sampling, .accuracy = 0.3, .seed = seed});
    misses += std::abs(found.log_determinant - truth) > found.log_determinant_error ? 1 : 0;
  }
  CHECK(misses <= 2);  // A 99.9% interval passes 99 times in 100.
}

TEST_CASE("rounding to float does not bias tightly tied variables") {
  for (const double tie : {1.1e-4, 1.3e-4}) {
    const Matrix pair = Matrix::from_entries(
        2, std::vector<Entry>{{0, 0, 1 + tie}, {1, 1, 1 + tie}, {1, 0, -1}}, Triangle::lower);
    const Matrix a = side_by_side(std::vector(50, pair));
    require_as_stated(marginals(a, {}, {.method = sampling, .accuracy = 3e-5}), DenseInverse(a));
  }
}

TEST_CASE("awkward systems") {
  const MarginalOptions options{.method = GENERATE(exact, sampling), .accuracy = 0.05};
  const Matrix grid = generate("heat3d", 125);
  Dice dice(6);
  const std::vector<double> b = dice.vector(grid.size());

  const Matrix penalised =
      changed(grid, [](Index i, Index j, double value) { return i == j && i % 9 == 0 ? 1e30 : value; });
  require_as_stated(marginals(penalised, b, options), DenseInverse(penalised), b);
  const auto unit = [](Index i) { return std::pow(10.0, 60 * (i % 3 - 1)); };
  const Matrix mixed =
      changed(grid, [&](Index i, Index j, double value) { return value * unit(i) * unit(j); });
  require_as_stated(marginals(mixed, {}, options), DenseInverse(mixed));
  for (const double scale : {1e-200, 1e200}) {
    const Matrix scaled = changed(
        grid, [&](Index i, Index j, double value) { return value * (i % 2 == j % 2 ? scale : -scale); });
    const Marginals found = marginals(scaled, {}, options);
    CHECK(mean_error(found.variances, DenseInverse(scaled).diagonal()) <=
          std::max(1e-10, found.variance_error));
  }

  std::vector<Entry> entries = entries_of(grid);
  std::erase_if(entries, [](const Entry& entry) { return entry.row % 7 == 0 && entry.row != entry.column; });
  const Matrix known = Matrix::from_entries(grid.size(), entries);
  REQUIRE(!known.known_value_entries().empty());
  require_as_stated(marginals(known, b, options), DenseInverse(known), b);

  const Matrix one = Matrix::from_entries(1, std::vector<Entry>{{0, 0, 4}});
  require_as_stated(marginals(one, std::vector{2.0}, options), DenseInverse(one), std::vector{2.0});
  const Marginals none = marginals(Matrix(), {}, options);
  CHECK((none.success && none.variances.empty() && none.log_determinant == 0));
}

TEST_CASE("a complex unknown counts once") {
  // The inverse of [2 i; −i 3] is [3 −i; i 2] / 5.
  using Complex = std::complex<double>;
  const std::vector<Index> start{0, 2, 4};
  const std::vector<Index> column{0, 1, 0, 1};
  const std::vector<Complex> value{2, {0, 1}, {0, -1}, 3};
  const Matrix a = Matrix::from_csr(CsrView<Index, Complex>{start, column, value});
  const Marginals found = marginals(a, std::vector<double>{5, 0, 0, 0, 0, 0, 5, 0}, {.pairs = {{0, 1}}});
  CHECK(mean_error(found.variances, std::vector{0.6, 0.4}) < 1e-14);
  CHECK(std::abs(found.log_determinant - std::log(5)) < 1e-14);
  CHECK(relative_error(found.covariances, std::vector{0.0, -0.2}) < 1e-14);
  CHECK(relative_error(found.means, std::vector<double>{3, 0, 0, 1, 0, -1, 2, 0}) < 1e-14);
  const Matrix real = generate("heat3d", 125);
  require_as_stated(marginals(real.as_complex(), {}, {.method = sampling}), DenseInverse(real));
}

TEST_CASE("bad requests for marginals throw") {
  const Matrix a = chorded_cycle(0.2);
  CHECK_THROWS_AS(marginals(a, std::vector<double>(5)), InputError);
  CHECK_THROWS_AS(marginals(a, std::vector<double>(4, NAN)), InputError);
  CHECK_THROWS_AS(marginals(a, {}, {.accuracy = 0}), InputError);
  CHECK_THROWS_AS(marginals(a, {}, {.pairs = {{0, 4}}}), InputError);
  CHECK_THROWS_AS(marginals(a, {}, {.method = sampling, .pairs = {{0, 1}}}), InputError);
  CHECK_THROWS_AS(marginals(a, {}, {.method = gabp, .sum_to_zero = true}), InputError);
  CHECK_THROWS_AS(marginal_method_named("bethe"), InputError);
}

}  // namespace gabp::test
