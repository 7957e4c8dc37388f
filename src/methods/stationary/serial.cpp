// Serial GaBP, and its reweighted form (Ruozzi and Tatikonda 2013), which tends to Gauss-Seidel as c grows.
#include <algorithm>
#include <cmath>
#include <limits>

#include "methods/stationary/sweeps.hpp"

namespace gabp {
namespace {

class SerialIteration final : public SweepIteration {
 public:
  SerialIteration(const SweptMatrix& a, double reweighting, Freezing freezing)
      : SweepIteration(a, freezing),
        c_(reweighting),
        in_{edge_array(), edge_array()},
        sent_{row_array(), row_array()},
        early_{row_array(), row_array()},
        precision_(row_array()) {
    copy_rows(matrix().diagonal.data(), precision_);
    settle_if_kept();
  }

  [[nodiscard]] std::vector<double> variances() const override { return variances_from(precision_); }

 private:
  struct Gaussians {
    kernels::Array<double> precision;
    kernels::Array<double> information;
  };

  kernels::EdgeMessages in() { return {in_.precision.data(), in_.information.data()}; }
  static kernels::RowTotals totals(Gaussians& rows) {
    return {rows.precision.data(), rows.information.data()};
  }

  void begin() override {
    in_.information.zero();
    sent_.information.zero();
    copy_rows(b(), early_.information);
    if (!frozen()) {
      in_.precision.zero();
      precision_.zero();
      copy_rows(matrix().diagonal.data(), early_.precision);
      layout().run(
          kernels::Fill<double>{{}, std::numeric_limits<double>::infinity(), sent_.precision.data()});
    }
    advance();
    advance();  // The beliefs after a sweep are formed during the next.
  }

  void sweep(const kernels::SweptSystem& system) override {
    if (frozen()) {
      layout().run(kernels::FrozenSerialSweep{{{}, system},
                                              c_,
                                              in_.precision.data(),
                                              sent_.precision.data(),
                                              in_.information.data(),
                                              sent_.information.data(),
                                              early_.information.data()});
    } else {
      layout().run(
          kernels::SerialSweep{{{}, system}, c_, in(), totals(sent_), totals(early_), precision_.data()});
    }
  }

  void freeze() override { layout().run(kernels::FreezeSerial{{}, in(), totals(sent_)}); }

  double c_;
  Gaussians in_;
  Gaussians sent_;
  Gaussians early_;
  kernels::Array<double> precision_;
};

}  // namespace

std::unique_ptr<SweepIteration> serial_iteration(const SweptMatrix& a, double reweighting,
                                                 Freezing freezing) {
  return std::make_unique<SerialIteration>(a, reweighting, freezing);
}

/// With s the largest Σ_j A_ij² / |A_ii A_jj|, any c ≥ max(1, 4s) keeps every q_ij above A_ii / 2, by
/// induction, so the precisions settle. A dominant matrix needs no repair.
double choose_reweighting(const Csr& a) {
  if (Facts(a, 1).undominated_rows == 0) return 1;
  double largest = 0;
  for (Index i = 0; i < a.size; ++i) {
    double sum = 0;
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      sum += std::abs((a.value[k] / a.diagonal[i]) * (a.value[k] / a.diagonal[a.column[k]]));
    }
    if (std::isfinite(sum)) largest = std::max(largest, sum);
  }
  return std::max(1.0, 4 * largest);
}

}  // namespace gabp
