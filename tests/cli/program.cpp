// Runs the real program from a shell. Its files are read back here without the project's reader.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>

#include "cli/shell.hpp"

using namespace gabp::test;

TEST_CASE_METHOD(Shell,
                 "solve writes x and a short summary, and nothing to a standard error that is a file") {
  REQUIRE(run("gabp solve A --rhs b --output x") == 0);
  CHECK(holds("x", {1, 2, 3}));
  CHECK_MENTIONS(out, "3 unknowns, 7 nonzeros");
  CHECK_MENTIONS(out, "solved: converged");
  CHECK(err.empty());
  const std::size_t short_size = out.size();
  REQUIRE(run("gabp solve A --rhs b --output x --verbose") == 0);
  CHECK(out.size() > short_size);
}

TEST_CASE_METHOD(Shell, "check gives its verdicts and a command that works, and exits 0 whatever they are") {
  REQUIRE(run("gabp check A --json") == 0);
  CHECK(json().at("diagonally_dominant") == true);
  CHECK(json().at("walk_summability_radius") == Approx(std::sqrt(0.5)));
  CHECK(json().at("message_radius") == 0);
  CHECK(json().at("verdicts") ==
        nlohmann::json{{"sync", "converges"}, {"damped", "converges"}, {"async", "converges"}});
  REQUIRE(run("gabp check A --laplacian 0 --json") == 0);
  CHECK(json().at("dominance") == "weak");

  for (const std::string matrix : {"d_needs_damping", "e2_chord_040"}) {
    REQUIRE(run("cp '" GABP_MATRICES "/" + matrix + ".mtx' \"it's\" && gabp check \"it's\" --json") == 0);
    CHECK(json().at("verdicts").at("sync") == "diverges");
    CHECK(json().at("message_radius").is_null() == (matrix[0] == 'e'));
    const std::string next = json().at("next");
    CHECK_MENTIONS(next, matrix[0] == 'e' ? "gabp-reweighted" : "gabp-damped --damping 0.38");
    CHECK(run(next) == 0);
  }
  REQUIRE(run("gabp check \"it's\"") == 0);
  CHECK_MENTIONS(out, "not walk-summable");
  CHECK(run("gabp check A --tol 2") == 2);
  CHECK(run("gabp check missing") == 2);
}

TEST_CASE_METHOD(Shell, "a named method that fails gives the cause and a method that works") {
  const auto advice = [&](const std::string& matrix, const std::string& options) {
    const std::string solve = "gabp solve '" GABP_MATRICES "/" + matrix + ".mtx' ";
    CHECK(run(solve + options) == 1);
    std::string message = err;
    const std::size_t last = message.rfind("--method");
    REQUIRE(last != std::string::npos);
    const std::size_t end = std::min(message.find_first_of(",\n", last), message.find(" to ", last));
    CHECK(run(solve + message.substr(last, end - last)) == 0);
    return message;
  };
  CHECK_MENTIONS(advice("e2_chord_040", "--method gabp-sync"), "the precisions have no fixed point");
  CHECK_MENTIONS(advice("d_needs_damping", "--method gabp-sync"), "radius of a sweep is over 1");
  CHECK_MENTIONS(advice("d_needs_damping", "--method gabp-damped --damping 0.05"), "a damping over 0.10");
  CHECK_MENTIONS(advice("shental_indefinite", "--method gabp-loaded"), "need a definite matrix");
  CHECK_MENTIONS(advice("poisson_p3", "--method gabp-tree"), "has a cycle");
}

TEST_CASE_METHOD(Shell, "--json prints one object with the promised fields") {
  REQUIRE(run("gabp solve A --rhs ones --tol 1e-10 --json") == 0);
  const nlohmann::json report = json();
  CHECK(report.at("status") == "converged");
  CHECK(report.at("method") != "auto");
  CHECK(report.at("iterations").is_number_integer());
  CHECK(report.at("residual").get<double>() <= 1e-10);
  CHECK(report.at("forward_error").is_null());
  for (const char* phase : {"read", "setup", "solve"})
    CHECK(report.at("seconds").at(phase).get<double>() >= 0);
}

