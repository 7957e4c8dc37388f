// Kernels of conjugate gradients around the message pass. Their coefficients stay in the back end's
// memory, so that an iteration is a fixed sequence of kernels.
#pragma once

#include <variant>

#include "kernels/kernel.hpp"
#include "kernels/pass.hpp"

namespace gabp::kernels {

struct CgState {
  double alpha;
  double beta;
  double rho;        ///< r·z, for the preconditioned residual z.
  double curvature;  ///< p·Ap.
  double plain;      ///< ‖r‖², or its stand-in.
  double scaled;     ///< The same with each row divided by its precision.
  double plain_terms;  ///< ‖Px‖² and ‖x‖², to which the rounding errors in those two are proportional.
  double scaled_terms;
  double along_constant;  ///< γ, of ConstantMode.
};

/// A refreshed residual may keep the search direction if its square has grown by less than this.
inline constexpr double largest_refresh_jump = 4;

// Eisenstat's form: CG on (P + L)⁻¹ A (P + U)⁻¹ with the preconditioner P. Its residual is
// s = (P + L)⁻¹ r, and an iteration is one sweep each way with no product.

/// Adds γ·1 to the preconditioned residual, with γ = 1ᵀr / 1ᵀA1: a coarse correction with a single region.
template <class T>
struct ConstantMode {
  const T* v = nullptr;       ///< P⁻¹ (P + U) 1, so that 1ᵀr = v·Ps. Null for no correction.
  double inverse_energy = 0;  ///< 1 / 1ᵀA1.
};

/// Writes ConstantMode::v.
template <class T>
struct ConstantDirection : Kernel<T, Order::any> {
  PassMatrix<T> m;
  T* v;
};

/// s ← (P + L)⁻¹ s and x = 0. Unless `resume`, the direction is forgotten.
template <class T>
struct EisenstatStart : Kernel<T, Order::forward, 4> {
  static constexpr int awaited_store = 0;
  PassMatrix<T> m;
  T* s;
  T* x;
  bool resume;
  CgState* state;
  ConstantMode<T> constant;
  GABP_ANYWHERE void finish(const double* sum) const {
    const double gamma = sum[3] * constant.inverse_energy;
    const double rho = sum[0] + gamma * sum[3];
    const bool keep = resume && rho < largest_refresh_jump * state->rho;
    *state = {0, keep ? state->beta * ratio(rho, state->rho) : 0, rho, 0, sum[1], sum[2], 0, 0, gamma};
  }
};

/// d = s + γv + βd and p = (P + U)⁻¹ P d; gives α from p·Ap = p·(Dp + 2Up).
template <class T>
struct EisenstatDirection : Kernel<T, Order::backward, 1> {
  static constexpr int awaited_store = 1;
  PassMatrix<T> m;
  const T* s;
  T* d;
  T* p;
  CgState* state;
  ConstantMode<T> constant;
  GABP_ANYWHERE void finish(const double* sum) const {
    state->curvature = sum[0];
    state->alpha = ratio(state->rho, sum[0]);
  }
};

/// u = (P + L)⁻¹ (P d + (D − 2P) p), x += αp and s −= α (p + u); gives β.
template <class T>
struct EisenstatUpdate : Kernel<T, Order::forward, 6> {
  static constexpr int awaited_store = 0;
  PassMatrix<T> m;
  const T* d;
  T* p_then_u;
  T* x;
  T* s;
  CgState* state;
  ConstantMode<T> constant;
  GABP_ANYWHERE void finish(const double* sum) const {
    const double gamma = sum[3] * constant.inverse_energy;
    const double rho = sum[0] + gamma * sum[3];
    *state = {state->alpha, ratio(rho, state->rho), rho, state->curvature, sum[1], sum[2], sum[4], sum[5],
              gamma};
  }
};

// Flexible CG that keeps one direction (Notay 2000), for a preconditioner that ends with SubstituteBack.

/// x = 0 and the norms of r. Unless `resume`, the direction is forgotten.
template <class T>
struct FlexibleStart : Kernel<T, Order::elementwise, 2> {
  const T* w;
  const T* r;
  T* x;
  bool resume;
  CgState* state;
  GABP_ANYWHERE void finish(const double* sum) const {
    const bool keep = resume && sum[0] < largest_refresh_jump * state->plain;
    *state = {0, 0, 0, keep ? state->curvature : 0, sum[0], sum[1]};
  }
};

/// az = A z = L z + P y − (P − D) z, where z = (P + U)⁻¹ P y; gives α and β for the direction z + βp.
/// `ap` is null on a first step. `az` may be y.
template <class T>
struct FlexibleProduct : Kernel<T, Order::any, 3> {
  PassMatrix<T> m;
  const T* y;
  const T* z;
  const T* r;
  const T* ap;
  T* az;
  const CgState* previous;  ///< The step that made `ap`; may be `state`.
  CgState* state;
  GABP_ANYWHERE void finish(const double* sum) const {
    state->rho = sum[0];
    state->beta = ap != nullptr && previous->curvature != 0 ? -sum[2] / previous->curvature : 0;
    state->curvature = sum[1] + state->beta * sum[2];
    state->alpha = ratio(sum[0], state->curvature);
  }
};

/// p = z + βp, ap = az + β·ap, x += αp and r −= α·ap.
template <class T>
struct FlexibleUpdate : Kernel<T, Order::elementwise, 4> {
  const T* w;
  const T* z;
  const T* az;
  T* p;
  T* ap;
  T* x;
  T* r;
  CgState* state;
  GABP_ANYWHERE void finish(const double* sum) const {
    state->plain = sum[0];
    state->scaled = sum[1];
    state->plain_terms = sum[2];
    state->scaled_terms = sum[3];
  }
};

// The two steps on a coarse level. They take `first` and `second` from FlexibleProduct, or constants.

/// r −= α₁·ap.
template <class T>
struct FirstCoarseStep : Kernel<T, Order::elementwise> {
  const T* ap;
  T* r;
  const CgState* first;
};

/// z ← α₁p + α₂(z + β₂p), the coarse solution.
template <class T>
struct SecondCoarseStep : Kernel<T, Order::elementwise> {
  const T* p;
  T* z;
  const CgState* first;
  const CgState* second;
};

template <class T>
using PassCgKernel = std::variant<ConstantDirection<T>, EisenstatStart<T>, EisenstatDirection<T>,
                                  EisenstatUpdate<T>, FlexibleStart<T>, FlexibleProduct<T>, FlexibleUpdate<T>,
                                  FirstCoarseStep<T>, SecondCoarseStep<T>>;

}  // namespace gabp::kernels
