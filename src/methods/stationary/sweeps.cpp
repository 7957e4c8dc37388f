#include "methods/stationary/sweeps.hpp"

#include <cmath>
#include <utility>

namespace gabp {

using kernels::Array;
using kernels::SlicedMatrix;

SweptMatrix::SweptMatrix(const Csr& a, kernels::Ordering ordering, kernels::Hardware hardware,
                         std::shared_ptr<const kernels::Layout> same_pattern)
    : SweptMatrix(a, Facts(a, hardware.threads), ordering, hardware, std::move(same_pattern)) {}

SweptMatrix::SweptMatrix(const Csr& a, const Facts& facts, kernels::Ordering ordering,
                         kernels::Hardware hardware, std::shared_ptr<const kernels::Layout> same_pattern)
    : matrix(same_pattern ? SlicedMatrix<double>(a, facts.centring_scale(), std::move(same_pattern))
                          : SlicedMatrix<double>(a, facts.centring_scale(), ordering, hardware)),
      variables(facts.size),
      has_zero_diagonal(facts.positive_diagonals + facts.negative_diagonals < facts.size) {
  Vector<double> weights(a.size);
  for (Index at = 0; at < a.size; ++at) {
    weights[at] = facts.inverse_row_max[matrix.layout->order[at]] / matrix.scale;
  }
  weight = {*hardware.backend, std::move(weights)};
}

SweepIteration::SweepIteration(const SweptMatrix& a, Freezing freezing)
    : a_(a),
      freezing_(freezing),
      b_(row_array()),
      x_{row_array(), row_array()},
      device_sums_(*layout().backend, 1) {}

Array<double> SweepIteration::edge_array() const {
  return {*layout().backend, static_cast<std::size_t>(layout().slots)};
}

void SweepIteration::copy_rows(const double* from, Array<double>& to) const {
  layout().backend->copy(to.data(), from, to.size() * sizeof(double));
}

std::vector<double> SweepIteration::variances_from(const Array<double>& precision) const {
  const Vector<double> values = precision.download();
  std::vector<double> variances(values.size());
  for (Index at = 0; at < layout().size; ++at) variances[layout().order[at]] = matrix().scale / values[at];
  return variances;
}

kernels::SweptSystem SweepIteration::system(int reads) {
  return {matrix().values.data(), matrix().diagonal.data(), a_.weight.data(),   b_.data(),
          x_[reads].data(),       x_[1 - reads].data(),     device_sums_.data()};
}

void SweepIteration::start(const double* r, double factor, bool /*resume*/) {
  factor_ = factor;
  matrix().import_vector(r, factor, b_.data());
  frozen_ = frozen_ && freezing_.kept;
  restart();
}

void SweepIteration::restart() {
  parity_ = 0;
  stepped_ = false;
  broken_ = a_.has_zero_diagonal;
  layout().run(kernels::FirstSweep{{{}, system(1)}, first_divisor()});
  watch_ = PlateauWatch(device_sums_.get(0));
  begin();
}

void SweepIteration::advance() {
  layout().backend->repeat(recording_[frozen_ ? 1 : 0][parity_], [this] { sweep(system(parity_)); });
  parity_ = 1 - parity_;
  sums_ = device_sums_.get(0);
  broken_ = broken_ || !std::isfinite(sums_.change);
}

void SweepIteration::freeze_if_settled() {
  const double settled = freezing_.change * freezing_.change * a_.variables;
  if (frozen_ || !freezing_.ever || parity_ != 0 || sums_.unstable > 0 || !(sums_.change <= settled)) return;
  freeze();
  frozen_ = true;
}

void SweepIteration::settle_if_kept() {
  constexpr int most_sweeps = 200;
  if (!freezing_.kept) return;
  b_.zero();
  restart();
  for (int done = 0; done < most_sweeps && !frozen_ && !broken_ && sums_.unstable == 0; ++done) {
    advance();
    freeze_if_settled();
  }
  freezing_.kept = frozen_;
}

Step SweepIteration::step(const Goal& /*goal*/) {
  if (broken_) return {.iterations = 0, .failure = Status::zero_pivot};
  freeze_if_settled();  // Before the sweep: freezing may clear the older iterate.
  advance();
  stepped_ = true;
  return watch_.step(sums_);
}

void SweepIteration::add_to(const double* x, double* out) {
  if (stepped_) return matrix().add_solution(x_[1 - parity_].data(), factor_, x, out);
  layout().backend->copy(out, x, b_.size() * sizeof(double));
}

}  // namespace gabp
