// Kernels of CG and MINRES with a diagonal preconditioner w.
#pragma once

#include <cmath>
#include <variant>

#include "kernels/kernel.hpp"
#include "kernels/pass_cg.hpp"

namespace gabp::kernels {

/// p = w∘r + βp.
struct CgDirection : Kernel<double, Order::elementwise> {
  const double* w;
  const double* r;
  double* p;
  const CgState* state;
};

/// ap = A p; gives α.
struct CgProduct : Kernel<double, Order::any, 1> {
  const double* a;
  const double* diagonal;
  const double* p;
  double* ap;
  CgState* state;
  GABP_ANYWHERE void finish(const double* sum) const {
    state->curvature = sum[0];
    state->alpha = ratio(state->rho, sum[0]);
  }
};

/// x += αp and r −= α·ap; gives β. From a zero state it only measures r.
struct CgUpdate : Kernel<double, Order::elementwise, 3> {
  const double* w;
  const double* p;
  const double* ap;
  double* x;
  double* r;
  CgState* state;
  GABP_ANYWHERE void finish(const double* sum) const {
    *state = {state->alpha, ratio(sum[0], state->rho), sum[0], state->curvature, sum[1], sum[2]};
  }
};

/// The Lanczos coefficients and Givens rotations of Paige and Saunders (1975), in their symbols.
struct MinresState {
  double alpha = 0;
  double beta = 0;
  double old_beta = 0;
  double cosine = -1;
  double sine = 0;
  double delta_bar = 0;
  double next_epsilon = 0;
  double phi_bar = 0;  ///< The residual's norm in the inner product of w.
  double delta = 0;
  double epsilon = 0;
  double gamma = 0;
  double phi = 0;
  double solution_square = 0;  ///< In the inner product of 1 / w.
};

/// With z = w∘(the newest Lanczos vector), older ← A z / β − (β / β_old)·older; gives α.
struct MinresProduct : Kernel<double, Order::any, 1> {
  const double* a;
  const double* diagonal;
  const double* z;
  double* older;
  MinresState* state;
  GABP_ANYWHERE void finish(const double* sum) const { state->alpha = ratio(sum[0], state->beta); }
};

/// next −= (α / β)·newest; gives the next β and rotation. From a fresh state it only measures `next`.
struct MinresOrthogonalise : Kernel<double, Order::elementwise, 1> {
  const double* w;
  const double* newest;
  double* next;
  MinresState* state;
  GABP_ANYWHERE void finish(const double* sum) const {
    MinresState& s = *state;
    s.old_beta = s.beta;
    s.beta = sqrt(sum[0]);
    if (s.old_beta == 0) {
      s.phi_bar = s.beta;
      return;
    }
    const double gamma_bar = s.sine * s.delta_bar - s.cosine * s.alpha;
    s.delta = s.cosine * s.delta_bar + s.sine * s.alpha;
    s.epsilon = s.next_epsilon;
    s.next_epsilon = s.sine * s.beta;
    s.delta_bar = -s.cosine * s.beta;
    s.gamma = hypot(gamma_bar, s.beta);
    s.cosine = ratio(gamma_bar, s.gamma);
    s.sine = s.gamma != 0 ? s.beta / s.gamma : 1;
    s.phi = s.cosine * s.phi_bar;
    s.phi_bar *= s.sine;
  }
};

/// older_d ← (z / β_old − ε·older_d − δ·d) / γ, x += φ·older_d and z = w∘next.
struct MinresUpdate : Kernel<double, Order::elementwise, 1> {
  const double* w;
  const double* next;
  const double* d;
  double* older_d;
  double* z;
  double* x;
  MinresState* state;
  GABP_ANYWHERE void finish(const double* sum) const { state->solution_square = sum[0]; }
};

using KrylovKernel =
    std::variant<CgDirection, CgProduct, CgUpdate, MinresProduct, MinresOrthogonalise, MinresUpdate>;

}  // namespace gabp::kernels
