// Whether the message schedules will converge on a matrix, found before a run. docs/method.md gives the
// theory.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "gabp/matrix.hpp"
#include "gabp/options.hpp"

namespace gabp {

enum class Verdict { converges, diverges, undecided };

/// How |A_ii| compares with Σ_j |A_ij|, to rounding.
enum class Dominance {
  none,
  weak,         ///< No row is under.
  irreducible,  ///< And each component has a row that is over.
  strict,       ///< Every row is over.
};

/// What the precisions do when they are iterated from zero.
enum class PrecisionOutcome {
  settle,             ///< They reach a fixed point with no change of sign.
  settle_with_signs,  ///< They reach one, but with both signs.
  singular,           ///< The precision of a belief is zero, or tends to it.
  never_settle,       ///< One changed its sign, and they went on moving.
  unknown,            ///< They were still moving when the work allowed ran out.
};

enum class Accuracy {
  computed,  ///< By an eigensolver that converged.
  estimate,  ///< More digits would take too long.
  bound,     ///< The same, and the truth is probably lower.
};

/// The enumerator's name.
[[nodiscard]] std::string_view name(Verdict verdict);
[[nodiscard]] std::string_view name(Dominance dominance);
[[nodiscard]] std::string_view name(PrecisionOutcome precisions);
[[nodiscard]] std::string_view name(Accuracy accuracy);

/// Explicit zeros are not edges.
struct Structure {
  Index size = 0;
  std::int64_t nonzeros = 0;
  bool symmetric = true;  ///< False if there are known-value entries, which the check leaves out.
  Index components = 0;
  bool forest = true;
  Index positive_diagonals = 0;
  Index negative_diagonals = 0;
  Index zero_diagonals = 0;
  Dominance dominance = Dominance::strict;
  Index worst_row = 0;      ///< From 0.
  double worst_margin = 1;  ///< 1 − Σ_j |A_ij| / |A_ii| in that row.
};

/// Proven bounds on ρ(|I − D^(−1/2) A D^(−1/2)|). The lower one is the better estimate.
struct WalkRadius {
  double lower = 0;
  double upper = 0;
};

struct Forecast {
  Method method = Method::automatic;
  Verdict verdict = Verdict::undecided;
  std::string_view reason;                 ///< Static text.
  std::optional<double> radius;            ///< The factor by which a sweep shrinks the error in the long run.
  Accuracy accuracy = Accuracy::computed;  ///< Of the radius.
  std::optional<std::int64_t> sweeps;      ///< Predicted, to the tolerance.
};

struct Damping {
  double least = 0;  ///< Every damping above this converges; 0 does too if the synchronous schedule does.
  double best = 0;
};

struct Check {
  Structure structure;
  std::optional<WalkRadius> walk_radius;  ///< Unset with a zero on the diagonal.
  bool walk_summable = false;             ///< Proven, by the upper bound or by dominance.
  std::optional<bool> definite;           ///< False is proven. True is proven only if walk-summable.
  PrecisionOutcome precisions = PrecisionOutcome::unknown;
  std::optional<Damping> damping;

  Forecast sync{Method::gabp_sync};      ///< Its radius is ρ(G), that of the message operator.
  Forecast damped{Method::gabp_damped};  ///< At the best damping; it diverges only if all do.
  Forecast serial{Method::gabp_serial};
  Forecast async{Method::gabp_async};  ///< For any order and any delays, so also for gabp-residual.
  Forecast jacobi{Method::jacobi};
  Forecast gauss_seidel{Method::gauss_seidel};

  /// The schedule or repair to use, or `automatic` if none is expected to work.
  Method remedy = Method::automatic;
};

struct CheckOptions {
  double tolerance = Options{}.default_tolerance;  ///< For the predicted sweeps; in (0, 1).
  int threads = 0;                                 ///< At most this many; 0 is OpenMP's default.
};

/// Does a bounded amount of work, counted in matrix entries, so its answers repeat.
[[nodiscard]] Check check(const Matrix& a, const CheckOptions& options = {});

}  // namespace gabp