TEST_CASE_METHOD(Shell, "b is the archive's own, or else random with its forward error") {
  write("k_b.mtx", "%%MatrixMarket matrix array real general\n3 1\n1\n0\n1\n");
  REQUIRE(run("mkdir k && cp A k/k.mtx && mv k_b.mtx k && tar czf k.tgz k && gabp solve k.tgz -o x") == 0);
  CHECK(holds("x", {1, 1, 1}));
  CHECK_MENTIONS(out, "the archive's own");
  REQUIRE(run("gabp solve k.tgz --rhs b -o x") == 0);
  CHECK(holds("x", {1, 2, 3}));
  REQUIRE(run("gabp solve A --json") == 0);
  CHECK(json().at("rhs") == "random");
  CHECK(json().at("forward_error").get<double>() < 1e-6);
}

TEST_CASE_METHOD(Shell, "a graph is solved as a Laplacian, with no forward error if that is singular") {
  write("G", "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n");
  REQUIRE(run("gabp solve G --laplacian 0.5 --rhs ones -o x") == 0);
  CHECK(holds("x", {2, 2, 2}));
  REQUIRE(run("gabp solve G --laplacian 0 --json") == 0);
  CHECK(json().at("forward_error").is_null());
}

TEST_CASE_METHOD(Shell, "several columns are solved, and one that fails fails the run") {
  write("B", "u,v\n0,1\n0,0\n4,1\n");
  REQUIRE(run("gabp solve A --rhs B -o x") == 0);
  CHECK(holds("x", {1, 2, 3, 1, 1, 1}));
  write("B", "0 1\n0 0\n0 1\n");
  REQUIRE(run("gabp solve A --rhs B -o y --method jacobi --max-iter 2 --json") == 1);
  CHECK(json().at("status") == "iteration_limit");
  CHECK(json().at("columns").at(0).at("status") == "converged");
  CHECK_FALSE(has("y"));
}

TEST_CASE_METHOD(Shell, "a failed run leaves the output alone, and can be resumed") {
  write("x", "old");
  REQUIRE(run("gabp solve A --rhs b -o x --method jacobi --max-iter 3") == 1);
  CHECK_MENTIONS(out, "NOT SOLVED");
  CHECK(read("x") == "old");
  CHECK_MENTIONS(read("x.unconverged"), "NOT A SOLUTION");
  REQUIRE(run("gabp solve A --rhs b -o x --x0 x.unconverged") == 0);
  CHECK(holds("x", {1, 2, 3}));
  REQUIRE(run("gabp solve A --rhs b -o x --x0 x --method jacobi --tol 1e-6 --json") == 0);
  CHECK(json().at("iterations") == 0);
  REQUIRE(run("gabp solve A --rhs b -o - --method jacobi --max-iter 3") == 1);
  CHECK(out.empty());
}

TEST_CASE_METHOD(Shell, "a message schedule writes its variances") {
  REQUIRE(run("gabp solve A --method gabp-serial --variances v") == 0);
  CHECK(holds("v", {0.75, 1, 0.75}));
}

TEST_CASE_METHOD(Shell, "standard input and output serve as files") {
  REQUIRE(run("gzip -c A | gabp solve - --rhs b -o - >x") == 0);
  CHECK(holds("x", {1, 2, 3}));
  REQUIRE(run("gabp generate poisson2d --size 1e2 -o - | gabp solve - --json") == 0);
  CHECK(json().at("unknowns") == 100);
}

TEST_CASE_METHOD(Shell, "generate repeats itself for a seed") {
  REQUIRE(run("for f in 1a 1b 2a; do gabp generate random_graph --size 50 --seed ${f%?} -o - | grep -v % "
              ">$f; done") == 0);
  CHECK(read("1a") == read("1b"));
  CHECK(read("1a") != read("2a"));
}

