// The ends of the spectrum of R = I − D⁻¹A, and of |R|, by the Lanczos process on the tuned kernels.
#pragma once

#include <functional>

#include "kernels/sliced_matrix.hpp"
#include "methods/spectrum/eigenvalues.hpp"

namespace gabp {

struct JacobiSpectrum {
  Interval ritz;         ///< Lies within the true range.
  bool settled = false;  ///< The steps did not run out first.
};

/// Says whether to stop, given the range now and after a fifth fewer steps.
using SpectrumTest = std::function<bool(Interval before, Interval now)>;

/// Whether the diagonal is all positive or all negative.
bool has_one_sign(const Csr& a);

/// `sliced` holds `a`, whose diagonal has one sign.
JacobiSpectrum jacobi_spectrum(const Csr& a, const kernels::SlicedMatrix<double>& sliced, int most_steps,
                               const SpectrumTest& is_known);
JacobiSpectrum jacobi_spectrum(const Csr& a, int threads, int most_steps, const SpectrumTest& is_known);

/// |D| − |A − D|, whose R is the |R| of A. Borrows A's pattern.
class ComparisonMatrix {
 public:
  explicit ComparisonMatrix(const Csr& a);
  [[nodiscard]] Csr view() const { return {a_.size, a_.start, a_.column, value_.data(), diagonal_.data()}; }

 private:
  Csr a_;
  Vector<double> value_;
  Vector<double> diagonal_;
};

}  // namespace gabp
