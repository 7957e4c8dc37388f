#include "sparse/facts.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "sparse/parallel.hpp"
#include "sparse/prefetch.hpp"

namespace gabp {
namespace {

RowTally tally_rows(const Csr& a, Index begin, Index end, double* inverse_row_max, std::uint8_t* balanced) {
  RowTally tally;
  const Index* start = a.start;
  const double* value = a.value;
  const double* diagonal = a.diagonal;
  for (Index i = begin; i < end; ++i) {
    prefetch_later_rows(a, i);
    const double own = std::abs(diagonal[i]);
    double sum = 0;
    double absolute = 0;
    double largest = own;
    for (Index k = start[i]; k < start[i + 1]; ++k) {
      sum += value[k];
      absolute += std::abs(value[k]);
      largest = std::max(largest, std::abs(value[k]));
    }
    sum = diagonal[i] < 0 ? -sum : sum;
    const Index degree = start[i + 1] - start[i];
    const double slack = row_sum_rounding(absolute, degree);
    const bool is_balanced = std::abs(own + sum) <= slack;
    tally.positive_diagonals += static_cast<Index>(diagonal[i] > 0);
    tally.negative_diagonals += static_cast<Index>(diagonal[i] < 0);
    tally.low_degree_rows += static_cast<Index>(degree <= 3);
    tally.undominated_rows += static_cast<Index>(absolute > own + slack);
    tally.clearly_undominated_rows += static_cast<Index>(absolute > 1.00002 * own);
    tally.balanced_rows += static_cast<Index>(is_balanced);
    tally.weakly_held_rows += static_cast<Index>(own + sum < weak_hold * own);
    tally.barely_held_rows += static_cast<Index>(own + sum < 1e-4 * own);
    tally.overdrawn_rows += static_cast<Index>(own + sum < -0.1 * own);
    if (absolute + sum > 0) tally.repulsive_share += (absolute + sum) / (2 * absolute);
    if (largest > 0) {
      tally.smallest_row = std::min(tally.smallest_row, largest);
      tally.largest_row = std::max(tally.largest_row, largest);
    } else {
      ++tally.empty_rows;
    }
    inverse_row_max[i] = inverse_of_row_max(largest);
    balanced[i] = static_cast<std::uint8_t>(is_balanced);
  }
  return tally;
}

}  // namespace

void RowTally::add(const RowTally& other) {
  positive_diagonals += other.positive_diagonals;
  negative_diagonals += other.negative_diagonals;
  empty_rows += other.empty_rows;
  low_degree_rows += other.low_degree_rows;
  undominated_rows += other.undominated_rows;
  clearly_undominated_rows += other.clearly_undominated_rows;
  balanced_rows += other.balanced_rows;
  weakly_held_rows += other.weakly_held_rows;
  barely_held_rows += other.barely_held_rows;
  overdrawn_rows += other.overdrawn_rows;
  repulsive_share += other.repulsive_share;
  smallest_row = std::min(smallest_row, other.smallest_row);
  largest_row = std::max(largest_row, other.largest_row);
}

Facts::Facts(const Csr& a, int threads) : size(a.size), inverse_row_max(a.size), balanced(a.size) {
  std::vector<RowTally> parts(threads_for(a.nonzeros(), threads));
  for_each_range(a.size, static_cast<int>(parts.size()), [&](int part, Index begin, Index end) {
    parts[part] = tally_rows(a, begin, end, inverse_row_max.data(), balanced.data());
  });
  for (const RowTally& part : parts) add(part);
}

int Facts::diagonal_sign() const {
  if (positive_diagonals + empty_rows == size) return 1;
  return negative_diagonals + empty_rows == size ? -1 : 0;
}

Couplings Facts::couplings() const {
  if (undominated_rows == 0) return Couplings::dominated;
  return repulsive_share < 0.005 * size ? Couplings::attractive : Couplings::mixed;
}

double Facts::centring_scale() const {
  return largest_row > 0 ? inverse_power_of_two(std::sqrt(smallest_row) * std::sqrt(largest_row)) : 1;
}

bool suits_regions(const Facts& facts) {
  return facts.repulsive_share < 0.3 * facts.size && facts.overdrawn_rows < 0.2 * facts.size;
}

bool is_strong(const Facts& facts) {
  return facts.weakly_held_rows < facts.size / 10 && facts.undominated_rows < facts.size / 10;
}

bool suits_float(std::int64_t nonzeros, const Facts& facts) {
  const bool large = nonzeros > (facts.couplings() == Couplings::mixed ? 1'500'000 : 300'000);
  return large && facts.largest_row < 1e20 * facts.smallest_row;
}

double inverse_power_of_two(double magnitude) {
  return magnitude > 0 ? std::ldexp(1.0, -std::clamp(std::ilogb(magnitude), -1020, 1020)) : 1;
}

}  // namespace gabp
