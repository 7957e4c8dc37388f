#include "methods/system.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "sparse/parallel.hpp"

namespace gabp {
namespace {

Norms squares_in_units(const double* value, const double* weight, Index begin, Index end, Norms unit) {
  double plain = 0;
  double scaled = 0;
#pragma omp simd reduction(+ : plain, scaled)
  for (Index i = begin; i < end; ++i) {
    plain += (value[i] * unit.plain) * (value[i] * unit.plain);
    scaled += (value[i] * weight[i] * unit.scaled) * (value[i] * weight[i] * unit.scaled);
  }
  return {plain, scaled};
}

Norms norms_in_units(std::span<const double> b, const double* weight, Norms unit, int threads) {
  const auto size = static_cast<Index>(b.size());
  const int parts = threads_for(size / 4, threads);
  std::array<Norms, max_threads> squares;
  for_each_range(size, parts, [&](int part, Index begin, Index end) {
    squares[part] = squares_in_units(b.data(), weight, begin, end, unit);
  });
  Norms sum;
  for (const Norms& part : std::span(squares).first(parts))
    sum = {sum.plain + part.plain, sum.scaled + part.scaled};
  return {std::sqrt(sum.plain), std::sqrt(sum.scaled)};
}

double relative(double square, double size) { return square == 0 ? 0 : std::sqrt(square) / size; }

}  // namespace

RightHandSideNorms::RightHandSideNorms(std::span<const double> b, const Facts& facts, int threads)
    : unit{1, 1}, size(norms_in_units(b, facts.inverse_row_max.data(), unit, threads)) {
  if (is_safe_to_square(size.plain) && is_safe_to_square(size.scaled)) return;
  Norms largest;
  for (std::size_t i = 0; i < b.size(); ++i) {
    if (!std::isfinite(b[i])) {
      throw InputError(fmt::format("entry {} of the right-hand side is {}; it must be finite", i + 1, b[i]));
    }
    largest.plain = std::max(largest.plain, std::abs(b[i]));
    largest.scaled = std::max(largest.scaled, std::abs(b[i]) * facts.inverse_row_max[i]);
  }
  unit = {inverse_power_of_two(largest.plain), inverse_power_of_two(largest.scaled)};
  size = norms_in_units(b, facts.inverse_row_max.data(), unit, threads);
}

TrueSystem::MirroredCsr::MirroredCsr(const kernels::Backend& backend, const Csr& a, Index diagonal_size)
    : start(backend, a.start, a.size + 1),
      column(backend, a.column, a.entries()),
      value(backend, a.value, a.entries()),
      diagonal(backend, a.diagonal, diagonal_size),
      view{a.size, start.data(), column.data(), value.data(), diagonal.data()} {}

TrueSystem::TrueSystem(const Matrix& a, const Facts& facts, kernels::Hardware hardware)
    : backend_(hardware.backend),
      rows_{.size = a.size(), .threads = threads_for(a.nonzeros(), hardware.threads)},
      a_(*backend_, csr_of(a), a.size()),
      inverse_row_max_(*backend_, facts.inverse_row_max),
      schedule_(kernels::schedule_for_lists(*backend_, a.row_start())) {
  rows_.schedule = schedule_.get();
  if (a.known_value_entries().empty()) return;
  known_rows_.start.assign(a.size() + 1, 0);
  for (const Entry& entry : a.known_value_entries()) {
    ++known_rows_.start[entry.row + 1];
    known_rows_.column.push_back(entry.column);
    known_rows_.value.push_back(entry.value);
  }
  std::partial_sum(known_rows_.start.begin(), known_rows_.start.end(), known_rows_.start.begin());
  Csr known = known_rows_.view();
  known.size = a.size();
  known_ = MirroredCsr(*backend_, known, 0);
}

Measure TrueSystem::measure(const double* b, const RightHandSideNorms& norms, const double* x,
                            double tolerance, double* r, kernels::Array<kernels::ResidualSums>& sums) const {
  const auto run = [&](bool compensated) {
    backend_->run(rows_, kernels::TrueResidual{{},
                                               a_.view,
                                               known_.view,
                                               inverse_row_max_.data(),
                                               b,
                                               x,
                                               r,
                                               norms.unit.plain,
                                               norms.unit.scaled,
                                               compensated,
                                               sums.data()});
    const kernels::ResidualSums sum = sums.get(0);
    return Measure{
        {relative(sum.plain, norms.size.plain), relative(sum.scaled, norms.size.scaled)},
        {relative(sum.plain_terms, norms.size.plain), relative(sum.scaled_terms, norms.size.scaled)}};
  };
  // When x is huge, rounding can make a residual look small, even zero.
  const Measure quick = run(false);
  const double noise = std::numeric_limits<double>::epsilon() * quick.terms.worst();
  return noise > 0.01 * std::max(tolerance, quick.residual.worst()) ? run(true) : quick;
}

}  // namespace gabp
