#include "analysis/convergence/message_operator.hpp"

#include <algorithm>
#include <numeric>

#include "graph/messages.hpp"
#include "methods/stationary/damping.hpp"

namespace gabp {

TwoCore::TwoCore(const Csr& a) : degree(a.size) {
  std::vector<Index> leaves;
  for (Index i = 0; i < a.size; ++i) {
    degree[i] =
        a.degree(i) - static_cast<Index>(std::count(a.value + a.start[i], a.value + a.start[i + 1], 0.0));
    if (degree[i] == 1) leaves.push_back(i);
  }
  for (std::size_t at = 0; at < leaves.size(); ++rounds) {
    for (const std::size_t end = leaves.size(); at < end; ++at) {
      const Index i = leaves[at];
      degree[i] = 0;
      for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
        const Index j = a.column[k];
        if (a.value[k] != 0 && degree[j] > 0 && --degree[j] == 1) leaves.push_back(j);
      }
    }
  }
  entries = std::reduce(degree.begin(), degree.end());
}

MessageOperator::MessageOperator(const Csr& a, const TwoCore& core, const PrecisionFixedPoint& precisions) {
  std::vector<Index> number(a.size);
  Index size = 0;
  for (Index i = 0; i < a.size; ++i) number[i] = core.degree[i] > 0 ? size++ : -1;
  for (Index i = 0; i < a.size; ++i) {
    if (number[i] < 0) continue;
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      if (a.value[k] == 0 || number[a.column[k]] < 0) continue;
      gains_.column.push_back(number[a.column[k]]);
      gains_.value.push_back(precisions.gain(k));
    }
    gains_.start.push_back(static_cast<Index>(gains_.column.size()));
  }
  gains_.diagonal.resize(size);
  total_.resize(size);
  reverse_ = reverse_entries(gains_.view());
}

LinearOperator MessageOperator::synchronous(double damping) {
  const Csr g = gains_.view();
  return {g.entries(), [this, g, damping](const double* in, double* out) {
            for (Index i = 0; i < g.size; ++i) total_[i] = std::reduce(in + g.start[i], in + g.start[i + 1]);
            for (Index k = 0; k < g.entries(); ++k) {
              out[k] = damping * in[k] + (1 - damping) * g.value[k] * (total_[g.column[k]] - in[reverse_[k]]);
            }
          }};
}

LinearOperator MessageOperator::serial() const {
  const Csr g = gains_.view();
  return {g.entries(), [this, g](const double* in, double* out) {
            std::copy_n(in, g.entries(), out);
            for (Index i = 0; i < g.size; ++i) {
              const double total = std::reduce(out + g.start[i], out + g.start[i + 1]);
              for (Index k = g.start[i]; k < g.start[i + 1]; ++k) {
                out[reverse_[k]] = g.value[reverse_[k]] * (total - out[k]);
              }
            }
          }};
}

DampedSpectrum damped_spectrum(MessageOperator& g, const OuterEigenvalues& undamped, const Search& search) {
  DampedSpectrum spectrum{undamped.values, undamped.has_all};
  Eigenvalues& values = spectrum.values;
  values.emplace_back(0);  // Within the hull of the spectrum, whose sum is 0, and in it if there is a leaf.
  const auto explore = [&](double damping) {
    const OuterEigenvalues found = outer_eigenvalues(g.synchronous(damping), search);
    for (const auto value : found.values) values.push_back((value - damping) / (1 - damping));
    return found.has_largest;
  };
  // The best damping for the eigenvalues known is the best for all once it brings no larger one to light.
  constexpr int most_rounds = 4;
  for (int round = 0; round < most_rounds && !spectrum.decides_best && least_damping(values) < 1; ++round) {
    const double best = best_damping(values);
    const double radius = damped_radius(values, best);
    if (!(best == 0 ? undamped.has_largest : explore(best))) return spectrum;
    spectrum.decides_best = damped_radius(values, best) < radius + 1e-3 * (1 - radius);
  }
  const double least = least_damping(values);
  if (!undamped.has_all && least > 0 && least < 1) explore(least);
  return spectrum;
}

}  // namespace gabp
