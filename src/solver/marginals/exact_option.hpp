// Whether the junction tree is the cheaper way to the marginals. Like the planner it counts matrix entries
// swept, and it pays for an ordering only when that may well decide the matter.
#pragma once

#include <memory>
#include <optional>

#include "methods/exact/factor.hpp"

namespace gabp {

class ExactOption {
 public:
  /// Borrows the matrix.
  explicit ExactOption(const Csr& a) : a_(a) {}

  /// Whether it fits in memory and is worth taking in place of `work` on an approximation.
  bool beats(double work);
  const JunctionTree& tree();

 private:
  [[nodiscard]] bool is_worth_ordering(double work);

  Csr a_;
  std::optional<double> least_work_for_ordering_;
  std::unique_ptr<JunctionTree> tree_;
};

}  // namespace gabp
