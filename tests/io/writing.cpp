#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <csignal>
#include <limits>
#include <random>

#include "gabp/io.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/table.hpp"

using namespace gabp;
using namespace gabp::test;
namespace fs = std::filesystem;

namespace {

/// Uniform over bit patterns, so every exponent occurs.
double any_finite(std::mt19937_64& random) {
  const auto value = std::bit_cast<double>(random());
  return std::isfinite(value) ? value : 1.0;
}

bool same_bits(std::span<const double> a, std::span<const double> b) {
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  return std::ranges::equal(a, b, {}, bits, bits);
}

const Columns long_column{50'000, 1, std::vector<double>(50'000, 1.0 / 3)};

}  // namespace

TEST_CASE("vectors read back bit for bit") {
  using Limits = std::numeric_limits<double>;
  const Scratch scratch;
  std::mt19937_64 random(1);
  for (const Index rows : {0, 1, 3, 40'000}) {
    Columns x{rows, 3, {0.0, -0.0, Limits::denorm_min(), Limits::min(), Limits::lowest(), 0.1, 1e22, 1e23}};
    while (std::ssize(x.values) < 3 * rows) x.values.push_back(any_finite(random));
    x.values.resize(3 * rows);
    write_columns(scratch.path("x"), x, {.comment = "two\nlines", .threads = 3});
    const Columns back = read_columns(scratch.path("x"), rows, {.threads = 2});
    CHECK(back.count == 3);
    CHECK(same_bits(back.values, x.values));
  }
}

TEST_CASE("matrices read back bit for bit, and the text does not depend on the threads") {
  const Scratch scratch;
  std::mt19937_64 random(2);
  for (const Index size : {0, 1, 2, 17, 20'000}) {
    std::vector<Entry> entries;
    for (Index i = 0; i < size; ++i) {
      if (i % 5 != 4) entries.push_back({i, i, any_finite(random)});
      for (Index j = i - 1; j >= 0; j -= 1 + static_cast<Index>(random() % size)) {
        entries.push_back({i, j, j % 7 == 0 ? 0.0 : any_finite(random)});
      }
    }
    const Matrix a = Matrix::from_entries(size, entries, Triangle::lower);
    write_matrix(scratch.path("one"), a, {.threads = 1});
    write_matrix(scratch.path("three"), a, {.threads = 3});
    CHECK((scratch.read("one") == scratch.read("three")));
    const Matrix back = read_matrix(scratch.path("three"), {.threads = 3});
    CHECK(back.same_pattern(a));
    CHECK(same_bits(back.values(), a.values()));
    CHECK(same_bits(back.diagonal(), a.diagonal()));
  }
}

TEST_CASE("the text is plain Matrix Market, general only for known values") {
  const Scratch scratch;
  std::vector<Entry> entries{{0, 0, 2}, {0, 1, -0.5}, {1, 0, -0.5}, {1, 1, 3}, {2, 2, 1}};
  write_matrix(scratch.path("a"), Matrix::from_entries(3, entries), {.comment = "note"});
  CHECK(scratch.read("a") ==
        "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 4\n1 1 2\n2 1 -0.5\n2 2 3\n3 3 1\n");
  entries.push_back({1, 2, 4});
  write_matrix(scratch.path("a"), Matrix::from_entries(3, entries));
  CHECK(table_of(read_matrix(scratch.path("a"))) == Table{{2, -0.5, 0}, {-0.5, 3, 4}, {0, 0, 1}});
}

TEST_CASE("a write that fails leaves the old file and nothing else") {
  const Scratch scratch;
  const std::string path = scratch.write("x", "old");
  SECTION("for want of space") {
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small{4096, before.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    const std::string said = refusal([&] { write_columns(path, long_column); });
    setrlimit(RLIMIT_FSIZE, &before);
    CHECK_MENTIONS(said, "free some space");
  }
  SECTION("when cancelled") {
    CHECK_MENTIONS(refusal([&] { write_columns(path, long_column, {.cancelled = [] { return true; }}); }),
                   "cancelled");
  }
  SECTION("for a wrong shape") {
    CHECK_MENTIONS(refusal([&] { write_columns(path, {2, 2, {1}}); }), "shape");
  }
  CHECK(scratch.read("x") == "old");
  CHECK(scratch.count_files() == 1);
}

TEST_CASE("replacing a file keeps its permissions and the links to it") {
  const Scratch scratch;
  const auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(scratch.write("x", "old"), mode);
  fs::create_symlink("x", scratch.path("link"));
  write_columns(scratch.path("link"), {1, 1, {5}});
  CHECK(fs::is_symlink(scratch.path("link")));
  CHECK(scratch.read("x") == "%%MatrixMarket matrix array real general\n1 1\n5\n");
  CHECK(fs::status(scratch.path("x")).permissions() == mode);
}

TEST_CASE("an unwritable path is found without writing") {
  const Scratch scratch;
  CHECK_MENTIONS(refusal([&] { require_writable(scratch.path("none/x")); }), "none/x: cannot write");
  CHECK_MENTIONS(refusal([&] { require_writable(scratch.path(".")); }), "cannot write");
  require_writable(scratch.path("x"));
  CHECK(scratch.count_files() == 0);
}
