#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

namespace gabp {

enum class Method {
  automatic,
  gabp_sync,
  gabp_damped,
  gabp_serial,
  gabp_async,
  gabp_residual,
  gabp_tree,
  gabp_reweighted,
  gabp_loaded,
  gabp_cg,
  gabp_multilevel,
  junction_tree,
  jacobi,
  gauss_seidel,
  sor,
  cg,
  cg_plain,
  minres,
};

struct MethodInfo {
  Method method;
  std::string_view name;         ///< As the command line spells it.
  std::string_view description;  ///< One line.
};

/// Every method, in the order of the enumeration.
[[nodiscard]] std::span<const MethodInfo> methods();
[[nodiscard]] std::string_view name(Method method);
/// Throws InputError, listing the names, if there is no such method.
[[nodiscard]] Method method_named(std::string_view name);

enum class StopRule {
  residual,  ///< Stop when the true residual passes the tolerance.
  step,      ///< Stop when ‖x_t − x_{t−1}‖ < tolerance·‖x_t‖, as the GaBP papers do.
};

enum class Device { cpu, cuda };

/// What a callback sees after each iteration.
class Progress {
 public:
  std::int64_t iteration = 0;
  double residual = 0;  ///< The method's running estimate of ‖b − Ax‖ / ‖b‖.
  double seconds = 0;   ///< Since the solve began.

  /// The current iterate, formed on request and valid until the callback returns.
  [[nodiscard]] virtual std::span<const double> x() const = 0;

 protected:
  ~Progress() = default;
};

/// Here and in the other option types every member has an initialiser, so that -Wextra lets a caller name
/// only some.
struct Options {
  // These shape the set-up.
  Method method = Method::automatic;
  Device device = Device::cpu;
  int threads = 0;                      ///< At most this many; 0 is OpenMP's default.
  std::int64_t expected_solves = 1;     ///< Right-hand sides expected for each set of values; guides `auto`.
  std::optional<double> damping{};      ///< gabp-damped: the weight of the old message, in [0, 1).
  std::optional<double> relaxation{};   ///< sor: ω, in (0, 2). Estimated when unset.
  std::optional<double> reweighting{};  ///< gabp-reweighted: c > 0. Chosen when unset.
  std::optional<double> loading{};      ///< gabp-loaded: α ≥ 0 in A + α·diag(A). Chosen when unset.

  // These are read by each solve.
  std::optional<double> tolerance{};  ///< Bound on the relative residual. Strict when set.
  double default_tolerance = 1e-8;    ///< The aim while `tolerance` is unset.
  double floor_limit = 1e-6;          ///< While it is unset, a rounding floor under this succeeds too.
  StopRule stop = StopRule::residual;
  std::optional<std::int64_t> max_iterations{};     ///< Unset: go on while the residual keeps falling.
  std::optional<double> time_limit{};               ///< Seconds for one solve, checked between iterations.
  bool record_history = false;                      ///< Fill Result::history.
  std::function<bool(const Progress&)> callback{};  ///< Called after each iteration; return false to stop.

  /// The residual that a solve aims at.
  [[nodiscard]] double aim() const { return tolerance.value_or(default_tolerance); }
};

/// Throws InputError if a value is out of range.
void validate(const Options& options);

}  // namespace gabp
