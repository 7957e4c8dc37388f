// The one place that checks a caller's matrix and makes it exactly symmetric, which the layouts rely on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adapters/petsc/rank_rows.hpp"

namespace gabp::petsc {

/// Rows that hold only their diagonal, as MatZeroRows leaves them. Once x has their values, the asymmetry of
/// their columns no longer shows in a correction.
struct KnownValues {
  std::vector<Entry> diagonal;  ///< Of this rank's.

  /// Collective.
  void impose(Vec b, Vec x) const;
};

class SymmetricPart {
 public:
  /// Collective. Fails on all ranks unless `a` is AIJ, and symmetric to `tolerance` but for the columns of
  /// known values. The message names the option `prefix`symmetry_tolerance.
  SymmetricPart(Mat a, double tolerance, const std::string& prefix);

  void negate();

  RankRows rows;
  Facts facts;
  /// On all ranks if `a` was not exactly symmetric. Their columns are cleared here.
  std::optional<KnownValues> known;
  /// Why no message can be sent, or empty. The same on all ranks; if set, the above are not symmetric.
  std::string defect;

 private:
  Owned<Mat> without_known_values(Mat matrix);
  void require_near(Mat a, Mat transpose, double tolerance, const std::string& prefix) const;
};

}  // namespace gabp::petsc
