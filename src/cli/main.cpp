// The options of every command, and the exit status.
#include <dlfcn.h>
#include <fmt/core.h>

#include <csignal>
#include <cstdio>

#include "cli/commands.hpp"
#include "cli/option_types.hpp"
#include "cli/output.hpp"
#include "study/contest.hpp"

namespace gabp::cli {
namespace {

template <class Info>
std::string listing(std::string title, std::span<const Info> items) {
  for (const Info& item : items) title += fmt::format("\n  {:17}{}", item.name, item.description);
  return title;
}

void add_matrix(CLI::App& app, InputArguments& input) {
  add_text(app, "A", "FILE", "Matrix Market file or collection archive; - is standard input", input.matrix)
      ->required();
  add_real(app, "--laplacian", "SHIFT", "Read A as a graph, and use its Laplacian plus SHIFT I",
           input.laplacian);
}

void add_input(CLI::App& app, InputArguments& input) {
  add_matrix(app, input);
  add_text(app, "--rhs", "B|ones|random", "Right-hand sides [the archive's own, or else random]", input.rhs);
  add_count(app, "--seed", "Seed of the random numbers [1]", std::int64_t{0}, input.seed);
  CLI::Option* fit = app.add_flag("--least-squares", input.least_squares,
                                  "Read A as a matrix H of any shape, and minimise the weighted |B - Hx|^2");
  add_text(app, "--weights", "W", "The inverse noise variance of each row of H [all 1]", input.weights)
      ->needs(fit);
  add_real(app, "--ridge", "L", "Also minimise L |x|^2 [0]", input.ridge);
  app.get_option("--ridge")->needs(fit);
  fit->excludes("--laplacian");
}

void add_solver_options(CLI::App& app, Options& options) {
  add_real(app, "--tol", "T",
           fmt::format("Strict bound on the relative residual [aim at {}]", options.default_tolerance),
           options.tolerance);
  add_count(app, "--max-iter", "Iteration limit [none while the residual falls]", std::int64_t{0},
            options.max_iterations);
  add_real(app, "--time-limit", "S", "Seconds for each right-hand side", options.time_limit);
  add_choice(app, "--stop", "Stop on a small residual or a small step [residual]",
             {{"residual", StopRule::residual}, {"step", StopRule::step}}, options.stop);
  add_count(app, "--threads", "Use at most this many threads [all]", 1, options.threads);
  add_choice(app, "--device", "Where to solve [cpu]", {{"cpu", Device::cpu}, {"cuda", Device::cuda}},
             options.device);
  add_real(app, "--damping", "D", "gabp-damped: the weight of the old message, in [0, 1) [chosen]",
           options.damping);
  add_real(app, "--omega", "W", "sor: the relaxation, in (0, 2) [estimated]", options.relaxation);
  add_real(app, "--reweighting", "C", "gabp-reweighted: the weight, above 0 [chosen]", options.reweighting);
  add_real(app, "--loading", "L", "gabp-loaded: the share of the diagonal added [chosen]", options.loading);
}

CLI::App* add_command(CLI::App& program, SolveArguments& arguments) {
  CLI::App& app = *program.add_subcommand("solve", "Solve Ax = b, or a least-squares problem");
  add_input(app, arguments.input);
  add_text(app, "--x0", "X", "Starting guess [zero]", arguments.guess);
  add_text(app, "--changes", "FILE", "Then change A and b as this file says, solving again after each step",
           arguments.changes);
  add_value(app, "--method", "NAME", "One of those below [auto]",
            [&arguments](const std::string& word) { arguments.options.method = method_named(word); });
  add_solver_options(app, arguments.options);
  add_count(app, "--expected-solves", "Solves that auto plans for [the columns of B]", std::int64_t{1},
            arguments.expected_solves);
  add_text(app, "-o,--output", "X", "Write x here; - is standard output", arguments.output);
  add_text(app, "--variances", "V", "Write a message schedule's variances here", arguments.variances);
  add_text(app, "--plot", "FILE.svg", "Draw the residual against the iterations", arguments.plot);
  app.add_flag("--verify", arguments.verify, "Compare x with the solutions of Jacobi, Gauss-Seidel and CG");
  app.add_flag("--json", arguments.json, "Print one JSON object");
  app.add_flag("-v,--verbose", arguments.verbose, "Also print how the solver was set up");
  app.get_option("--least-squares")->excludes("--changes", "--variances", "--plot", "--verify");
  return app.footer(listing("Methods:", methods()));
}

CLI::App* add_command(CLI::App& program, CheckArguments& arguments) {
  CLI::App& app = *program.add_subcommand("check", "Tell whether the message schedules will converge");
  add_matrix(app, arguments.input);
  add_real(app, "--tol", "T", "The residual that the predicted sweeps are for [1e-8]", arguments.tolerance);
  add_count(app, "--threads", "Use at most this many threads [all]", 1, arguments.threads);
  app.add_flag("--json", arguments.json, "Print one JSON object");
  return &app;
}

CLI::App* add_command(CLI::App& program, MarginalsArguments& arguments) {
  CLI::App& app =
      *program.add_subcommand("marginals", "Find the means, the variances and the log-determinant");
  MarginalOptions& options = arguments.options;
  add_input(app, arguments.input);
  CLI::Option* exact = app.add_flag_callback(
      "--exact", [&options] { options.method = MarginalMethod::exact; },
      "Two passes on a forest, and otherwise the junction tree");
  add_real(app, "--accuracy", "E",
           fmt::format("The mean relative error allowed in the variances [{}]", options.accuracy),
           options.accuracy);
  add_value(app, "--method", "NAME",
            "auto, exact, two-pass, junction-tree, sampling, or the biased gabp [auto]",
            [&options](const std::string& word) { options.method = marginal_method_named(word); });
  exact->excludes("--accuracy", "--method");
  app.add_flag("--sum-to-zero", options.sum_to_zero, "Let x sum to zero on each component whose rows do")
      ->excludes("--least-squares");
  add_real(app, "--tol", "T", "Strict bound on the relative residual of the means [aim at 1e-8]",
           options.tolerance);
  add_count(app, "--threads", "Use at most this many threads [all]", 1, options.threads);
  add_text(app, "-o,--output", "V", "Write the variances here; - is standard output", arguments.output);
  add_text(app, "--means", "X", "Write the means here", arguments.means);
  app.add_flag("--json", arguments.json, "Print one JSON object");
  return &app;
}

CLI::App* add_command(CLI::App& program, CompareArguments& arguments) {
  CLI::App& app = *program.add_subcommand("compare", "Run several methods on several matrices, and report");
  study::Settings& settings = arguments.settings;
  app.add_option("MATRICES", arguments.inputs, "Files, archives, folders, or families of gabp generate");
  add_value(app, "--methods", "A,B,...", fmt::format("[{}]", CLI::detail::join(settings.methods)),
            [&settings](const std::string& word) { settings.methods = CLI::detail::split(word, ','); });
  add_text(app, "--rhs", "B|ones|random", "Right-hand side [the matrix's own, or else random]",
           arguments.rhs);
  add_real(app, "--laplacian", "SHIFT", "Read graphs, and use their Laplacians plus SHIFT I",
           settings.laplacian);
  add_count(app, "--size", fmt::format("Unknowns of each family [{}]", settings.family_size), std::int64_t{1},
            settings.family_size);
  add_count(app, "--seed", "Seed of the families and the random x [1]", std::int64_t{0}, settings.seed);
  add_real(app, "--tol", "T", fmt::format("The residual that counts as solved [{}]", settings.tolerance),
           settings.tolerance);
  add_real(app, "--time-limit", "S", "Seconds for one run [1, and 2 more for a million nonzeros]",
           settings.time_limit);
  add_count(app, "--repetitions",
            fmt::format("Timed runs of a method that solves [{}]", settings.repetitions), 1,
            settings.repetitions);
  add_count(app, "--threads", "Use at most this many threads [all]", 1, settings.threads);
  add_text(app, "--report", "FILE.html", "Write the report", arguments.report);
  add_text(app, "--json", "FILE", "Write all that was found; - is standard output", arguments.json);
  add_text(app, "--csv", "FILE", "Write a row for each run", arguments.csv);
  add_text(app, "--latex", "FILE", "Write the table for LaTeX", arguments.latex);
  add_text(app, "--from", "FILE", "Run nothing, and draw the outputs from this JSON", arguments.from);
  return app.footer(listing("Methods, with a parameter as in gabp-damped:0.3 or sor:1.5:", methods()) +
                    "\nOutside references: " + CLI::detail::join(study::peer_names(), ", "));
}

CLI::App* add_command(CLI::App& program, GenerateArguments& arguments) {
  CLI::App& app = *program.add_subcommand("generate", "Write a test matrix");
  add_text(app, "FAMILY", "NAME", "One of those below", arguments.family)->required();
  add_count(app, "--size", fmt::format("About this many unknowns [{}]", arguments.size), std::int64_t{1},
            arguments.size);
  add_count(app, "--seed", "Seed of the random numbers [1]", std::int64_t{0}, arguments.seed);
  add_text(app, "-o,--output", "A", "The file to write; - is standard output", arguments.output)->required();
  return app.footer(listing("Families:", families()));
}

/// OpenBLAS starts its threads when it is loaded, and they spin for a tenth of a second on the cores that
/// ours need. It starts them again if a factorisation has work for them.
void stop_idle_blas_threads() {
  if (void* stop = dlsym(RTLD_DEFAULT, "blas_thread_shutdown_")) reinterpret_cast<int (*)()>(stop)();
}

/// What to do about the first word that nothing took.
std::string unexpected(const CLI::App& program) {
  const std::vector<std::string> left = program.remaining(true);
  const std::string& word = left.front() == "--" && left.size() > 1 ? left[1] : left.front();
  const bool is_option = word.starts_with('-');
  if (program.get_subcommands().empty() || (is_option && !program.remaining().empty())) {
    const auto name = [](const CLI::App* command) { return command->get_name(); };
    return fmt::format("'{}' is not a command; start with one of {}", word,
                       CLI::detail::join(program.get_subcommands({}), name, ", "));
  }
  const CLI::App& command = *program.get_subcommands().front();
  const std::string help = fmt::format("see gabp {} --help", command.get_name());
  if (is_option) return fmt::format("there is no option {} here; {}", word, help);
  const bool takes_b = command.get_option_no_throw("--rhs") != nullptr;
  return fmt::format("'{}' is one argument too many; {}", word,
                     takes_b ? "give b with --rhs, or " + help : help);
}

template <class... Commands>
int run_one_of(int argc, char** argv, Commands... commands) {
  CLI::App program("Solves sparse symmetric systems by Gaussian belief propagation.", "gabp");
  program.set_version_flag("--version", "gabp " GABP_VERSION);
  program.require_subcommand(0, 1);
  int status = exit_bad_input;
  (add_command(program, commands)->callback([&status, arguments = &commands] { status = run(*arguments); }),
   ...);
  try {
    program.parse(argc, argv);
  } catch (const CLI::ExtrasError&) {
    throw InputError(unexpected(program));
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? exit_done : exit_bad_input;
  }
  if (program.get_subcommands().empty()) std::fputs(program.help().c_str(), stderr);
  return status;
}

}  // namespace
}  // namespace gabp::cli

int main(int argc, char** argv) {
  using namespace gabp::cli;
  stop_idle_blas_threads();
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then reported like a full disk.
  try {
    const int status = run_one_of(argc, argv, SolveArguments{}, CheckArguments{}, MarginalsArguments{},
                                  CompareArguments{}, GenerateArguments{});
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    note("cannot write to standard output; free some space or redirect it elsewhere");
  } catch (const std::bad_alloc&) {
    note("out of memory; free some, or use a smaller system or a leaner method such as gabp-cg");
  } catch (const std::exception& error) {
    note(error.what());
  }
  return exit_bad_input;
}
