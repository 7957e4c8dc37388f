// Conjugate gradients with a diagonal preconditioner (Hestenes and Stiefel 1952). Curvature of either sign is
// accepted, as in the textbook, so it also solves some indefinite systems.
#include "methods/krylov/cg_progress.hpp"
#include "methods/krylov/diagonal_operator.hpp"
#include "methods/sliced_iteration.hpp"

namespace gabp {
namespace {

class CgIteration final : public SlicedIteration<double> {
 public:
  explicit CgIteration(const DiagonalOperator& a)
      : SlicedIteration(a.matrix),
        a_(a),
        r_(vector()),
        p_(vector()),
        ap_(vector()),
        progress_(*layout().backend, false) {}

  void start(const double* r, double factor, bool /*resume*/) override {
    import_residual(r, factor, r_);
    for (auto* vector : {&p_, &ap_, &e()}) vector->zero();
    progress_.reset();
    update();
    progress_.mark_start();
  }

  Step step(const Goal& /*goal*/) override {
    layout().backend->repeat(recording_, [this] {
      layout().run(kernels::CgDirection{{}, a_.w.data(), r_.data(), p_.data(), progress_.state()});
      layout().run(kernels::CgProduct{
          {}, a_.matrix.values.data(), a_.matrix.diagonal.data(), p_.data(), ap_.data(), progress_.state()});
      update();
    });
    return progress_.report(0);
  }

 private:
  void update() {
    layout().run(
        kernels::CgUpdate{{}, a_.w.data(), p_.data(), ap_.data(), e().data(), r_.data(), progress_.state()});
  }

  const DiagonalOperator& a_;
  kernels::Array<double> r_;
  kernels::Array<double> p_;
  kernels::Array<double> ap_;
  CgProgress progress_;
  std::unique_ptr<kernels::Recording> recording_;
};

}  // namespace

std::unique_ptr<Iteration> cg_iteration(const DiagonalOperator& a) {
  return std::make_unique<CgIteration>(a);
}

}  // namespace gabp
