// What the methods that work on the matrix's own rows share. None of it starts an OpenMP thread.
#pragma once

#include <vector>

#include "graph/messages.hpp"
#include "methods/route.hpp"
#include "methods/stationary/plateau.hpp"

namespace gabp {

/// Borrows the matrix.
class HostRoute : public Route {
 public:
  explicit HostRoute(const Csr& matrix);

  [[nodiscard]] std::string describe() const override;

  Csr a;
  Vector<double> weight;  ///< Proportional to 1 / (the row's largest entry), and centred on 1.
};

/// Solves A·mean = b, where b is the scaled residual.
class HostIteration : public Iteration {
 public:
  void start(const double* r, double factor, bool resume) final;
  void add_to(const double* x, double* out) override;

 protected:
  explicit HostIteration(const HostRoute& route);

  /// Resets the method for the new b.
  virtual void begin() = 0;
  /// Measures the residual of `mean`, which it also stores unless `residual` is null.
  Step report(std::int64_t sweeps, double* residual = nullptr);
  [[nodiscard]] double factor() const { return factor_; }

  const Csr a;
  Vector<double> b;
  Vector<double> mean;

 private:
  const double* weight_;
  PlateauWatch watch_;
  double factor_ = 1;
};

/// A schedule in which a variable reads the messages that its neighbours last stored for it.
class MessageIteration : public HostIteration {
 public:
  [[nodiscard]] std::vector<double> variances() const final;

 protected:
  explicit MessageIteration(const HostRoute& route);

  /// Forms the beliefs from incoming(i, k), the message at entry k of row i, and measures them.
  template <class Incoming>
  Step report_beliefs(std::int64_t sweeps, const Incoming& incoming) {
    bool sound = true;
    for (Index i = 0; i < a.size; ++i) {
      Gaussian belief{a.diagonal[i], b[i]};
      for (Index k = a.start[i]; k < a.start[i + 1]; ++k) belief = belief + incoming(i, k);
      precision_[i] = belief.precision;
      sound = sound && is_pivot(belief.precision);
      mean[i] = is_pivot(belief.precision) ? belief.mean() : 0;
    }
    return sound ? report(sweeps) : Step{.iterations = sweeps, .failure = Status::zero_pivot};
  }

 private:
  Vector<double> precision_;
};

}  // namespace gabp
