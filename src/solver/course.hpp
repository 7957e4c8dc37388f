#pragma once

#include <string_view>

#include "gabp/options.hpp"
#include "methods/exact/junction_tree.hpp"

namespace gabp {

/// A method and its variant: what to set up.
struct Course {
  Method method = Method::automatic;
  bool single_precision = false;  ///< gabp-cg and gabp-multilevel.
  int marginalise = 0;            ///< First marginalise the variables with at most this many neighbours.
  bool blocks = false;            ///< gabp-cg on vector variables.
  bool expander =
      false;  ///< gabp-cg where the only slow errors are the constant and those on dangling trees.
  Factorisation factorisation = Factorisation::cholesky;

  bool operator==(const Course&) const = default;
};

struct Decision {
  Course course;
  std::string_view reason;
};

}  // namespace gabp
