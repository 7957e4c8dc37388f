// Synchronous GaBP (Shental, Siegel, Wolf, Bickson and Dolev 2008), with damping of the information values.
#include "methods/stationary/sweeps.hpp"

namespace gabp {
namespace {

class SynchronousIteration final : public SweepIteration {
 public:
  SynchronousIteration(const SweptMatrix& a, double damping, Freezing freezing)
      : SweepIteration(a, freezing),
        damping_(damping),
        precision_{row_array(), row_array()},
        edge_precision_{edge_array(), edge_array()},
        edge_information_{edge_array(), edge_array()} {
    copy_rows(matrix().diagonal.data(), precision_[0]);
    settle_if_kept();
  }

  [[nodiscard]] std::vector<double> variances() const override {
    return variances_from(precision_[frozen() ? 0 : parity()]);
  }

 private:
  enum Direction { in, out };

  kernels::EdgeMessages messages(Direction direction) {
    return {edge_precision_[direction].data(), edge_information_[direction].data()};
  }

  [[nodiscard]] const double* first_divisor() const override {
    return frozen() ? precision_[0].data() : matrix().diagonal.data();
  }

  void begin() override {
    for (auto& values : edge_information_) values.zero();
    if (frozen()) {
      iterate(1).zero();
    } else {
      for (auto& values : edge_precision_) values.zero();
      copy_rows(matrix().diagonal.data(), precision_[0]);
    }
    advance();
  }

  void sweep(const kernels::SweptSystem& system) override {
    const double* gamma = edge_precision_[in].data();
    if (!frozen()) {
      layout().run(kernels::SyncSweep{{{}, system},
                                      damping_,
                                      messages(in),
                                      messages(out),
                                      precision_[parity()].data(),
                                      precision_[1 - parity()].data()});
    } else if (damping_ > 0) {
      layout().run(kernels::FrozenDampedSweep{{{}, system},
                                              damping_,
                                              gamma,
                                              precision_[0].data(),
                                              edge_information_[in].data(),
                                              edge_information_[out].data()});
    } else {
      double* older = edge_information_[parity() == 0 ? out : in].data();
      layout().run(kernels::FrozenSyncSweep{{{}, system}, gamma, precision_[0].data(), older});
    }
  }

  void freeze() override {
    layout().run(
        kernels::FreezeSync{{}, matrix().values.data(), precision_[0].data(), messages(in), messages(out)});
    iterate(1).zero();  // The outgoing array now stands for the older messages with H_i already subtracted.
  }

  double damping_;
  std::array<kernels::Array<double>, 2> precision_;         // By parity.
  std::array<kernels::Array<double>, 2> edge_precision_;    // By direction.
  std::array<kernels::Array<double>, 2> edge_information_;  // By direction.
};

}  // namespace

std::unique_ptr<SweepIteration> synchronous_iteration(const SweptMatrix& a, double damping,
                                                      Freezing freezing) {
  return std::make_unique<SynchronousIteration>(a, damping, freezing);
}

}  // namespace gabp
