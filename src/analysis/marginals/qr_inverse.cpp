#include "analysis/marginals/qr_inverse.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <utility>

#include "analysis/marginals/triangular.hpp"
#include "sparse/assembly.hpp"

namespace gabp {
namespace {

constexpr double rounding = 4 * std::numeric_limits<double>::epsilon();

/// Entries of (RᵀR)⁻¹ as inner products of the sparse columns of R⁻ᵀ. A variance is then a sum of squares.
class InverseColumns {
 public:
  explicit InverseColumns(const QrTriangle& r) : sum_(r.size(), 0.0), is_queued_(r.size(), 0) {
    require_indexable(r.entries(), "entries in its factor");
    SparseRows columns{r.size(), {}, {}, {r.value, r.value + r.entries()}};
    for (Index j = 0; j <= r.size(); ++j) columns.start.push_back(static_cast<Index>(r.start[j]));
    for (std::int64_t k = 0; k < r.entries(); ++k) columns.column.push_back(static_cast<Index>(r.row[k]));
    rows_ = transposed(columns);
  }

  /// The entries of R that have been read.
  [[nodiscard]] double work() const { return work_; }

  double entry(Index i, Index j) {
    const Column first = column(i);
    const Column second = i == j ? first : column(j);
    double product = 0;
    auto other = second.begin();
    for (const auto& [k, value] : first) {
      while (other != second.end() && other->first < k) ++other;
      if (other != second.end() && other->first == k) product += value * other->second;
    }
    return product;
  }

 private:
  using Column = std::vector<std::pair<Index, double>>;

  Column column(Index j) {
    constexpr double work_of_queueing = 20;
    Column y;
    std::priority_queue<Index, std::vector<Index>, std::greater<>> queue;
    sum_[j] = 1;
    for (queue.push(j); !queue.empty();) {
      const Index i = queue.top();
      queue.pop();
      const double value = std::exchange(sum_[i], 0) / rows_.value[rows_.start[i]];
      is_queued_[i] = 0;
      y.emplace_back(i, value);
      for (Index k = rows_.start[i] + 1; k < rows_.start[i + 1]; ++k) {
        const Index later = rows_.column[k];
        sum_[later] -= rows_.value[k] * value;
        if (std::exchange(is_queued_[later], 1) == 0) queue.push(later);
      }
      work_ += rows_.length(i) + work_of_queueing;
    }
    return y;
  }

  SparseRows rows_;
  Vector<double> sum_;
  Vector<std::uint8_t> is_queued_;
  double work_ = 0;
};

}  // namespace

double largest_inflation(std::span<const double> diagonal, std::span<const double> variances) {
  double largest = 1;
  for (std::size_t j = 0; j < diagonal.size(); ++j) largest = std::max(largest, diagonal[j] * variances[j]);
  return largest;
}

void add_rounding(double error_of_a_row, Marginals& found) {
  const auto rows = static_cast<double>(found.variances.size());
  found.variance_error = std::max(found.variance_error, error_of_a_row * std::sqrt(rows));
  found.log_determinant_error += error_of_a_row * rows;
}

void invert_qr(const QrTriangle& triangle, std::span<const double> diagonal, const MarginalOptions& options,
               Marginals& found) {
  const Index n = triangle.size();
  std::vector<Index> place(n);
  for (Index j = 0; j < n; ++j) place[triangle.unknown[j]] = j;
  std::vector<VariablePair> pairs;
  for (const auto [first, second] : options.pairs) pairs.push_back({place[first], place[second]});
  Findings inverse =
      invert_triangle({n, triangle.start, triangle.row, triangle.value}, pairs, options.threads);
  for (const Index j : place) found.variances.push_back(inverse.variances[j]);
  found.covariances = std::move(inverse.covariances);
  found.log_determinant = inverse.log_determinant;
  const double inflation = largest_inflation(diagonal, found.variances);
  add_rounding(rounding * std::sqrt(inflation), found);

  // Selected inversion finds small variances as differences of large ones. All are found again while that is
  // cheap, and then those at risk, for up to about ten seconds.
  const auto risk_of = [&](Index j) {
    return 10 * rounding * inflation / std::max(diagonal[j] * inverse.variances[place[j]], 1.0);
  };
  const double bar = std::max(found.variance_error, 1e-10);
  InverseColumns columns(triangle);
  double risk_left = 0;
  const auto improve = [&](Index i, Index j, double& entry, std::size_t among) {
    const double risk = std::max(risk_of(i), risk_of(j));
    if (columns.work() < (risk > bar ? 1e10 : 1e7)) {
      entry = columns.entry(place[i], place[j]);
    } else {
      risk_left += risk / static_cast<double>(among);
    }
  };
  for (Index j = 0; j < n; ++j) improve(j, j, found.variances[j], n);
  for (std::size_t k = 0; k < pairs.size(); ++k)
    improve(options.pairs[k].first, options.pairs[k].second, found.covariances[k], pairs.size());
  found.variance_error += risk_left;
}

}  // namespace gabp
