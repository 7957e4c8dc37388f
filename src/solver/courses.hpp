// The courses that suit a matrix, judged from cheap facts about it.
#pragma once

#include <optional>

#include "solver/course.hpp"
#include "solver/problem.hpp"

namespace gabp {

/// Borrows the problem.
struct Courses {
  const Problem* problem;
  Method asked;
  bool on_host;
  bool known_indefinite = false;

  [[nodiscard]] Decision first() const;
  /// gabp-cg or gabp-multilevel.
  [[nodiscard]] Course iterative(Method method) const;
  /// gabp-cg on blocks, if the matrix has them.
  [[nodiscard]] std::optional<Course> blocks() const;
  [[nodiscard]] Course exact() const;
  [[nodiscard]] bool levels_could_help() const;

 private:
  [[nodiscard]] Decision first_automatic() const;
  [[nodiscard]] Course on_expander() const;
};

}  // namespace gabp
