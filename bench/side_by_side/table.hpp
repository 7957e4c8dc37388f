// The results as Markdown: a row for each matrix and each entrant of gabp's, and a column for each peer.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "side_by_side/race.hpp"

namespace gabp::bench {

class Table {
 public:
  explicit Table(const std::vector<Entrant>& entrants);

  [[nodiscard]] std::string header() const;
  /// Records the ratios, and returns the matrix's rows.
  [[nodiscard]] std::string add(const std::string& name, const Matrix& a,
                                const std::vector<Standing>& standings);
  /// The geometric mean and the least of the ratios.
  [[nodiscard]] std::string footer() const;

 private:
  std::vector<std::string> peers_;
  std::map<std::string, std::vector<double>>
      ratios_;  ///< For each of gabp's entrants; 0 where it did not solve.
  std::size_t matrices_ = 0;
};

/// One line on one run, for showing progress.
[[nodiscard]] std::string describe(const Entrant& entrant, const Run& run);

}  // namespace gabp::bench