TEST_CASE_METHOD(Shell, "bad usage and bad input exit with 2 and name the cause") {
  write("bad", banner + "3 3 1\n1 1 x\n");
  write("pair", "1 2\n3 4\n5 6\n");
  const std::string matrix = read("A");
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "solve"},
           {"slove A", "'slove' is not a command; start with one of solve, check"},
           {"--json solve A", "'--json' is not a command"},
           {"solve A b", "'b' is one argument too many; give b with --rhs"},
           {"solve -- A b", "'b' is one argument too many"},
           {"check A b", "'b' is one argument too many; see gabp check --help"},
           {"solve", "required"},
           {"solve A --tolerance 1", "no option --tolerance"},
           {"solve A --method newton", "gabp-cg"},
           {"solve A --stop soon", "residual|step"},
           {"solve A --tol nan", "--tol"},
           {"solve A --tol -1", "tolerance"},
           {"solve A --method gabp-damped --damping 1", "damping"},
           {"solve A --max-iter 2.5", "--max-iter"},
           {"solve A --threads 0", "--threads"},
           {"solve A --output ''", "--output"},
           {"solve A --variances v", "message schedule"},
           {"solve A --variances v", "gabp marginals"},
           {"solve - --rhs -", "only one input"},
           {"solve A --json -o -", "standard output"},
           {"solve A -o ./A", "would replace A"},
           {"solve absent -o nowhere/x", "nowhere/x: cannot write"},
           {"solve A -o x.gz", "plain text"},
           {"solve absent", "absent: cannot open"},
           {"solve bad", "bad, line 3"},
           {"solve A --x0 pair", "pair: the guess has 2 columns"},
           {"solve A -o /dev/full", "free some space"},
           {"solve A >/dev/full", "standard output"},
           {"generate poisson9d -o x", "poisson3d"},
           {"generate poisson2d --size 0 -o x", "--size"},
           {"generate poisson2d", "--output"}}) {
    CHECK(run("gabp " + arguments) == 2);
    CHECK_MENTIONS(err, cause);
    CHECK(out.empty());
  }
  CHECK(read("A") == matrix);
  CHECK_FALSE(has("x"));
}

TEST_CASE_METHOD(Shell, "help lists the methods and the families") {
  REQUIRE(run("gabp solve --help && gabp generate --help && gabp --version") == 0);
  CHECK_MENTIONS(out, "gauss-seidel");
  CHECK_MENTIONS(out, "elasticity3d");
}

TEST_CASE_METHOD(Shell, "running out of space keeps the old file") {
  write("x", "old");
  CHECK(run("ulimit -f 4 && gabp generate poisson2d --size 10000 -o x") == 2);
  CHECK_MENTIONS(err, "free some space");
  CHECK(read("x") == "old");
}

TEST_CASE("Ctrl-C during a write keeps the old file and leaves no other") {
  const Scratch scratch;
  const std::string path = scratch.write("x", "old");
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGINT, SIG_DFL);
    setpriority(PRIO_PROCESS, 0, 19);  // So that it cannot finish while the test waits for a core.
    execl(GABP_PROGRAM, "gabp", "generate", "heat3d", "--size", "300000", "-o", path.c_str(), nullptr);
    _exit(127);
  }
  REQUIRE(child > 0);
  const auto is_writing = [&] {
    return std::ranges::any_of(std::filesystem::directory_iterator(scratch.path("")), [](const auto& file) {
      std::error_code error;
      return file.file_size(error) > 3 && !error;
    });
  };
  // The child is let run in short steps, and is at a standstill whenever the folder is looked at.
  int status = 0;
  do {
    kill(child, SIGCONT);
    usleep(200);
    kill(child, SIGSTOP);
    waitpid(child, &status, WUNTRACED);
  } while (WIFSTOPPED(status) && !is_writing());
  REQUIRE(WIFSTOPPED(status));
  kill(child, SIGINT);
  kill(child, SIGCONT);
  waitpid(child, &status, 0);
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGINT));
  CHECK((scratch.read("x") == "old"));
  CHECK(scratch.count_files() == 1);
}

