#include "gabp/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/table.hpp"

using namespace gabp;
using namespace gabp::test;

namespace {

using Entries = std::vector<Entry>;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Matrix assemble(Index size, const Entries& entries, Triangle triangle = Triangle::both) {
  return Matrix::from_entries(size, entries, triangle);
}

/// Through compressed rows, in which each row keeps the order of `entries`.
template <class I>
Matrix compress(Index size, Entries entries, Triangle triangle = Triangle::both, int base = 0) {
  std::ranges::stable_sort(entries, {}, &Entry::row);
  std::vector<I> start(size + 1);
  std::vector<I> column;
  std::vector<double> value;
  start[0] = base;
  for (const Entry& entry : entries) {
    ++start[entry.row + 1];
    column.push_back(entry.column + base);
    value.push_back(entry.value);
  }
  std::partial_sum(start.begin(), start.end(), start.begin());
  return Matrix::from_csr(CsrView<I>{start, column, value, triangle, base});
}

/// Small whole values, so that any order of summation is exact.
Table random_symmetric(Index size, std::mt19937& random) {
  Table table(size, std::vector<double>(size));
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j <= i; ++j) {
      if (j == 0 || random() % 4 == 0) table[i][j] = table[j][i] = static_cast<double>(random() % 19) - 9;
    }
  }
  return table;
}

Entries entries_of(const Table& table) {
  Entries entries;
  for (Index i = 0; i < std::ssize(table); ++i) {
    for (Index j = 0; j < std::ssize(table); ++j) {
      if (table[i][j] != 0) entries.push_back({i, j, table[i][j]});
    }
  }
  return entries;
}

bool has_sorted_symmetric_pattern(const Matrix& a) {
  const auto row = [&](Index i) {
    return a.columns().subspan(a.row_start()[i], a.row_start()[i + 1] - a.row_start()[i]);
  };
  for (Index i = 0; i < a.size(); ++i) {
    if (std::ranges::adjacent_find(row(i), std::greater_equal<>()) != row(i).end()) return false;
    for (const Index j : row(i)) {
      if (j == i || std::ranges::count(row(j), i) != 1) return false;
    }
  }
  return true;
}

}  // namespace

TEST_CASE("every way in gives the same matrix, whatever the order and duplicates") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 120; ++trial) {
    const auto size = static_cast<Index>(trial < 8 ? trial : random() % 90);
    const Table table = random_symmetric(size, random);
    Entries entries = entries_of(table);
    for (std::size_t k = 0, count = entries.size(); trial % 3 == 2 && k < count; k += 1 + random() % 3) {
      entries[k].value -= 2;
      entries.push_back({entries[k].row, entries[k].column, 2});
    }
    if (trial % 3 != 0) std::ranges::shuffle(entries, random);
    for (const Triangle part : {Triangle::both, Triangle::lower, Triangle::upper}) {
      for (const Matrix& a : {assemble(size, entries, part), compress<std::int32_t>(size, entries, part),
                              compress<std::int64_t>(size, entries, part, 1)}) {
        REQUIRE(table_of(a) == table);
        REQUIRE(has_sorted_symmetric_pattern(a));
      }
    }
  }
}

TEST_CASE("any one asymmetric entry is found") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 300; ++trial) {
    Table table = random_symmetric(12, random);
    for (Index i = 0; i < 12; ++i) table[i][i] = 0;  // So that no row is a known value.
    const auto i = static_cast<Index>(1 + random() % 11);
    const auto j = static_cast<Index>(random() % i);
    double& entry = trial % 2 == 0 ? table[i][j] : table[j][i];
    const std::array changes{0.0, -entry, entry * (1 + 1e-9)};
    entry = entry == 0 ? 1 : changes[trial % 3];
    const std::string pair = "(" + std::to_string(i) + ", " + std::to_string(j) + ")";
    CHECK_MENTIONS(refusal([&] { return assemble(12, entries_of(table)); }), pair);
    CHECK_MENTIONS(refusal([&] { return compress<std::int32_t>(12, entries_of(table)); }), pair);
  }
}

