#include "side_by_side/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gabp::bench {
namespace {

using Cells = std::vector<std::string>;

const Cells own_headings{"gabp",      "Method", "Iterations", "Set-up + solve", "Peak MB (× CSR)",
                         "Peer's MB", "Ratio"};

std::string line(const Cells& cells) { return fmt::format("| {} |\n", fmt::join(cells, " | ")); }

/// To three figures, without an exponent.
std::string seconds(double value) {
  const int decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(std::max(value, 1e-9)))), 0, 5);
  return fmt::format("{:.{}f}", value, decimals);
}

std::string time_cell(const Run& run) {
  switch (run.outcome) {
    case Outcome::solved:
      return seconds(run.seconds());
    case Outcome::too_slow:
      return "> " + seconds(run.limit);
    case Outcome::inaccurate:
      return fmt::format("residual {:.1e}", run.residual);
    case Outcome::failed:
      break;
  }
  return "failed";
}

std::string peer_cell(const std::string& name, const std::vector<Standing>& standings,
                      const Standing* winner) {
  if (winner != nullptr && winner->entrant.name == name) return "**" + time_cell(winner->median()) + "**";
  const auto rank = [&name](const Standing& s) {
    return std::tuple{s.entrant.name != name, s.median().outcome, s.median().seconds(), s.median().limit};
  };
  const auto before = [&rank](const Standing& a, const Standing& b) { return rank(a) < rank(b); };
  return time_cell(std::min_element(standings.begin(), standings.end(), before)->median());
}

Cells own_cells(const Standing& own, const Matrix& a, const Standing* winner) {
  const Run& run = own.median();
  const Report& report = run.report;
  if (run.outcome != Outcome::solved) return {time_cell(run), own.entrant.variant, "", "", "", "", ""};
  const double csr_bytes = 12 * static_cast<double>(a.nonzeros()) + 4 * (a.size() + 1.0);
  return {time_cell(run),
          own.entrant.name == "gabp" ? report.method : own.entrant.name,
          std::to_string(report.iterations),
          seconds(report.setup_seconds) + " + " + seconds(report.solve_seconds),
          fmt::format("{:.0f} ({:.1f})", report.peak_bytes / 1e6, report.peak_bytes / csr_bytes),
          winner == nullptr ? "" : fmt::format("{:.0f}", winner->median().report.peak_bytes / 1e6),
          winner == nullptr ? "" : fmt::format("{:.2f}", winner->median().seconds() / run.seconds())};
}

}  // namespace

Table::Table(const std::vector<Entrant>& entrants) {
  for (const Entrant& entrant : entrants) {
    if (!entrant.is_peer()) {
      ratios_[entrant.name];
    } else if (std::find(peers_.begin(), peers_.end(), entrant.name) == peers_.end()) {
      peers_.push_back(entrant.name);
    }
  }
}

std::string Table::header() const {
  Cells cells{"Matrix", "Unknowns", "Nonzeros"};
  cells.insert(cells.end(), peers_.begin(), peers_.end());
  if (!ratios_.empty()) cells.insert(cells.end(), own_headings.begin(), own_headings.end());
  Cells alignments(cells.size(), "--:");
  alignments.front() = "---";
  return line(cells) + line(alignments);
}

std::string Table::add(const std::string& name, const Matrix& a, const std::vector<Standing>& standings) {
  ++matrices_;
  const Standing* winner = fastest_peer(standings);
  Cells shared{name, fmt::to_string(fmt::group_digits(a.size())),
               fmt::to_string(fmt::group_digits(a.nonzeros()))};
  for (const std::string& peer : peers_) shared.push_back(peer_cell(peer, standings, winner));
  if (ratios_.empty()) return line(shared);
  std::string rows;
  for (const Standing& own : standings) {
    if (own.entrant.is_peer()) continue;
    Cells cells = own_cells(own, a, winner);
    cells.insert(cells.begin(), shared.begin(), shared.end());
    rows += line(cells);
    if (winner != nullptr)
      ratios_[own.entrant.name].push_back(winner->median().seconds() / own.median().seconds());
  }
  return rows;
}

std::string Table::footer() const {
  std::string text;
  for (const auto& [name, ratios] : ratios_) {
    if (ratios.empty()) continue;
    double log_sum = 0;
    for (const double ratio : ratios) log_sum += std::log(ratio);
    text +=
        fmt::format("\n{}: geometric mean ratio {:.2f}, least {:.2f}, on the {} of {} that a peer solved.\n",
                    name, std::exp(log_sum / static_cast<double>(ratios.size())),
                    *std::min_element(ratios.begin(), ratios.end()), ratios.size(), matrices_);
  }
  return text;
}

std::string describe(const Entrant& entrant, const Run& run) {
  std::string text = fmt::format("{} ({}): {}", entrant.name, entrant.variant, time_cell(run));
  if (run.outcome == Outcome::failed) return text + "\n" + run.output;
  if (run.outcome == Outcome::too_slow) return text;
  return text + fmt::format("; {} + {} s, {} iterations, residual {:.1e}, {:.0f} MB",
                            seconds(run.report.setup_seconds), seconds(run.report.solve_seconds),
                            run.report.iterations, run.residual, run.report.peak_bytes / 1e6);
}

}  // namespace gabp::bench
