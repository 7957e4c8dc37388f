// gabp compare, solve --verify and solve --plot, and the runner beneath them.
#include <unistd.h>

#include <csignal>

#include "cli/shell.hpp"
#include "study/output/figures.hpp"
#include "study/runner/judge.hpp"
#include "study/runner/process.hpp"

using namespace gabp;
using namespace gabp::study;
using namespace gabp::test;

namespace {

const std::string compare = "gabp compare --threads 1 --repetitions 1 --time-limit 100 ";
const std::string poisson = "'" GABP_MATRICES "/poisson_p10.mtx' ";
const std::string needs_damping = "'" GABP_MATRICES "/d_needs_damping.mtx' ";

/// With b all ones, Eigen's CG divides zero by zero on this, and then never ends.
const std::string endless = banner + "2 2 2\n1 1 1\n2 2 -1\n";

}  // namespace

TEST_CASE("the judge gives the relative residual, and fails a malformed x") {
  const std::vector<Entry> entries{{0, 0, 2}, {1, 0, -1}, {1, 1, 2}};
  const Matrix a = Matrix::from_entries(2, entries, Triangle::lower);
  const std::vector<double> b{3, 4};
  CHECK(relative_residual(a, b, std::vector<double>{1, 1}) == Approx(std::sqrt(13) / 5));
  CHECK(judge(a, b, std::vector<double>{1, 1}).backward_error == Approx(3.0 / (3 * 1 + 4)));
  CHECK(std::isinf(relative_residual(a, b, std::vector<double>{1, NAN})));
  CHECK(std::isinf(relative_residual(a, b, std::vector<double>{})));
}

TEST_CASE("a process gets its environment and limits, and its end is reported") {
  const Exit normal = run({.arguments = {"/bin/sh", "-c", "echo $WORD; ulimit -v >&2; exit 3"},
                           .environment = {{"WORD", "hello"}},
                           .bytes = std::size_t{1} << 30});
  CHECK(normal.output == "hello\n1048576\n");
  CHECK(normal.code == 3);
  CHECK_FALSE(normal.timed_out);

  const Exit slow = run({.arguments = {"/bin/sleep", "100"}, .seconds = 0.05});
  CHECK(slow.timed_out);
  CHECK(slow.code == 128 + SIGTERM);
  CHECK(run({.arguments = {"/no/such/program"}}).code == 127);
}

TEST_CASE("a copy of the process gives its result, its error, its crash or its time-out") {
  const Exit large = run_copy([] { return std::string(1'000'000, 'x'); }, 100);
  CHECK((large.code == 0 && large.output == std::string(1'000'000, 'x')));
  const Exit thrown = run_copy([]() -> std::string { throw InputError("no good"); }, 100);
  CHECK((thrown.code == 1 && cause_of(thrown) == "no good"));
  CHECK(cause_of(run_copy([] { return std::to_string(std::raise(SIGKILL)); }, 100)) == "Killed");
  const auto hang = [] {
    std::signal(SIGTERM, SIG_DFL);  // Not the test framework's handler.
    return std::to_string(pause());
  };
  CHECK(run_copy(hang, 0.05).timed_out);
  std::signal(SIGCHLD, SIG_IGN);  // As a program may inherit it.
  CHECK(run_copy([]() -> std::string { throw InputError("no good"); }, 100).code == 1);
}

TEST_CASE("a profile keeps the matrices that a method fails on, and leaves out refused files") {
  const auto taking = [](double passes) { return Run{.outcome = "solved", .passes = passes}; };
  const Run failed{.outcome = "diverged", .passes = 1};
  const Record record{.settings = {.methods = {"a", "b"}},
                      .matrices = {{.runs = {taking(2), taking(6)}},
                                   {.runs = {taking(5), failed}},
                                   {.runs = {failed, failed}},
                                   {.runs = {taking(8), taking(4)}},
                                   {.refusal = "bad"}}};
  const Chart chart = performance_profile(record, "work", [](const Run& run) { return *run.passes; });
  const auto share = [&](int method, double ratio) {
    double last = -1;
    for (const Point& point : chart.series[method].points) last = point.x <= ratio ? point.y : last;
    return last;
  };
  CHECK(share(0, 1) == 0.5);
  CHECK(share(0, 2) == 0.75);
  CHECK(share(0, 1e9) == 0.75);
  CHECK(share(1, 2.9) == 0.25);
  CHECK(share(1, 3) == 0.5);
}