TEST_CASE("asymmetries that cancel in row and column sums are found, and the worst is named") {
  const Entries cycle{{0, 1, 1}, {1, 2, 1},   {2, 0, 1}, {1, 0, 2}, {2, 1, 2},
                      {0, 2, 2}, {0, 0, 900}, {1, 1, 9}, {2, 2, 9}};
  CHECK_MENTIONS(refusal([&] { return compress<std::int32_t>(3, cycle, Triangle::both, 1); }),
                 "entry (3, 2) is 2 but entry (2, 3) is 1, the worst of 3");
}

TEST_CASE("the other triangle is ignored, whatever it holds") {
  const Entries entries{{0, 0, 2}, {0, 1, not_a_number}, {1, 0, -1}, {1, 1, 3}};
  CHECK(table_of(assemble(2, entries, Triangle::lower)) == Table{{2, -1}, {-1, 3}});
  CHECK(table_of(compress<std::int32_t>(2, entries, Triangle::lower)) == Table{{2, -1}, {-1, 3}});
  CHECK_MENTIONS(refusal([&] { return assemble(2, entries, Triangle::upper); }), "(0, 1) is nan");
  CHECK_MENTIONS(refusal([&] { return compress<std::int32_t>(2, entries); }), "(0, 1) is nan");
}

TEST_CASE("rounding is judged against the two diagonal entries, at any scale") {
  for (const double s : {1e-200, 1.0, 1e200}) {
    Entries entries{
        {0, 0, 4 * s}, {1, 1, 5 * s}, {2, 2, 6 * s},    {0, 1, -s}, {1, 0, std::nextafter(-s, 0.0)},
        {1, 2, s},     {2, 1, s},     {0, 2, 1e-16 * s}};
    const Matrix a = assemble(3, entries);
    CHECK(table_of(a) == Table{{4 * s, -s, 1e-16 * s}, {-s, 5 * s, s}, {1e-16 * s, s, 6 * s}});
    entries.back().value = 1e-9 * s;
    CHECK_MENTIONS(refusal([&] { return assemble(3, entries); }), "not symmetric");
  }
  const Entries beside_a_large_row{{0, 0, 1e20}, {1, 1, 1}, {2, 2, 1}, {1, 2, 0.5}, {2, 1, 0.4}};
  CHECK_MENTIONS(refusal([&] { return assemble(3, beside_a_large_row); }), "not symmetric");
}

TEST_CASE("a penalty row gives way to an ordinary one") {
  CHECK(table_of(assemble(2, {{0, 0, 1e30}, {0, 1, -3}, {1, 0, -1}, {1, 1, 4}})) ==
        Table{{1e30, -1}, {-1, 4}});
  CHECK(table_of(assemble(2, {{0, 0, 4}, {0, 1, -1}, {1, 0, -3}, {1, 1, 1e30}})) ==
        Table{{4, -1}, {-1, 1e30}});
}

TEST_CASE("the symmetry tolerance can be raised for single precision") {
  const std::vector<std::int32_t> start{0, 2, 4};
  const std::vector<std::int32_t> column{0, 1, 0, 1};
  const std::vector<double> value{2, 1, 1 + 1e-7, 3};
  CsrView<std::int32_t> view{start, column, value};
  CHECK_MENTIONS(refusal([&] { return Matrix::from_csr(view); }), "not symmetric");
  view.symmetry_tolerance = 1e-5;
  CHECK(table_of(Matrix::from_csr(view)) == Table{{2, 1}, {1, 3}});
}

TEST_CASE("a row with only a diagonal entry is a known value") {
  Entries entries{{0, 0, 4}, {0, 1, -1}, {0, 2, -2}, {1, 0, -1}, {1, 1, 4}, {1, 2, -3}, {2, 2, 1e30}};
  SECTION("with its other entries removed") {}
  SECTION("with its other entries set to zero") { entries.insert(entries.end(), {{2, 0, 0}, {2, 1, 0}}); }
  const Matrix a = assemble(3, entries);
  CHECK(table_of(a) == Table{{4, -1, -2}, {-1, 4, -3}, {0, 0, 1e30}});
  CHECK(a.known_value_entries().size() == 2);
  CHECK(a.columns().size() == 2);
  CHECK(a.nonzeros() == 7);
  std::vector<double> y(3);
  a.multiply(std::vector<double>{1, 2, 1}, y);
  CHECK(y == std::vector<double>{0, 4, 1e30});
  CHECK_MENTIONS(refusal([&] { return a.laplacian(0); }), "not symmetric");
}

