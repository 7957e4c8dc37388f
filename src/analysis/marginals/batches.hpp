// Samples or probes side by side, so that a variable's values fill one cache line, and the loops over them.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "sparse/csr.hpp"

namespace gabp {

/// In the units of the matrix scaled to a unit diagonal.
struct SampleBatch {
  static constexpr int count = 16;
  using Lanes = std::array<float, count>;

  explicit SampleBatch(Index size) : x(size), y(size) {}

  Vector<Lanes> x;
  Vector<Lanes> y;  ///< A x.
};

struct Term {
  Index variable;
  float factor;
};

/// A sparse matrix M by rows.
struct TermRows {
  Vector<Index> start = Vector<Index>(1, 0);
  Vector<Term> terms;

  [[nodiscard]] Index size() const { return static_cast<Index>(start.size() - 1); }
  [[nodiscard]] std::span<const Term> row(Index i) const {
    return {terms.data() + start[i], terms.data() + start[i + 1]};
  }
  void end_row() { start.push_back(static_cast<Index>(terms.size())); }
};

/// 1 / √A_ii, or 0 for an empty row.
Vector<double> unit_scales(const Csr& a);
/// What the matrix has beside its diagonal, once it is scaled by those.
TermRows scaled_couplings(const Csr& a, std::span<const double> unit);

/// Whether successive rows share no neighbours, and the vectors are too large for the cache.
bool misses_cache(const Csr& a);
/// Of one entry in the loops below, in matrix entries swept.
inline double batch_entry_work(bool misses) { return misses ? 8 : 1.7; }

/// out = first + second + M source. A null `first` or `second` is zero, and `out` may be either.
struct BatchProduct {
  const TermRows& m;
  const SampleBatch::Lanes* source;
  const SampleBatch::Lanes* first;
  const SampleBatch::Lanes* second;
  SampleBatch::Lanes* out;
};
void multiply_rows(const BatchProduct& product, Index begin, Index end);

/// Over-relaxed Gibbs sampling (Adler) of exp(−xᵀ(I + M)x/2 − loadᵀx), which keeps its covariance exactly:
///
///     x_i ← (1 − ω) x_i − ω (load + M x)_i ± √(ω (2 − ω)).
struct BatchSweep {
  const TermRows& m;
  const SampleBatch::Lanes* load;  ///< Null for zero.
  SampleBatch::Lanes* x;
  float omega;
  std::uint64_t key;  ///< Of the signs.
};
void resample_rows(const BatchSweep& sweep, std::span<const Index> rows);

/// Adds (x[k·stride] − (M y)_k)² to total_k, for each row k of M.
struct BatchTally {
  const TermRows& m;
  const SampleBatch::Lanes* x;
  Index stride;
  const SampleBatch::Lanes* y;
  SampleBatch::Lanes* total;
  const double* known;
  double samples;  ///< In the totals, with these.
};
/// Returns the sum of those squares, each over its variance: known_k + Σ total_k / samples.
SampleBatch::Lanes tally_rows(const BatchTally& tally);

/// Eight vectors of the Lanczos process, likewise.
using ProbeLanes = std::array<double, 8>;

/// next = scale (I + M) now − back·next, lane by lane. M is `a` without its diagonal.
struct LanczosProduct {
  Csr a;
  const ProbeLanes* now;
  ProbeLanes* next;
  ProbeLanes scale;
  ProbeLanes back;
};
/// Returns nextᵀnow.
ProbeLanes multiply_rows(const LanczosProduct& product, Index begin, Index end);

}  // namespace gabp
