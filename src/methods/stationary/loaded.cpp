// Diagonal loading (Johnson, Bickson and Dolev 2009). Serial GaBP roughly solves (A + αD) e = b − Ax, on
// which it converges once α makes the matrix walk-summable, and x ← x + e. For a definite A the outer loop
// shrinks the error along an eigenvalue λ of D⁻¹A by α / (α + λ). A step is one inner sweep.
#include <fmt/core.h>

#include <algorithm>

#include "methods/spectrum/lanczos.hpp"
#include "methods/stationary/host.hpp"
#include "methods/stationary/routes.hpp"
#include "methods/stationary/sweeps.hpp"

namespace gabp {
namespace {

/// Brings the walk-summability radius down to about 1 / 1.1. The loaded matrix then has a condition number of
/// at most 21, and a correction whose residual is under 1 / √21 lowers the energy xᵀAx / 2 − bᵀx.
constexpr double radius_margin = 1.1;
constexpr double inner_reduction = 0.1;

double choose_loading(const Csr& a, int threads) {
  const Facts facts(a, threads);
  if (facts.undominated_rows == 0 || facts.positive_diagonals + facts.negative_diagonals < a.size) return 0;
  const auto is_known = [](Interval before, Interval now) { return now.high < 1.002 * before.high; };
  const double radius = jacobi_spectrum(ComparisonMatrix(a).view(), threads, 100, is_known).ritz.high;
  return std::max(0.0, radius_margin * radius - 1);
}

SweptMatrix load(Csr a, double alpha, int threads, std::shared_ptr<const kernels::Layout> same_pattern) {
  Vector<double> diagonal(a.diagonal, a.diagonal + a.size);
  for (double& value : diagonal) value *= 1 + alpha;
  a.diagonal = diagonal.data();
  return {a, kernels::Ordering::natural, {.threads = threads}, std::move(same_pattern)};
}

class LoadedRoute final : public HostRoute {
 public:
  LoadedRoute(const Csr& matrix, std::optional<double> given, int threads,
              std::shared_ptr<const kernels::Layout> same_pattern)
      : HostRoute(matrix),
        alpha(given ? *given : choose_loading(a, threads)),
        loaded(load(a, alpha, threads, std::move(same_pattern))),
        given_(given),
        threads_(threads) {}

  [[nodiscard]] Traits traits() const override {
    return {.method = Method::gabp_loaded,
            .threads = loaded.matrix.layout->threads,
            .work = 4.0 * static_cast<double>(a.nonzeros())};
  }
  [[nodiscard]] std::unique_ptr<Iteration> iteration() const override;
  [[nodiscard]] std::unique_ptr<Route> with_values(const Csr& matrix) const override {
    return std::make_unique<LoadedRoute>(matrix, given_, threads_, loaded.matrix.layout);
  }
  [[nodiscard]] std::string describe() const override {
    return HostRoute::describe() + fmt::format("loading {:.6g} ({})\n", alpha, given_ ? "given" : "chosen");
  }

  double alpha;
  SweptMatrix loaded;

 private:
  std::optional<double> given_;
  int threads_;
};

class LoadedIteration final : public HostIteration {
 public:
  explicit LoadedIteration(const LoadedRoute& route)
      : HostIteration(route), inner_(serial_iteration(route.loaded, 1, {.kept = true})), spare_(a.size) {}

  /// Reports the residual of the last outer correction.
  Step step(const Goal& goal) override {
    const Step inner = inner_->step(goal);
    const double reduction = std::max(inner.residual, inner.scaled);
    if (inner.failure) return inner;
    ++inner_sweeps_;
    if (reduction <= inner_reduction) {
      inner_->add_to(mean.data(), mean.data());
      outer_ = report(inner_sweeps_, spare_.data());
      start_inner(spare_.data());
      return {.residual = outer_.residual, .scaled = outer_.scaled, .exhausted = outer_.exhausted};
    }
    // An inner solve that diverges must show.
    const double growth = reduction < 1 ? 1 : reduction;
    return {.residual = growth * outer_.residual, .scaled = growth * outer_.scaled};
  }

  void add_to(const double* x, double* out) override {
    inner_->add_to(mean.data(), spare_.data());
    for (Index i = 0; i < a.size; ++i) out[i] = x[i] + spare_[i] / factor();
  }

 private:
  void begin() override {
    outer_ = {};
    start_inner(b.data());
  }

  void start_inner(const double* residual) {
    inner_->start(residual, 1, false);
    inner_sweeps_ = 0;
  }

  std::unique_ptr<Iteration> inner_;
  Vector<double> spare_;
  Step outer_;
  std::int64_t inner_sweeps_ = 0;
};

std::unique_ptr<Iteration> LoadedRoute::iteration() const {
  if (alpha == 0) return serial_iteration(loaded, 1, {});
  return std::make_unique<LoadedIteration>(*this);
}

}  // namespace

std::unique_ptr<Route> loaded_route(const Csr& a, std::optional<double> loading, int threads) {
  return std::make_unique<LoadedRoute>(a, loading, threads, nullptr);
}

}  // namespace gabp
