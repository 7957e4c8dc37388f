// What one pass over a matrix tells about it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "sparse/csr.hpp"

namespace gabp {

inline constexpr double weak_hold = 0.005;

/// Sums and extremes over the rows. Signs are taken relative to each row's diagonal entry.
struct RowTally {
  Index positive_diagonals = 0;
  Index negative_diagonals = 0;
  Index empty_rows = 0;
  Index low_degree_rows = 0;           ///< With at most three neighbours.
  Index undominated_rows = 0;          ///< Σ|A_ij| exceeds |A_ii| by more than rounding.
  Index clearly_undominated_rows = 0;  ///< By more than printing with six digits explains.
  Index balanced_rows = 0;             ///< The row sums to zero, to rounding.
  Index weakly_held_rows = 0;          ///< The row's sum is under `weak_hold` of its diagonal.
  Index barely_held_rows = 0;          ///< The same for 0.01%.
  Index overdrawn_rows = 0;            ///< The row's sum is under −10% of its diagonal.
  double repulsive_share = 0;  ///< Summed over rows: the share of Σ|A_ij| that has the diagonal's sign.
  double smallest_row = std::numeric_limits<double>::infinity();  ///< Of the nonzero rows' largest entries.
  double largest_row = 0;

  void add(const RowTally& other);
};

enum class Couplings {
  dominated,   ///< The diagonal dominates, so the matrix is walk-summable.
  attractive,  ///< Nearly all are, so it is walk-summable if it is definite.
  mixed,
};

struct Facts : RowTally {
  Facts(const Csr& a, int threads);

  Index size;
  Vector<double> inverse_row_max;  ///< 1 for an empty row.
  Vector<std::uint8_t> balanced;   ///< By row.

  /// +1 or −1 if the diagonal of every nonempty row has that sign, as in a definite matrix; otherwise 0.
  [[nodiscard]] int diagonal_sign() const;
  [[nodiscard]] Couplings couplings() const;
  /// Whether the diagonal would dominate had the entries not been rounded, as to float or to six digits.
  [[nodiscard]] bool is_nearly_dominated() const {
    return undominated_rows > 0 && clearly_undominated_rows == 0;
  }
  /// A power of two that centres the rows' sizes on 1.
  [[nodiscard]] double centring_scale() const;
};

/// Fewer rows do not repay the set-up of gabp-multilevel.
inline constexpr Index smallest_for_levels = 4000;
/// Whether smooth errors are locally constant, which the regions of gabp-multilevel assume.
bool suits_regions(const Facts& facts);
/// Whether the diagonal alone holds nearly every variable, so that errors stay local.
bool is_strong(const Facts& facts);
/// Float halves the bytes, which matters beyond the caches. Its range must hold the squares of the rows'
/// sizes.
bool suits_float(std::int64_t nonzeros, const Facts& facts);

/// What the scaled norms multiply a row by, given its largest magnitude.
inline double inverse_of_row_max(double largest) {
  return largest > 0 ? 1 / std::max(largest, std::numeric_limits<double>::min()) : 1;
}

/// A row sum up to this is zero to rounding. `absolute` is Σ|A_ij| off the diagonal.
inline double row_sum_rounding(double absolute, Index degree) {
  return 4 * std::numeric_limits<double>::epsilon() * absolute * (1 + degree / 16.0);
}

/// Whether sums of such squares neither overflow nor vanish.
inline bool is_safe_to_square(double magnitude) { return magnitude > 1e-100 && magnitude < 1e100; }

/// A power of two near 1 / magnitude, and 1 for zero.
double inverse_power_of_two(double magnitude);

}  // namespace gabp
