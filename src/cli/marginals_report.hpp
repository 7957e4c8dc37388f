// What `gabp marginals` prints.
#pragma once

#include <string>

#include "gabp/marginals.hpp"

namespace gabp::cli {

struct MarginalsReport {
  Marginals found;
  std::string model;  ///< One line on what was read.
  std::string b;      ///< One line on the right-hand side; empty if no means were sought.
  Index unknowns = 0;
  double read_seconds = 0;
  std::string variances_file;  ///< These two are empty unless the file was written.
  std::string means_file;
};

std::string as_text(const MarginalsReport& report);
std::string as_json(const MarginalsReport& report);

}  // namespace gabp::cli