TEST_CASE_METHOD(Shell, "complex systems are solved from every form of file, and x is written as complex") {
  // A = [2, 1 − i; 1 + i, 3], and A (1, i) = (3 + i, 1 + 4i).
  const std::string complex = "%%MatrixMarket matrix coordinate complex ";
  const std::string array = "%%MatrixMarket matrix array complex ";
  const auto gives = [&](const std::string& options, const std::vector<double>& expected) {
    REQUIRE(run("gabp solve " + options + " --json --output x") == 0);
    CHECK((json()["complex"] == true && json()["unknowns"] == expected.size() / 2));
    std::istringstream text(read("x"));
    std::string line;
    CHECK((std::getline(text, line) && line == array + "general"));
    CHECK((std::getline(text, line) && line == std::to_string(expected.size() / 2) + " 1"));
    const std::vector<double> x(std::istream_iterator<double>(text), {});
    CHECK(std::ranges::equal(x, expected, [](double a, double b) { return std::abs(a - b) < 1e-6; }));
  };
  write("c", array + "general\n2 1\n3 1\n1 4\n");
  for (const std::string& matrix :
       {complex + "Hermitian\n2 2 3\n1 1 2 0\n2 1 1 1\n2 2 3 0\n",
        complex + "hermitian\n2 2 3\n1 1 2 0\n1 2 1 -1\n2 2 3 0\n",
        complex + "hermitian\n2 2 4\n1 1 2 0\n1 2 1 -1\n2 1 1 1\n2 2 3 0\n",
        complex + "general\n2 2 5\n2 1 1 0\n2 1 0 1\n1 2 1 -1\n1 1 2 0\n2 2 3 1e-17\n",
        array + "hermitian\n2 2\n2 0\n1 1\n3 0\n", array + "general\n2 2\n2 0\n1 1\n1 -1\n3 0\n"}) {
    write("H", matrix);
    gives("H --rhs c", {1, 0, 0, 1});
  }
  gives("H --rhs c --x0 x", {1, 0, 0, 1});
  CHECK(json()["iterations"] == 0);
  write("guess", "1\n2\n");
  gives("H --rhs ones --x0 guess", {0.5, 0.25, 0.25, -0.25});
  write("c", complex + "general\n3 1 1\n3 1 4 -8\n");
  gives("A --rhs c", {1, -2, 2, -4, 3, -6});
  CHECK((run("gabp solve H --json") == 0 && json()["forward_error"] < 1e-7));
  CHECK(run("gabp check H") == 0);
}

TEST_CASE_METHOD(Shell, "complex input that cannot be solved is refused") {
  const auto refused = [&](const std::string& text, const std::string& options) {
    write("H", "%%MatrixMarket matrix coordinate complex " + text);
    CHECK(run("gabp solve " + options) == 2);
    return err;
  };
  CHECK_MENTIONS(refused("symmetric\n2 2 3\n1 1 2 0\n2 1 1 1\n2 2 3 0\n", "H"),
                 "4: the matrix is not Hermitian");
  CHECK_MENTIONS(refused("hermitian\n2 2 2\n1 1 2 0\n2 2 3 1\n", "H"), "entry (2, 2) is not real");
  CHECK_MENTIONS(refused("hermitian\n1 1 1\n1 1 2\n", "H"), "row column real imaginary");
  CHECK_MENTIONS(refused("hermitian\n1 1 1\n1 1 2 0\n", "H --laplacian 1"), "must be real");
  CHECK_MENTIONS(refused("hermitian\n1 1 1\n1 1 2 0\n", "H --method gabp-sync --variances v"), "real system");
  CHECK_MENTIONS(refused("general\n3 1 1\n1 1 2 1\n", "A --rhs b --x0 H"), "real numbers are needed");
}
