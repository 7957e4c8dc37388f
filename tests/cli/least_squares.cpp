#include "cli/shell.hpp"

namespace gabp::test {
namespace {

const std::string general = "%%MatrixMarket matrix coordinate real general\n";

/// Measurements of x1, x2 and x1 + x2.
struct Survey : Shell {
  Survey() {
    write("H", general + "3 2 4\n1 1 1\n2 2 1\n3 1 1\n3 2 1\n");
    write("z", "1\n2\n6\n");
    write("w", "1\n1\n4\n");
  }
};

}  // namespace

TEST_CASE("--least-squares fits, with weights and a ridge") {
  Survey shell;
  REQUIRE(shell.run("gabp solve H --rhs z --least-squares -o x --json") == 0);
  CHECK(shell.holds("x", {2, 3}));
  CHECK(shell.json()["misfit"].get<double>() == Approx(3));
  CHECK(shell.json()["unknowns"] == 2);

  shell.write("W", banner + "3 3 3\n1 1 1\n2 2 1\n3 3 4\n");
  for (const std::string weights : {"w", "W"}) {
    REQUIRE(shell.run("gzip <H | gabp solve - --rhs z --least-squares --x0 x -o x --weights " + weights) ==
            0);
    CHECK(shell.holds("x", {7.0 / 3, 10.0 / 3}));
  }
  shell.write("Z", "1 2\n2 4\n6 12\n");
  REQUIRE(shell.run("gabp solve H --rhs Z --least-squares --ridge 1 -o x") == 0);
  CHECK(shell.holds("x", {1.625, 2.125, 3.25, 4.25}));

  REQUIRE(shell.run("gabp marginals H --rhs z --least-squares --weights w -o v --means x --json") == 0);
  CHECK(shell.holds("v", {5.0 / 9, 5.0 / 9}));
  CHECK(shell.holds("x", {7.0 / 3, 10.0 / 3}));
  CHECK(shell.json()["log_determinant"].get<double>() == Approx(std::log(9)));
}

TEST_CASE("a fit that fails or is refused leaves the output alone") {
  Survey shell;
  shell.write("x", "precious");
  shell.write("island", general + "3 3 3\n1 1 1\n2 2 1\n2 3 -3\n");
  shell.write("negative", "1\n-1\n4\n");
  shell.write("short", "1\n1\n");
  const std::string command = GENERATE("gabp solve -o x ", "gabp marginals -o x ");
  const auto fails = [&](const std::string& arguments, int status, const std::string& words) {
    CHECK(shell.run(command + arguments) == status);
    CHECK(shell.err.find(words) != std::string::npos);
    CHECK(shell.read("x") == "precious");
  };
  fails("island --least-squares --rhs z", 1, "unobservable");
  fails("H --least-squares --weights negative", 2, "weight 2 is -1");
  fails("H --least-squares --weights short", 2, "short");
  fails("H --least-squares --weights island", 2, "off the diagonal");
  fails("H --least-squares --rhs short", 2, "short");
  fails("H --least-squares --ridge -1", 2, "ridge");
  fails("H --least-squares --weights x", 2, "would replace");
  fails("H --least-squares --laplacian 0", 2, "--laplacian");
  fails("A --ridge 1", 2, "--least-squares");
  fails("H", 2, "--least-squares");
}

}  // namespace gabp::test
