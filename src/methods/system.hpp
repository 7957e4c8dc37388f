// The caller's system on a back end, and the measures of a residual by which every method is judged.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "gabp/matrix.hpp"
#include "kernels/array.hpp"
#include "kernels/layout.hpp"
#include "sparse/facts.hpp"

namespace gabp {

/// Two norms of one vector: as it is, and with each row divided by the matrix's largest entry there.
/// Without the second, one penalty row would hide all the others.
struct Norms {
  double plain = 0;
  double scaled = 0;

  /// NaN if either is.
  [[nodiscard]] double worst() const { return plain >= scaled || plain != plain ? plain : scaled; }
  [[nodiscard]] bool within(double bound) const { return plain <= bound && scaled <= bound; }
};

/// The norms of b, each held as size / unit so that no square overflows or vanishes.
struct RightHandSideNorms {
  /// Throws InputError unless b is finite.
  RightHandSideNorms(std::span<const double> b, const Facts& facts, int threads = 1);

  Norms unit;
  Norms size;
};

/// Relative to b's norms.
struct Measure {
  Norms residual;
  Norms terms;  ///< Of |A||x| + |b|.

  [[nodiscard]] double backward_error() const { return residual.scaled / terms.scaled; }
};

/// Borrows the matrix and its facts.
class TrueSystem {
 public:
  TrueSystem(const Matrix& a, const Facts& facts, kernels::Hardware hardware);

  [[nodiscard]] const kernels::Backend& backend() const { return *backend_; }
  [[nodiscard]] Index size() const { return rows_.size; }
  [[nodiscard]] int threads() const { return rows_.threads; }

  /// Writes r = b − Ax and measures it, exactly enough to compare with `tolerance`.
  Measure measure(const double* b, const RightHandSideNorms& norms, const double* x, double tolerance,
                  double* r, kernels::Array<kernels::ResidualSums>& sums) const;

 private:
  struct MirroredCsr {
    MirroredCsr() = default;
    MirroredCsr(const kernels::Backend& backend, const Csr& a, Index diagonal_size);
    kernels::Mirror<Index> start;
    kernels::Mirror<Index> column;
    kernels::Mirror<double> value;
    kernels::Mirror<double> diagonal;
    Csr view;
  };

  const kernels::Backend* backend_;
  kernels::Rows rows_;
  MirroredCsr a_;
  OwnedCsr known_rows_;
  MirroredCsr known_;
  kernels::Mirror<double> inverse_row_max_;
  std::unique_ptr<const kernels::Schedule> schedule_;
};

}  // namespace gabp
