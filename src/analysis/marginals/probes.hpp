// The Lanczos process on Â = D^(−1/2) A D^(−1/2), for eight random vectors side by side, so that a gather
// brings one cache line and all of it is used.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "analysis/marginals/batches.hpp"
#include "analysis/marginals/quadrature.hpp"

namespace gabp {

class Probes {
 public:
  static constexpr int count = std::tuple_size_v<ProbeLanes>;
  using Lanes = ProbeLanes;
  /// Told the work on these vectors so far, in matrix entries swept. It may throw.
  using Watcher = std::function<void(double)>;

  /// Borrows the matrix, whose diagonal is positive.
  Probes(const Csr& a, int threads);

  /// Begins with the vectors z that `key` stands for.
  void start(std::uint64_t key);
  /// Throws a Refusal on a Ritz value that is not positive.
  void step();
  /// Steps until conjugate gradients would have residuals of norm under `residual`. Their polynomial is at
  /// least 1 at an eigenvalue that is not positive, so such a vector then has less than that part in each z.
  void converge(double residual, const Watcher& watch);
  /// Â^(−1/2) z, by the same steps again.
  Vector<Lanes> inverse_root();

  [[nodiscard]] std::span<const Tridiagonal> tridiagonals() const { return t_; }
  [[nodiscard]] int steps() const { return steps_; }
  [[nodiscard]] double work() const { return steps_ * (entry_work_ * a_.entries() + 20.0 * a_.size); }
  [[nodiscard]] double mean_square_eigenvalue() const { return mean_square_; }

 private:
  /// The sum of body(begin, end) over the threads' ranges of rows, in a fixed order.
  template <class Body>
  Lanes sum_ranges(const Body& body);
  /// Σ_i body(i) likewise.
  template <class Body>
  Lanes sum_rows(const Body& body);
  void record(int lane, double diagonal, double beside);

  Csr a_;
  int parts_;
  double entry_work_;
  Vector<double> value_;
  double mean_square_ = 1;

  std::uint64_t key_ = 0;
  int steps_ = 0;
  Vector<Lanes> now_;  ///< The Lanczos vectors, before scaling.
  Vector<Lanes> before_;
  Lanes scale_{};    ///< Zero once a lane has exhausted its Krylov space.
  Lanes back_{};     ///< The multiple of `before_` that the next step takes off.
  Lanes message_{};  ///< From the rows so far to the next pivot of T.
  Lanes residual_{};
  std::array<Tridiagonal, count> t_;
};

}  // namespace gabp
