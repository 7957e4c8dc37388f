// What the stationary methods on the sliced layout share. They touch memory only through the back end.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/sliced_matrix.hpp"
#include "methods/route.hpp"
#include "methods/stationary/plateau.hpp"
#include "sparse/facts.hpp"

namespace gabp {

struct SweptMatrix {
  /// `same_pattern` is the layout of an earlier matrix, or null.
  SweptMatrix(const Csr& a, kernels::Ordering ordering, kernels::Hardware hardware,
              std::shared_ptr<const kernels::Layout> same_pattern = nullptr);
  /// With a halo, the tallies of `facts` cover the rows of all processes.
  SweptMatrix(const Csr& a, const Facts& facts, kernels::Ordering ordering, kernels::Hardware hardware,
              std::shared_ptr<const kernels::Layout> same_pattern = nullptr);

  kernels::SlicedMatrix<double> matrix;
  kernels::Array<double> weight;  ///< 1 / (the row's largest entry).
  Index variables;                ///< Those that a sweep's sums cover.
  bool has_zero_diagonal;
};

/// When a message schedule stops updating its precisions.
struct Freezing {
  double change = 1e-12;  ///< The root mean square of ΔP_i / P_i in a sweep.
  bool ever = true;       ///< The schedule has frozen sweeps.
  bool kept = false;      ///< Settle them once, before the first start, instead of again after each start.
};

/// A sweep measures the iterate that it reads, so the sweeps run one iterate ahead of the steps.
class SweepIteration : public Iteration {
 public:
  void start(const double* r, double factor, bool resume) final;
  Step step(const Goal& goal) final;
  void add_to(const double* x, double* out) final;

  [[nodiscard]] bool frozen() const { return frozen_; }

 protected:
  explicit SweepIteration(const SweptMatrix& a, Freezing freezing = {});

  /// Resets the method, and calls advance() until the newest iterate is iterate 1.
  virtual void begin() = 0;
  virtual void sweep(const kernels::SweptSystem& system) = 0;
  /// Changes over to the frozen sweeps. Called only when parity() is 0.
  virtual void freeze() {}
  /// begin() finds b divided by this as the newest iterate.
  [[nodiscard]] virtual const double* first_divisor() const { return a_.matrix.diagonal.data(); }

  void advance();
  /// Serves Freezing::kept. The constructor of a message schedule ends with it.
  void settle_if_kept();
  /// 0 and 1 in turn: which of two buffers the next sweep reads.
  [[nodiscard]] int parity() const { return parity_; }
  kernels::Array<double>& iterate(int which) { return x_[which]; }
  [[nodiscard]] const double* b() const { return b_.data(); }
  [[nodiscard]] const kernels::SlicedMatrix<double>& matrix() const { return a_.matrix; }
  [[nodiscard]] const kernels::Layout& layout() const { return *a_.matrix.layout; }
  [[nodiscard]] kernels::Array<double> row_array() const { return layout().vector<double>(); }
  [[nodiscard]] kernels::Array<double> edge_array() const;
  void copy_rows(const double* from, kernels::Array<double>& to) const;
  [[nodiscard]] std::vector<double> variances_from(const kernels::Array<double>& precision) const;

 private:
  [[nodiscard]] kernels::SweptSystem system(int reads);
  void restart();
  void freeze_if_settled();

  const SweptMatrix& a_;
  Freezing freezing_;
  kernels::Array<double> b_;
  std::array<kernels::Array<double>, 2> x_;
  kernels::Array<kernels::SweepSums> device_sums_;
  kernels::SweepSums sums_{};
  std::array<std::array<std::unique_ptr<kernels::Recording>, 2>, 2> recording_;  // By frozen_ and parity_.
  PlateauWatch watch_;
  double factor_ = 1;
  int parity_ = 0;
  bool frozen_ = false;
  bool stepped_ = false;
  bool broken_ = false;  // The newest iterate met a zero pivot.
};

/// These two need Ordering::none.
std::unique_ptr<SweepIteration> jacobi_iteration(const SweptMatrix& a);
std::unique_ptr<SweepIteration> synchronous_iteration(const SweptMatrix& a, double damping,
                                                      Freezing freezing);
/// gabp-async as a device runs it. Needs Ordering::none, and borrows `reverse`.
std::unique_ptr<SweepIteration> chaotic_iteration(const SweptMatrix& a, const kernels::Array<Index>& reverse);
/// For each slot, that of the same edge in the other row. Padding names the zero after the last slot.
kernels::Array<Index> reverse_slots(const Csr& a, const std::shared_ptr<const kernels::Layout>& layout);
/// These two need Ordering::natural.
std::unique_ptr<SweepIteration> sor_iteration(const SweptMatrix& a, double omega);
std::unique_ptr<SweepIteration> serial_iteration(const SweptMatrix& a, double reweighting, Freezing freezing);

// The parameters that a method chooses when it is given none.
double choose_relaxation(const Csr& a, const SweptMatrix& swept);
double choose_damping(const Csr& a, const SweptMatrix& swept);
double choose_reweighting(const Csr& a);

}  // namespace gabp