TEST_CASE_METHOD(Shell, "a study of the model problem finds the rates that theory gives") {
  REQUIRE(run("gabp compare --time-limit 100 --json - --methods "
              "jacobi,gauss-seidel,sor:1,sor:1.7,eigen-cg,eigen-ic " +
              poisson) == 0);
  const auto record = from_json_text<Record>(out);
  const std::vector<Run>& runs = record.matrices.at(0).runs;
  for (const Run& each : runs) {
    INFO(each.method);
    REQUIRE(each.is_solved());
    CHECK(each.repetitions == 3);
    CHECK(each.seconds->least < each.seconds->most);
    CHECK(*each.peak_bytes > 0);
    CHECK(*each.residual <= 1e-8);
    CHECK(*each.forward_error < 50 * *each.residual);  // The condition number is 48.
    CHECK(*each.forward_error > *each.residual / 50);
    CHECK(each.history.back().iteration == std::lround(*each.iterations));
  }
  const double radius = std::cos(std::acos(-1) / 11);
  CHECK(*runs[0].observed_rate == Approx(radius).epsilon(1e-3));
  CHECK(*runs[1].observed_rate == Approx(radius * radius).epsilon(1e-3));
  CHECK(*runs[2].iterations == *runs[1].iterations);
  CHECK(*runs[3].observed_rate == Approx(0.7).epsilon(0.05));
  CHECK(*runs[0].passes == *runs[0].iterations);
  CHECK(*runs[5].iterations < *runs[4].iterations);
}

TEST_CASE_METHOD(Shell, "divergence, a time-out, a crash and a bad file are rows, and the study goes on") {
  write("bad.mtx", "not a matrix\n");
  write("endless.mtx", endless);
  REQUIRE(run(compare + "bad.mtx missing.mtx " + needs_damping +
              "--methods gabp-sync,gabp-damped --json -") == 0);
  const auto matrices = from_json_text<Record>(out).matrices;
  CHECK_MENTIONS(matrices.at(0).refusal, "bad.mtx");
  CHECK_MENTIONS(matrices.at(1).refusal, "missing.mtx");
  CHECK(matrices.at(2).runs.at(0).outcome == "diverged");
  CHECK(matrices.at(2).runs.at(1).outcome == "solved");

  REQUIRE(run("gabp compare endless.mtx --rhs ones --methods eigen-cg --time-limit 0.05") == 0);
  CHECK_MENTIONS(out, "eigen-cg  time_limit");
  REQUIRE(run("ulimit -t 2; " + compare + "endless.mtx --rhs ones --methods eigen-cg,auto") == 0);
  CHECK_MENTIONS(out, "eigen-cg  crashed");
  CHECK_MENTIONS(out, "auto      solved");
  CHECK(run(compare + "bad.mtx") == 2);
}

TEST_CASE_METHOD(Shell, "a crash outside the runs costs only its own matrix") {
  REQUIRE(run("ulimit -t 1; " + compare + "knn_graph A --size 4000000 --methods cg --json -") == 0);
  const auto matrices = from_json_text<Record>(out).matrices;
  CHECK_MENTIONS(matrices.at(0).refusal, "knn_graph: its study crashed");
  CHECK(matrices.at(1).runs.at(0).is_solved());
}

TEST_CASE_METHOD(Shell, "runs use threads after the check has, and are charged for the matrix") {
  REQUIRE(run("gabp compare heat3d --size 64000 --threads 2 --repetitions 1 --time-limit 100 --tol 0.01 "
              "--methods cg,eigen-cg --json -") == 0);
  const MatrixRecord matrix = from_json_text<Record>(out).matrices.at(0);
  for (const Run& each : matrix.runs) {
    CHECK(each.is_solved());
    CHECK(each.peak_bytes.value() > 12.0 * static_cast<double>(matrix.nonzeros));
  }
}

TEST_CASE_METHOD(Shell, "folders, companions, archives and families") {
  write("b", "%%MatrixMarket matrix array real general\n3 1\n0\n0\n4\n");
  REQUIRE(run("mkdir -p in/m && cp A in/m/m.mtx && cp b in/m/m_b.mtx && cp b in/m/m_coord.mtx && cp b "
              "in/notes.txt && "
              "cp A in/plan_b.mtx && tar czf in/packed.tar.gz -C in m") == 0);
  REQUIRE(run(compare + "in poisson2d --size 16 --methods cg --json -") == 0);
  const auto matrices = from_json_text<Record>(out).matrices;
  std::string found;
  for (const MatrixRecord& m : matrices) found += m.name + ":" + m.rhs + ":" + m.runs.at(0).outcome + " ";
  REQUIRE(found ==
          "m:in/m/m_b.mtx:solved packed:archive:solved plan_b:random:solved poisson2d:random:solved ");
  CHECK(matrices[0].checksum == matrices[1].checksum);
  CHECK(matrices[0].checksum != matrices[3].checksum);
#ifdef GABP_HAS_CHOLMOD
  CHECK(matrices[0].reference == "cholmod");
  CHECK(matrices[0].runs[0].forward_error.value() < 1e-7);
#endif
}

