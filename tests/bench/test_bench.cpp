#include <cmath>
#include <map>

#include "gabp/generate.hpp"
#include "side_by_side/race.hpp"
#include "side_by_side/table.hpp"
#include "support/catch.hpp"

using namespace gabp;
using namespace gabp::bench;

namespace {

std::vector<Entrant> entrants_of(const std::vector<std::string>& names) {
  std::vector<Entrant> all;
  for (const std::string& name : names) {
    for (const Entrant& entrant : entrants_named(name)) all.push_back(entrant);
  }
  return all;
}

/// Entrants that take the given seconds, without running anything.
Runner taking(std::map<std::string, double> times) {
  return [times = std::move(times)](const Entrant& entrant, double limit, int /*restarts*/) {
    const double seconds = times.at(entrant.name);
    return Run{.outcome = seconds <= limit ? Outcome::solved : Outcome::too_slow,
               .report = {.solve_seconds = seconds},
               .limit = limit};
  };
}

}  // namespace

TEST_CASE("the fastest peer wins whichever starts, and only the leaders are repeated") {
  const auto entrants = entrants_of({"eigen-cg", "hypre", "cholmod", "gabp"});
  const Runner runner = taking({{"eigen-cg", 50}, {"hypre", 10}, {"cholmod", 11}, {"gabp", 40}});
  for (const char* first : {"eigen-cg", "hypre", "cholmod"}) {
    const auto standings = race(entrants, {}, runner, first, 1);
    REQUIRE(fastest_peer(standings) == &standings[1]);
    CHECK(standings[0].median().outcome == Outcome::too_slow);
    CHECK(standings[0].median().limit > 10);
    CHECK(standings[0].runs.size() == 1);
    for (const int k : {1, 2, 3}) CHECK(standings[k].runs.size() == 3);
  }
}

TEST_CASE("a peer that narrowly misses the tolerance is restarted, and gabp is not") {
  const Runner runner = [](const Entrant&, double, int restarts) {
    return Run{.outcome = restarts > 0 ? Outcome::solved : Outcome::inaccurate, .residual = 1.1e-8};
  };
  const auto standings = race(entrants_of({"hypre", "gabp"}), {}, runner, "hypre", 1);
  CHECK(standings[0].median().outcome == Outcome::solved);
  CHECK(standings[1].median().outcome == Outcome::inaccurate);
}

TEST_CASE("the table's mean is geometric, and a system that gabp does not solve counts as zero") {
  const auto entrants = entrants_of({"hypre", "gabp"});
  Table table(entrants);
  const auto add = [&](double ours) {
    return table.add("m", generate("poisson2d", 4),
                     race(entrants, {}, taking({{"hypre", 8}, {"gabp", ours}}), "hypre", 10));
  };
  CHECK(add(4).ends_with("| 2.00 |\n"));
  CHECK(add(1).ends_with("| 8.00 |\n"));
  CHECK(table.footer().find("ratio 4.00, least 2.00") != std::string::npos);
  CHECK(add(100).find("> 60.0") != std::string::npos);
  CHECK(table.footer().find("ratio 0.00") != std::string::npos);
}

TEST_CASE("every contestant solves a small system, with and without a restart") {
  const Matrix a = generate("mesh2d", 900);
  const Arena arena(a, normal_vector(a.size()), 1, 0);
  for (const Entrant& entrant : entrants_of(default_solvers())) {
    for (const int restarts : {0, 1}) {
      const Run result = arena.run(entrant, 60, restarts);
      INFO(describe(entrant, result));
      CHECK(result.outcome == Outcome::solved);
      CHECK(result.report.peak_bytes > 0);
    }
  }
}
