// The marginals of the Gaussian exp(−xᵀAx/2 + bᵀx): means A⁻¹b, variances diag(A⁻¹), and log det A.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gabp/matrix.hpp"
#include "gabp/result.hpp"

namespace gabp {

enum class MarginalMethod {
  automatic,      ///< The cheapest route that reaches the accuracy.
  exact,          ///< `two_pass` on a forest, and otherwise `junction_tree`.
  two_pass,       ///< Messages from the leaves and back. Exact, and for forests only.
  junction_tree,  ///< A Cholesky factorisation and its selected inversion. Exact.
  sampling,       ///< Exact neighbourhoods, with samples of the model for what lies beyond them.
  gabp,           ///< Plain GaBP's variances and the Bethe log-determinant, which cycles bias.
};

/// As the command line spells it.
[[nodiscard]] std::string_view name(MarginalMethod method);
/// Throws InputError, listing the names, if there is no such method.
[[nodiscard]] MarginalMethod marginal_method_named(std::string_view name);

struct VariablePair {
  Index first;
  Index second;
};

struct MarginalOptions {
  MarginalMethod method = MarginalMethod::automatic;
  double accuracy = 0.01;             ///< The mean relative error allowed in the variances, in (0, 1).
  bool sum_to_zero = false;           ///< Condition each component whose rows sum to zero on Σx = 0.
  std::vector<VariablePair> pairs{};  ///< Covariances wanted, of any two variables. They need an exact route.
  std::optional<double> tolerance{};  ///< For the means, as Options::tolerance.
  std::uint64_t seed = 1;             ///< The same seed and threads give the same bits.
  int threads = 0;                    ///< At most this many; 0 is OpenMP's default.
  std::function<bool()> cancelled{};  ///< Asked between solves. If it says yes, the status is `stopped`.
};

/// Throws InputError if a value is out of range.
void validate(const MarginalOptions& options);

/// After a failure the vectors are empty, and `cause` says why.
struct [[nodiscard]] Marginals {
  bool success = false;
  Status status = Status::stalled;
  std::string cause;                                  ///< Of a failure, with the remedy if there is one.
  MarginalMethod method = MarginalMethod::automatic;  ///< The route that ran; `automatic` if none began.
  bool exact = false;                                 ///< Only rounding separates the results from the truth.

  std::vector<double> means;        ///< Laid out as b is, and empty if b is.
  std::vector<double> variances;    ///< One for each unknown; a complex unknown counts once.
  std::vector<double> covariances;  ///< One for each of MarginalOptions::pairs; two parts if A is complex.
  double log_determinant = 0;

  double variance_error = 0;         ///< Estimated mean relative error of the variances. Infinite if unknown.
  double log_determinant_error = 0;  ///< Estimated bound on the absolute error. Infinite if unknown.
  double residual = 0;  ///< The largest ‖b − Ax‖ / ‖b‖ of the means, recomputed in double.

  Index constrained_components = 0;  ///< Those that the sum-to-zero condition acted on.
  std::int64_t samples = 0;          ///< Drawn from the model. Most take far less work than a solve.
  double setup_seconds = 0;          ///< Ordering, factorising, or setting the solver up.
  double solve_seconds = 0;          ///< All the rest.
};

/// b holds any number of right-hand sides, one after another. A matrix that is not positive definite gives
/// the status `not_definite`.
Marginals marginals(const Matrix& a, std::span<const double> b = {}, const MarginalOptions& options = {});

}  // namespace gabp
