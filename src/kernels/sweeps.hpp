// Kernels of the stationary methods. A sweep writes the next iterate and, with the same pass over the edges,
// measures the residual of the current one.
//
// Each row keeps its own copy of the messages on its edges, so it gathers only its neighbours' totals: the
// precisions P and the information H = P x. The copies at the two ends of an edge are computed alike and must
// round alike, because a difference between them is multiplied by γ = g_ij g_ji every two sweeps, and |γ| can
// pass 1 on an indefinite matrix. These equations are therefore compiled without fused multiply-adds.
//
// At settled precisions, h_ji = g_ji (H_j − h_ij) and h_ij = g_ij (H_i − h_ji) combine to
//
//     h_ji ← −A_ij (1 − γ) x_j + γ (h_ji − H_i),
//
// with the last term as it was when i last sent. The frozen kernels keep only γ and that one message. Their
// fixed point solves Ax = b even if the precisions had not quite settled, since Σ_j γ / (1 − γ) = A_ii / P_i
// − 1 holds at every sweep.
#pragma once

#include <variant>

#include "gabp/matrix.hpp"
#include "kernels/kernel.hpp"

namespace gabp::kernels {

struct SweepSums {
  double plain;     ///< ‖b − Ax‖².
  double scaled;    ///< ‖weight∘(b − Ax)‖².
  double change;    ///< Σ (ΔP_i / P_i)². Not finite after a zero pivot.
  double unstable;  ///< The edges with |γ| ≥ 1, which forbid freezing.
};

struct SweptSystem {
  const double* a;
  const double* diagonal;
  const double* weight;
  const double* b;
  const double* x;
  double* next_x;
  SweepSums* out;
};

template <Order RowOrder, int Sums = 2>
struct Sweep : Kernel<double, RowOrder, Sums> {
  SweptSystem s;
  GABP_ANYWHERE void finish(const double* sum) const {
    *s.out = {sum[0], sum[1], Sums > 2 ? sum[2] : 0, Sums > 2 ? sum[3] : 0};
  }
};

/// next_x = b / divisor. Measures the residual of x = 0.
struct FirstSweep : Sweep<Order::elementwise> {
  const double* divisor;
};

/// next_x = x + D⁻¹ (b − Ax). Needs Ordering::none.
struct JacobiSweep : Sweep<Order::any> {};

/// next_x = x + ω D⁻¹ (b − L next_x − D x − U x).
struct SorSweep : Sweep<Order::forward> {
  double omega;
  double* lower_sum;  ///< L x on entry, and L next_x after.
};

/// One direction's messages, by slot.
struct EdgeMessages {
  double* precision;
  double* information;
};

/// Every message from those of the last sweep. Needs Ordering::none, as do the three after it.
struct SyncSweep : Sweep<Order::any, 4> {
  double damping;
  EdgeMessages in;
  EdgeMessages out;
  const double* precision;
  double* next_precision;
};

/// Replaces in.precision by γ, and out.information by the h_ji − H_i that it was sent from.
struct FreezeSync : Kernel<double, Order::any> {
  const double* a;
  const double* precision;
  EdgeMessages in;
  EdgeMessages out;
};

/// On entry `in` and next_x are those of two sweeps ago. Moves a column and 32 bytes an edge, and 56 a row.
struct FrozenSyncSweep : Sweep<Order::any> {
  const double* gamma;
  const double* precision;
  double* in;
};

/// Damping needs both directions: `back` is the damped h_ji − H_i.
struct FrozenDampedSweep : Sweep<Order::any> {
  double damping;
  const double* gamma;
  const double* precision;
  double* in;
  double* back;
};

/// Each row reads the messages that its neighbours last sent, and sends its own, with no order among the
/// rows. Needs Ordering::none, and on the host one thread.
struct AsyncSweep : Sweep<Order::any, 3> {
  const Index* reverse;  ///< By slot: the same edge in the other row.
  EdgeMessages in;       ///< What the row read, so that it subtracts just what it added.
  EdgeMessages out;
  double* precision;
};

/// A precision and an information value for each row.
struct RowTotals {
  double* precision;
  double* information;
};

/// Each row in turn receives and sends, with the messages reweighted by c. The later neighbours' messages of
/// one sweep are received in the next, so next_x and `precision` are the beliefs after the previous sweep.
struct SerialSweep : Sweep<Order::forward, 4> {
  double c;
  EdgeMessages in;
  RowTotals sent;   ///< What each row last sent from; an infinite precision before it has sent.
  RowTotals early;  ///< The part of that which is not from later neighbours.
  double* precision;
};

/// Replaces in.precision by γ, and sent.information by its mean.
struct FreezeSerial : Kernel<double, Order::any> {
  EdgeMessages in;
  RowTotals sent;
};

struct FrozenSerialSweep : Sweep<Order::forward> {
  double c;
  const double* gamma;
  const double* precision;
  double* in;
  double* sent_mean;
  double* early_information;
};

/// to = weight∘from.
struct Weigh : Kernel<double, Order::elementwise> {
  const double* weight;
  const double* from;
  double* to;
};

using SweepKernel =
    std::variant<FirstSweep, JacobiSweep, SorSweep, SyncSweep, FreezeSync, FrozenSyncSweep, FrozenDampedSweep,
                 AsyncSweep, SerialSweep, FreezeSerial, FrozenSerialSweep, Weigh>;

}  // namespace gabp::kernels
