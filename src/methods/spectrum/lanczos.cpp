#include "methods/spectrum/lanczos.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "sparse/facts.hpp"
#include "sparse/noise.hpp"

namespace gabp {
namespace {

using kernels::Array;

/// The process of MINRES, with the preconditioner |D|⁻¹.
class Lanczos {
 public:
  Lanczos(const Csr& a, const kernels::SlicedMatrix<double>& sliced)
      : a_(sliced),
        layout_(*sliced.layout),
        v_{layout_.vector<double>(), layout_.vector<double>()},
        z_(layout_.vector<double>()),
        state_(*layout_.backend, 1) {
    // In units of |D|^(−1/2), the leading eigenvector is near a constant or near |D|^(1/2); noise adds the
    // rest.
    Vector<double> weight(a.size);
    double mean = 0;
    for (Index at = 0; at < a.size; ++at) {
      weight[at] = std::abs(a.diagonal[layout_.order[at]]) * sliced.scale;
      mean += weight[at] / a.size;
    }
    Vector<double> first = uniform_noise(a.size, 0);
    for (Index at = 0; at < a.size; ++at) {
      first[at] = std::sqrt(weight[at]) * (0.1 * first[at] + 0.3 + std::sqrt(weight[at] / mean));
      weight[at] = 1 / weight[at];
    }
    w_ = {*layout_.backend, std::move(weight)};
    layout_.backend->copy(v_[1].data(), first.data(), first.size() * sizeof(double));
    v_[0].zero();
    state_.set(0, {});
    orthogonalise();
  }

  kernels::MinresState step() {
    layout_.run(kernels::MinresProduct{
        {}, a_.values.data(), a_.diagonal.data(), z_.data(), v_[1].data(), state_.data()});
    orthogonalise();
    return state_.get(0);
  }

 private:
  void orthogonalise() {
    layout_.run(kernels::MinresOrthogonalise{{}, w_.data(), v_[0].data(), v_[1].data(), state_.data()});
    layout_.run(kernels::Weigh{{}, w_.data(), v_[1].data(), z_.data()});
    std::swap(v_[0], v_[1]);
  }

  const kernels::SlicedMatrix<double>& a_;
  const kernels::Layout& layout_;
  std::array<Array<double>, 2> v_;  // The newest first.
  Array<double> z_;
  Array<double> w_;
  Array<kernels::MinresState> state_;
};

}  // namespace

bool has_one_sign(const Csr& a) {
  const std::span diagonal(a.diagonal, a.size);
  return std::ranges::all_of(diagonal, [](double value) { return value > 0; }) ||
         std::ranges::all_of(diagonal, [](double value) { return value < 0; });
}

JacobiSpectrum jacobi_spectrum(const Csr& a, const kernels::SlicedMatrix<double>& sliced, int most_steps,
                               const SpectrumTest& is_known) {
  if (a.entries() == 0) return {{}, true};
  const double sign = a.diagonal[0] > 0 ? 1 : -1;
  Lanczos lanczos(a, sliced);
  std::vector<double> diagonal;
  std::vector<double> beside;
  Interval range;
  constexpr int first_look = 12;
  for (int steps = 1, look = first_look;; ++steps) {
    const kernels::MinresState state = lanczos.step();
    if (!std::isfinite(state.alpha + state.beta)) return {range, false};
    diagonal.push_back(1 - sign * state.alpha);
    const bool invariant = state.beta <= 1e-13 * (1 + std::abs(state.alpha));
    if (invariant || steps == look || steps >= most_steps) {
      const Interval before = std::exchange(range, tridiagonal_range(diagonal, beside));
      const bool settled = invariant || (steps == look && steps > first_look && is_known(before, range));
      if (settled || steps >= most_steps) return {range, settled};
      look += look / 4;
    }
    beside.push_back(state.beta);
  }
}

JacobiSpectrum jacobi_spectrum(const Csr& a, int threads, int most_steps, const SpectrumTest& is_known) {
  const kernels::SlicedMatrix<double> sliced(a, Facts(a, threads).centring_scale(), kernels::Ordering::none,
                                             {.threads = threads});
  return jacobi_spectrum(a, sliced, most_steps, is_known);
}

ComparisonMatrix::ComparisonMatrix(const Csr& a) : a_(a), value_(a.entries()), diagonal_(a.size) {
  for (Index k = 0; k < a.entries(); ++k) value_[k] = -std::abs(a.value[k]);
  for (Index i = 0; i < a.size; ++i) diagonal_[i] = std::abs(a.diagonal[i]);
}

}  // namespace gabp
