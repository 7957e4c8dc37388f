// gabp solve --changes
#include "cli/shell.hpp"

namespace gabp::test {
namespace {

TEST_CASE("each step of a file of changes is solved and reported") {
  Shell shell;
  // Ends with [3 -1 -1; -1 1 0; -1 0 4] and b = (-2, 1, 11).
  const std::string text = GENERATE(
      "# twice the load\nb+ 3 4\nsolve 1 3\n\nconnect 1 3 1\ndisconnect 3 2\nA 3 3 3\nA+ 3 3 1\nb 1 -2\nb 2 "
      "1\nb 3 11",
      "\xEF\xBB\xBF\"B+\",3,4,\r\nSolve,1,3,\r\n,,,\r\n,,,\r\nconnect,1,3,1\r\ndisconnect,3,2,\r\na,3,3,4\r\n"
      "b,1.0,-2e0,\r\nb,2,1,\r\nb,3,11,\r\nsolve,,,\r\n");
  shell.write("changes", text);
  REQUIRE(shell.run("gabp solve A --rhs b --changes changes -o x --json") == 0);
  CHECK(shell.holds("x", {1, 2, 3}));
  const nlohmann::json steps = shell.json()["steps"];
  REQUIRE(steps.size() == 3);
  CHECK(steps[1]["x"]["1"].get<double>() == Approx(2));
  CHECK(steps[1]["x"]["3"].get<double>() == Approx(6));
  CHECK(steps[1]["method"] == "gabp-residual");
  CHECK(steps[2]["line"] == 11);
  REQUIRE(shell.run("gabp solve A --rhs b --changes - <changes") == 0);
  CHECK_THAT(shell.out, Catch::Matchers::Matches("[^]*x1 = 2  x3 = 6\n[^]*2 steps[^]*all solved[^]*"));
}

TEST_CASE("a step without a solution fails the run, and later steps go on") {
  Shell shell;
  shell.write("changes", "A 1 1 1\nA 3 3 1\nsolve\nA 1 1 2\nA 3 3 2\n");
  CHECK(shell.run("gabp solve A --rhs b --changes changes -o x --json") == 1);
  CHECK(shell.json()["steps"][1]["status"] == "inconsistent");
  CHECK(shell.holds("x", {1, 2, 3}));
}

TEST_CASE("a complex system takes imaginary parts") {
  Shell shell;
  shell.write("z", "%%MatrixMarket matrix array complex general\n3 1\n0 0\n0 0\n4 0\n");
  shell.write("changes", "b 3 4 8\nsolve 2\n");
  REQUIRE(shell.run("gabp solve A --rhs z --changes changes --json") == 0);
  CHECK(shell.json()["steps"][1]["x"]["2"][1].get<double>() == Approx(4));
}

TEST_CASE("a bad change is refused with its line") {
  Shell shell;
  for (const char* line : {"b 0 1", "b 4 1", "b 1.5 1", "b 1", "b 1 2 3", "b 1 2,5", "b;1;2,5", "b 1 nan",
                           "A 1 2", "c 1 2", "solve 9", "connect 2 2 1", "disconnect 1 3"}) {
    shell.write("changes", std::string("b 1 1\n") + line + "\n");
    CHECK(shell.run("gabp solve A --rhs b --changes changes -o x") == 2);
    CHECK(shell.err.find("changes, line 2: ") != std::string::npos);
  }
  shell.write("changes", "b 1 1\n");
  CHECK(shell.run("test -e x") == 1);
  CHECK(shell.run("gabp solve A --rhs b --changes changes -o changes") == 2);
  CHECK(shell.run("gabp solve A --rhs b --changes changes --plot p.svg") == 2);
}

}  // namespace
}  // namespace gabp::test
