#include "cli/shell.hpp"

namespace gabp::test {

TEST_CASE("marginals writes variances and means, and prints the log-determinant") {
  Shell shell;
  REQUIRE(shell.run("gabp marginals A --rhs b --exact --output v --means x --json") == 0);
  CHECK(shell.holds("v", {0.75, 1, 0.75}));
  CHECK(shell.holds("x", {1, 2, 3}));
  const nlohmann::json json = shell.json();
  CHECK((json["status"] == "converged" && json["exact"] == true && json["method"] == "two-pass"));
  CHECK(std::abs(json["log_determinant"].get<double>() - std::log(4)) <=
        json["log_determinant_error"].get<double>());
  CHECK(json["seconds"].size() == 3);

  REQUIRE(shell.run("gabp marginals A --laplacian 0 --sum-to-zero --output - >v") == 0);
  CHECK(shell.holds("v", {5.0 / 9, 2.0 / 9, 5.0 / 9}));
  REQUIRE(shell.run("gabp marginals A --method gabp --json") == 0);
  CHECK((shell.json()["exact"] == false && shell.json()["variance_error"].is_null()));
}

TEST_CASE("a failed marginals leaves its files alone") {
  Shell shell;
  shell.write("v", "old");
  CHECK(shell.run("gabp marginals A --laplacian 0 --output v --means v2 --json") == 1);
  CHECK((shell.json()["status"] == "not_definite" && shell.json()["log_determinant"].is_null()));
  CHECK(shell.err.find("sum-to-zero") != std::string::npos);
  for (const std::string misuse :
       {"--exact --accuracy 0.1", "--accuracy 2", "--means v", "--means A", "--means no/x"})
    CHECK(shell.run("gabp marginals A --output v " + misuse) == 2);
  CHECK(shell.read("v") == "old");
  CHECK(shell.run("test -e v2") == 1);
}

}  // namespace gabp::test