TEST_CASE("known values and lone zeros may occur at once") {
  std::mt19937 random(3);
  for (int trial = 0; trial < 100; ++trial) {
    constexpr Index size = 20;
    Table table = random_symmetric(size, random);
    Entries extras;
    for (Index i = 0; i < size; ++i) {
      if (random() % 4 == 0) std::ranges::fill(table[i], 0.0);
      table[i][i] = 10;
      extras.push_back({i, static_cast<Index>(random() % size), 0.0});
    }
    Entries entries = entries_of(table);
    entries.insert(entries.end(), extras.begin(), extras.end());
    const Matrix a = assemble(size, entries);
    REQUIRE(table_of(a) == table);
    REQUIRE(has_sorted_symmetric_pattern(a));
    REQUIRE(std::ranges::is_sorted(a.known_value_entries(), {}, &Entry::row));
  }
}

TEST_CASE("an empty row is not a known value") {
  CHECK_MENTIONS(refusal([] { return assemble(2, {{0, 0, 1}, {0, 1, 1}}); }), "not symmetric");
}

TEST_CASE("explicit zeros stay in the pattern, mirrored") {
  const Matrix zero = assemble(2, {{0, 0, 1}, {0, 1, 0}, {1, 1, 1}});
  CHECK(has_sorted_symmetric_pattern(zero));
  CHECK(zero.same_pattern(assemble(2, {{1, 0, 7}}, Triangle::lower)));
  CHECK_FALSE(zero.same_pattern(assemble(2, {{0, 0, 1}, {1, 1, 1}})));
}

TEST_CASE("the Laplacian takes magnitudes and ignores the diagonal") {
  const Matrix graph = assemble(3, {{0, 0, 99}, {1, 0, -2}, {2, 1, 3}}, Triangle::lower);
  CHECK(table_of(graph.laplacian(0.5)) == Table{{2.5, -2, 0}, {-2, 5.5, -3}, {0, -3, 3.5}});
  CHECK_MENTIONS(refusal([&] { return graph.laplacian(not_a_number); }), "finite");
}

TEST_CASE("malformed arrays are refused") {
  using Indices = std::vector<std::int64_t>;
  const auto from = [](const Indices& start, const Indices& column, Triangle part = Triangle::both,
                       int base = 0) {
    const std::vector<double> value(column.size(), 1e308);
    return refusal([&] { return Matrix::from_csr(CsrView<std::int64_t>{start, column, value, part, base}); });
  };
  CHECK_MENTIONS(from({}, {}), "empty");
  CHECK_MENTIONS(from({1, 2}, {1}), "must start at 0");
  CHECK_MENTIONS(from({2, 3}, {2}, Triangle::both, 2), "base");
  CHECK_MENTIONS(from({0, 2, 1}, {0, 1}), "decrease");
  CHECK_MENTIONS(from({0, 3}, {0}), "promise 3");
  CHECK_MENTIONS(from({0, std::int64_t{1} << 31}, {0}), "2^31");
  for (const Triangle part : {Triangle::both, Triangle::lower}) {
    CHECK_MENTIONS(from({0, 1}, {-1}, part), "outside");
    CHECK_MENTIONS(from({0, 1}, {std::int64_t{1} << 32}, part), "outside");
    CHECK_MENTIONS(from({0, 2}, {0, 0}, part), "is inf");
    CHECK_MENTIONS(from({0, 0, 2}, {0, 0}, part), "is inf");
  }
  CHECK_MENTIONS(refusal([] { return assemble(-1, {}); }), "negative");
  CHECK_MENTIONS(refusal([] { return assemble(2, {{2, 0, 1}}); }), "outside");
  std::vector<double> x(1);
  CHECK_MENTIONS(refusal([&] { Matrix().multiply(x, x); }), "0 rows");
  CHECK_MENTIONS(refusal([&] { assemble(1, {}).multiply(x, x); }), "same array");
}
