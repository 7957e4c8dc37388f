// The peers on a GPU: preconditioned conjugate gradients built on cuSPARSE.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "gabp/matrix.hpp"

namespace gabp::bench {

enum class Preconditioner { jacobi, incomplete_cholesky };

class CusparseCg {
 public:
  /// Uploads the matrix and sets up the preconditioner.
  CusparseCg(const Matrix& a, Preconditioner preconditioner);
  ~CusparseCg();

  void upload(std::span<const double> b);
  /// On the device, for the b uploaded last. Returns the iterations, or −1 after a breakdown or `seconds`.
  std::int64_t solve(double tolerance, double seconds);
  void download(std::span<double> x);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gabp::bench
