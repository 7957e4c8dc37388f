// The matrices that the arguments of `gabp compare` stand for.
#pragma once

#include <string>
#include <vector>

#include "cli/input.hpp"
#include "study/record.hpp"

namespace gabp::cli {

struct Source {
  std::string name;  ///< Unique within a study, unless one path is given twice.
  std::string path;  ///< Or a family's name.
  std::string rhs;   ///< As in InputArguments.
  bool is_family = false;

  [[nodiscard]] Problem problem(const study::Settings& settings) const;
};

/// Folders are searched to any depth. A collection's companion files are left out, and NAME_b serves as the b
/// of NAME unless `rhs` is given. Throws InputError if there are inputs and they hold no matrix file.
std::vector<Source> find_sources(const std::vector<std::string>& inputs, const std::string& rhs);

}  // namespace gabp::cli
