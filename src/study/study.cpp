#include "study/study.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>

#include "gabp/check.hpp"
#include "study/contest.hpp"

namespace gabp::study {
namespace {

template <class... Arrays>
std::string checksum(const Arrays&... arrays) {
  uLong crc = 0;
  const auto add = [&crc](auto bytes) {
    if (!bytes.empty()) crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  };
  (add(std::as_bytes(std::span(arrays))), ...);
  return fmt::format("crc32:{:08x}", crc);
}

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return line.substr(std::min(line.find(':') + 2, line.size()));
  }
  return "unknown";
}

std::vector<std::string> picture_of(const Matrix& a) {
  constexpr std::int64_t most_cells = 125;
  const std::int64_t rows_in_cell = (a.size() - 1) / most_cells + 1;
  const std::int64_t side = (a.size() - 1) / rows_in_cell + 1;
  std::vector<std::int64_t> counts(side * side);
  const auto count = [&](Index i, Index j, double value) {
    if (value != 0) ++counts[i / rows_in_cell * side + j / rows_in_cell];
  };
  for (Index i = 0; i < a.size(); ++i) {
    count(i, i, a.diagonal()[i]);
    for (Index k = a.row_start()[i]; k < a.row_start()[i + 1]; ++k) count(i, a.columns()[k], a.values()[k]);
  }
  for (const Entry& entry : a.known_value_entries()) count(entry.row, entry.column, entry.value);
  const std::int64_t most = std::ranges::max(counts);
  std::vector<std::string> rows(side);
  for (std::int64_t cell = 0; cell < side * side; ++cell) {
    const std::int64_t here = counts[cell];
    rows[cell / side] += here == 0 ? '0' : 30 * here < most ? '1' : 4 * here < most ? '2' : '3';
  }
  return rows;
}

Checks checks_of(const Matrix& a, int threads) {
  const Check found = check(a, {.threads = threads});
  Checks checks{std::string(name(found.structure.dominance)),
                found.walk_radius ? Number(found.walk_radius->lower) : std::nullopt, found.walk_summable,
                found.definite, std::string(name(found.precisions))};
  for (const Forecast& f :
       {found.sync, found.damped, found.serial, found.async, found.jacobi, found.gauss_seidel}) {
    checks.predictions.push_back({std::string(name(f.method)), std::string(name(f.verdict)),
                                  std::string(f.reason), f.radius, f.accuracy != Accuracy::computed});
  }
  return checks;
}

}  // namespace

Study::Study(const Settings& settings, std::string journal)
    : settings_(settings),
      machine_{GABP_VERSION, GABP_COMPILER, cpu_name()},
      journal_path_(std::move(journal)) {
  std::ifstream file(journal_path_);
  for (std::string line; std::getline(file, line);) {
    const std::size_t tab = line.find('\t');
    if (tab != std::string::npos) journal_[line.substr(0, tab)] = line.substr(tab + 1);
  }
}

template <class Part>
Part Study::recall_or(const std::string& key, const std::function<Part()>& find) {
  if (const auto entry = journal_.find(key); entry != journal_.end()) {
    try {
      Part part = from_json_text<Part>(entry->second);
      resumed_ += int{std::is_same_v<Part, Run>};
      return part;
    } catch (const InputError&) {  // The interruption tore this line.
    }
  }
  Part part = find();
  if (!journal_path_.empty())
    std::ofstream(journal_path_, std::ios::app) << '\n' << key << '\t' << json_of(part);
  return part;
}

MatrixRecord Study::findings(const Subject& subject, const Watcher& begins) {
  const Matrix& a = subject.a;
  if (a.size() == 0) throw InputError("the matrix is empty, so there is nothing to compare");
  const Contest contest(a, subject.b, settings_);
  MatrixRecord matrix{.rhs = subject.b_origin};
  matrix.unknowns = a.size();
  matrix.nonzeros = a.nonzeros();
  matrix.checksum = checksum(a.diagonal(), a.row_start(), a.columns(), a.values(), a.known_value_entries());
  matrix.rhs_checksum = checksum(subject.b);
  matrix.time_limit = contest.time_limit();
  matrix.picture = picture_of(a);

  // All that a result depends on, so that nothing is resumed from a different study.
  const std::string key =
      fmt::format("{} {} {} {} {} {} {} {} {} {} ", machine_.gabp, machine_.compiler, machine_.cpu,
                  settings_.threads, settings_.tolerance, settings_.repetitions, matrix.time_limit,
                  matrix.nonzeros, matrix.checksum, matrix.rhs_checksum);
  begins("checks");
  matrix.checks = recall_or<Checks>(key + "checks", [&] { return checks_of(a, settings_.threads); });
  const std::vector<double> true_x = subject.true_x.empty() ? contest.reference_solution() : subject.true_x;
  matrix.reference = true_x.empty() ? "none" : subject.true_x.empty() ? "cholmod" : "known x";
  for (const std::string& method : settings_.methods) {
    begins(method);
    matrix.runs.push_back(recall_or<Run>(key + method, [&] { return contest.measure(method, true_x); }));
  }
  return matrix;
}

MatrixRecord Study::examine(const std::string& name, const std::string& source,
                            const std::function<Subject()>& read, const Watcher& begins) {
  const auto work = [&] {
    try {
      const std::string json = json_of(findings(read(), begins));
      return std::to_string(resumed_) + json;
    } catch (const std::bad_alloc&) {
      throw InputError(source + ": too large for the memory that is free");
    }
  };
  begins("reading");
  const Exit exit = run_copy(work, std::numeric_limits<double>::infinity());
  if (exit.code == 1 && !exit.output.empty()) return {name, source, exit.output};
  if (exit.code != 0)
    return {name, source, fmt::format("{}: its study crashed ({})", source, cause_of(exit))};
  std::size_t digits = 0;
  resumed_ = std::stoi(exit.output, &digits);
  auto matrix = from_json_text<MatrixRecord>(std::string_view(exit.output).substr(digits));
  matrix.name = name;
  matrix.source = source;
  return matrix;
}

}  // namespace gabp::study