TEST_CASE_METHOD(Shell,
                 "an interrupted study leaves no scratch files, and resumes only with the same settings") {
  write("endless.mtx", endless);
  const std::string arguments =
      "compare --time-limit 100 A endless.mtx --rhs ones --csv t.csv --methods eigen-cg";
  CHECK(run("mkdir tmp; TMPDIR=tmp '" GABP_PROGRAM "' " + arguments +
            " & "
            "until [ \"$(grep -cs checks t.csv.partial)\" = 2 ] || ! kill -0 $!; do sleep 0.05; done; kill "
            "$!; wait $!") == 128 + SIGTERM);
  CHECK_FALSE(has("t.csv"));
  CHECK(std::filesystem::is_empty(path("tmp")));
  const std::string journal = read("t.csv.partial");

  const std::string again = "gabp compare --time-limit 100 A --rhs ones --csv t.csv --methods eigen-cg,cg";
  write("t.csv.partial", journal + "torn\t{");
  REQUIRE(run(again) == 0);
  CHECK_MENTIONS(err, "runs resumed from t.csv.partial: 1");
  CHECK_FALSE(has("t.csv.partial"));
  write("t.csv.partial", journal);
  REQUIRE(run(again + " --tol 1e-3") == 0);
  CHECK(err.empty());
}

TEST_CASE_METHOD(Shell, "names stay text, and every output can be drawn again from the JSON") {
  REQUIRE(run("mkdir in") == 0);
  write("in/=<b>&\"\\x_%\n\xff.mtx", read("A"));
  REQUIRE(run(compare + "in --methods cg,jacobi --json s.json --report 1.html --csv 1.csv --latex 1.tex") ==
          0);
  const std::string table = out;
  CHECK_MENTIONS(read("1.html"), "=&#60;b&#62;&#38;&#34;\\x_% \uFFFD");
  CHECK_FALSE(mentions(read("1.html"), "<b>"));
  CHECK_MENTIONS(read("1.csv"), "\n\"'=<b>&\"\"\\x_% \uFFFD\",\"cg\",\"solved\",\"\",3,7,");
  CHECK_MENTIONS(read("1.tex"), R"(=\textless{}b\textgreater{}\&"\textbackslash{}x\_\% )");

  REQUIRE(run("rm -r in; gabp compare --from s.json --report 2.html --csv 2.csv --latex 2.tex") == 0);
  CHECK(out == table);
  for (const std::string ending : {".html", ".csv", ".tex"}) CHECK(read("1" + ending) == read("2" + ending));
}

TEST_CASE_METHOD(Shell, "bad usage is refused before a study begins") {
  const std::string matrix = read("A");
  write("later.json", R"({"version": 2})");
  for (const auto& [arguments, cause] : {std::pair{"", "give either"},
                                         {"A --methods cgg", "no method"},
                                         {"A --methods cg:1", "takes no parameter"},
                                         {"A --methods sor:2", "between 0 and 2"},
                                         {"A --methods sor:x", "needs a number"},
                                         {"A --methods cg,cg", "named twice"},
                                         {"A --time-limit 0", "time limit"},
                                         {"A --report A", "would replace"},
                                         {"A --csv - --json -", "only one"},
                                         {"--from A", "is not what"},
                                         {"--from later.json", "not version 1"},
                                         {".", "no matrix"}}) {
    CHECK(run(std::string("gabp compare ") + arguments) == 2);
    CHECK_MENTIONS(err, cause);
  }
  CHECK(read("A") == matrix);
}

TEST_CASE_METHOD(Shell, "solve --verify gives each baseline's distance, or says that it did not converge") {
  REQUIRE(run("gabp solve --time-limit 100 --verify " + needs_damping) == 0);
  CHECK_MENTIONS(out, "jacobi did not converge: diverged");
  CHECK_MENTIONS(out, "gauss-seidel differs from x by");
  // x stays at the guess, which is twice the solution.
  write("guess", "2\n4\n6\n");
  REQUIRE(run("gabp solve A --rhs b --x0 guess --max-iter 0 --time-limit 100 --verify --json") == 1);
  for (const char* method : {"jacobi", "gauss-seidel", "cg"}) {
    CHECK(json()["verify"][method]["distance"].get<double>() == Approx(0.5));
  }
}

TEST_CASE_METHOD(Shell, "solve --plot draws a point for each iteration") {
  REQUIRE(run("cp A '<A>' && gabp solve '<A>' --method jacobi --max-iter 9 --plot p.svg") == 1);
  const std::string svg = read("p.svg");
  CHECK_MENTIONS(svg, "<title>&#60;A&#62;</title>");
  const std::size_t points = svg.find("points='");
  CHECK(std::ranges::count(svg.substr(points, svg.find("fill", points) - points), ',') == 10);
  CHECK(run("gabp solve A --plot A") == 2);
}
