// gabp compare
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/sources.hpp"
#include "io/output_file.hpp"
#include "study/contest.hpp"
#include "study/output/tables.hpp"
#include "study/study.hpp"

namespace gabp::cli {
namespace {

using study::Record;

struct Output {
  const std::string& path;
  std::string (*render)(const Record&);
};

/// The JSON comes first, since the others can be drawn again from it.
std::array<Output, 4> outputs_of(const CompareArguments& arguments) {
  return {{{arguments.json, study::json_of<Record>},
           {arguments.report, study::as_html},
           {arguments.csv, study::as_csv},
           {arguments.latex, study::as_latex}}};
}

/// Beside the first output that is a file. Empty if there is none.
std::string journal_of(const CompareArguments& arguments) {
  for (const Output& output : outputs_of(arguments)) {
    if (!output.path.empty() && !io::is_stream(output.path)) return output.path + ".partial";
  }
  return {};
}

/// Returns whether one of the outputs is standard output.
bool check_outputs(const CompareArguments& arguments, std::vector<std::string> kept) {
  int printed = 0;
  for (const Output& output : outputs_of(arguments)) {
    check_output(output.path, kept);
    kept.push_back(output.path);
    printed += int{io::is_standard_output(output.path)};
  }
  check_output(journal_of(arguments), kept);
  if (printed > 1) throw InputError("only one output can use standard output; name a file for the others");
  return printed > 0;
}

Record load(const std::string& path) {
  const std::ifstream file(path);
  if (!file)
    throw InputError(fmt::format("{}: cannot be read; name a file that gabp compare --json wrote", path));
  std::ostringstream text;
  text << file.rdbuf();
  try {
    return study::from_json_text<Record>(text.str());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

study::Subject subject_of(Problem problem) {
  const std::span<const double> b = problem.b.column(0);
  return {problem.a,
          {b.begin(), b.end()},
          problem.b_origin + (problem.b.count > 1 ? ", first column" : ""),
          std::move(problem.true_x)};
}

Record conduct(const std::vector<Source>& sources, const study::Settings& settings,
               const std::string& journal) {
  study::Study study(settings, journal);
  Record record{study.machine(), settings};
  for (const Source& source : sources) {
    ProgressLine progress;
    const auto read = [&] { return subject_of(source.problem(settings)); };
    record.matrices.push_back(study.examine(source.name, source.path, read, [&](const std::string& step) {
      progress.show(fmt::format("{} of {}: {:.36}, {}", record.matrices.size() + 1, sources.size(),
                                study::printable(source.name), step));
    }));
  }
  if (study.resumed() > 0) note(fmt::format("runs resumed from {}: {}", journal, study.resumed()));
  return record;
}

}  // namespace

ExitStatus run(const CompareArguments& arguments) {
  const bool redraws = !arguments.from.empty();
  if (redraws == !arguments.inputs.empty()) {
    throw InputError(
        "give either matrices to study (files, folders or families), or --from and a study's JSON");
  }
  const study::Settings settings = study::settled(arguments.settings);
  const std::vector<Source> sources = find_sources(arguments.inputs, arguments.rhs);
  std::vector<std::string> kept{arguments.from};
  for (const Source& source : sources) kept.insert(kept.end(), {source.path, source.rhs});
  const bool is_taken = check_outputs(arguments, kept);

  const std::string journal = redraws ? "" : journal_of(arguments);
  const Record record = redraws ? load(arguments.from) : conduct(sources, settings, journal);
  std::fputs(study::as_text(record).c_str(), is_taken ? stderr : stdout);
  for (const Output& output : outputs_of(arguments)) {
    if (!output.path.empty()) save_text(output.path, output.render(record));
  }
  if (!journal.empty()) std::remove(journal.c_str());
  const bool studied_any = std::ranges::count(record.matrices, "", &study::MatrixRecord::refusal) > 0;
  return studied_any ? exit_done : exit_bad_input;
}

}  // namespace gabp::cli
