#include "methods/pass/pass_cg.hpp"

#include <limits>
#include <numeric>
#include <utility>

#include "methods/krylov/cg_progress.hpp"
#include "methods/sliced_iteration.hpp"
#include "sparse/shape.hpp"

namespace gabp {
namespace {

template <class T>
class PassCgIteration final : public SlicedIteration<T> {
  using SlicedIteration<T>::e;
  using SlicedIteration<T>::layout;
  using SlicedIteration<T>::vector;

 public:
  PassCgIteration(const MessagePass<T>& pass, kernels::ConstantMode<T> constant, bool needs_definite)
      : SlicedIteration<T>(pass.matrix()),
        pass_(pass),
        constant_(constant),
        s_(vector()),
        d_(vector()),
        p_(vector()),
        progress_(*layout().backend, needs_definite) {}

  void start(const double* r, double factor, bool resume) override {
    if (!resume) d_.zero();
    this->import_residual(r, factor, s_);
    layout().run(kernels::EisenstatStart<T>{
        {}, pass_.operands(), s_.data(), e().data(), resume, progress_.state(), constant_});
    progress_.mark_start();
  }

  Step step(const Goal& /*goal*/) override {
    layout().backend->repeat(recording_, [this] {
      const auto m = pass_.operands();
      layout().run(kernels::EisenstatDirection<T>{
          {}, m, s_.data(), d_.data(), p_.data(), progress_.state(), constant_});
      layout().run(kernels::EisenstatUpdate<T>{
          {}, m, d_.data(), p_.data(), e().data(), s_.data(), progress_.state(), constant_});
    });
    return progress_.report(std::numeric_limits<T>::epsilon());
  }

  bool precondition() override {
    layout().run(kernels::SubstituteBack<T>{{}, pass_.operands(), s_.data(), e().data()});
    return true;
  }

 private:
  const MessagePass<T>& pass_;
  kernels::ConstantMode<T> constant_;
  kernels::Array<T> s_;
  kernels::Array<T> d_;
  kernels::Array<T> p_;
  CgProgress progress_;
  std::unique_ptr<kernels::Recording> recording_;
};

/// 1ᵀA1, or 0 if that is lost in the rounding of a float.
double constant_energy(const Csr& a) {
  const double trace = std::reduce(a.diagonal, a.diagonal + a.size);
  const double energy = trace + std::reduce(a.value, a.value + a.entries());
  return energy > 1e-9 * trace ? energy : 0;
}

template <class T>
class PassCgRoute final : public Route {
 public:
  PassCgRoute(const Csr& a, const PassSettings& settings, std::shared_ptr<const kernels::Layout> layout = {})
      : settings_(settings), pass_(a, settings, std::move(layout)) {
    const double energy = settings.corrects_constant ? constant_energy(a) : 0;
    if (energy == 0) return;
    constant_direction_ = pass_.layout().template vector<T>();
    pass_.layout().run(kernels::ConstantDirection<T>{{}, pass_.operands(), constant_direction_.data()});
    constant_ = {constant_direction_.data(), 1 / (settings.scale * energy)};
  }

  [[nodiscard]] Traits traits() const override { return pass_.traits(Method::gabp_cg, pass_.work()); }
  [[nodiscard]] std::unique_ptr<Iteration> iteration() const override {
    return std::make_unique<PassCgIteration<T>>(pass_, constant_, !settings_.nearly_definite);
  }
  [[nodiscard]] std::unique_ptr<Route> with_values(const Csr& a) const override {
    return std::make_unique<PassCgRoute>(a, settings_, pass_.matrix().layout);
  }
  [[nodiscard]] std::string describe() const override {
    return "level 1" + pass_.describe() + (constant_.v != nullptr ? ", and the constant\n" : "\n");
  }

 private:
  PassSettings settings_;
  MessagePass<T> pass_;
  kernels::Array<T> constant_direction_;
  kernels::ConstantMode<T> constant_;
};

}  // namespace

std::unique_ptr<Route> pass_cg_route(const Csr& a, const PassSettings& settings) {
  PassSettings tuned = settings;
  if (tuned.couplings == Couplings::mixed && tuned.hardware.backend->on_host()) {
    // Over-relaxing gains where smooth vectors see each triangle as half the diagonal (Axelsson 1972).
    const double share = evenly_split_share(a);
    if (share > 0.5) tuned.relaxation = 1 + 0.5 * share;
  }
  if (tuned.single_precision) return std::make_unique<PassCgRoute<float>>(a, tuned);
  return std::make_unique<PassCgRoute<double>>(a, tuned);
}

}  // namespace gabp
