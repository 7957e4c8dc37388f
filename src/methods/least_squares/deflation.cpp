#include "methods/least_squares/deflation.hpp"

#include <algorithm>
#include <cmath>

#include "methods/least_squares/dense_rows.hpp"
#include "methods/least_squares/objective.hpp"
#include "sparse/vectors.hpp"

namespace gabp {

Deflation::Deflation(const WeightedRows& rows, std::span<const Index> dense,
                     Preconditioner<double> preconditioner)
    : preconditioner_(std::move(preconditioner)) {
  for (const Index row : dense.first(std::min(dense.size(), most_separate_rows))) add_direction(rows, row);
}

void Deflation::add_direction(const WeightedRows& rows, Index row) {
  const SparseRows& h = rows.h();
  Direction next{Vector<double>(h.width, 0.0), Vector<double>(h.width, 0.0)};
  for (Index k = h.start[row]; k < h.start[row + 1]; ++k) next.z[h.column[k]] = h.value[k];
  preconditioner_(next.z, next.z);
  const double size = safe_norm(next.z);
  for (double& entry : next.z) entry /= size;
  for (int pass = 0; pass < 2; ++pass) {
    for (const auto& [z, az] : directions_) add_multiple(-inner(az, next.z), z, next.z);
  }
  if (!(safe_norm(next.z) > 1e-13)) return;  // The row repeats earlier ones.
  const double energy = rows.add_product<double>(0, h.height(), next.z, next.az);
  if (!(energy > 0)) return;
  const double factor = 1 / std::sqrt(energy);
  for (double& entry : next.z) entry *= factor;
  for (double& entry : next.az) entry *= factor;
  directions_.push_back(std::move(next));
}

/// v = Z Zᵀ r + (I − Z ZᵀA) M⁻¹ (I − A Z Zᵀ) r.
void Deflation::operator()(std::span<const double> r, std::span<double> v) const {
  std::ranges::copy(r, v.begin());
  std::vector<double> share;
  for (const auto& [z, az] : directions_) add_multiple(-share.emplace_back(inner(z, v)), az, v);
  preconditioner_(v, v);
  for (std::size_t k = 0; k < share.size(); ++k)
    add_multiple(share[k] - inner(directions_[k].az, v), directions_[k].z, v);
}

}  // namespace gabp
