// What every route to the marginals gives, for a real matrix.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gabp/result.hpp"

namespace gabp {

struct Findings {
  std::vector<double> variances;
  std::vector<double> covariances;
  double variance_error = 0;
  double log_determinant = 0;
  double log_determinant_error = 0;
  std::int64_t samples = 0;
};

/// Ends a route from any depth. marginals() turns it into a status, so no caller sees it thrown.
struct Refusal {
  Status status;
  std::string cause;

  /// Whether no other route could do better.
  [[nodiscard]] bool is_final() const { return status == Status::not_definite || status == Status::stopped; }
};

inline Refusal not_definite(const std::string& why) {
  return {Status::not_definite, "the matrix is not positive definite: " + why};
}

}  // namespace gabp
