// MINRES with a diagonal preconditioner (Paige and Saunders 1975), for symmetric matrices of any inertia.
#include <array>

#include "methods/krylov/diagonal_operator.hpp"
#include "methods/sliced_iteration.hpp"

namespace gabp {
namespace {

class MinresIteration final : public SlicedIteration<double> {
 public:
  explicit MinresIteration(const DiagonalOperator& a)
      : SlicedIteration(a.matrix),
        a_(a),
        lanczos_{vector(), vector()},
        direction_{vector(), vector()},
        z_(vector()),
        state_(*layout().backend, 1) {}

  void start(const double* r, double factor, bool /*resume*/) override {
    newest_ = 1;
    import_residual(r, factor, lanczos_[0]);
    for (auto* vector : {&lanczos_[1], direction_.data(), &direction_[1], &z_, &e()}) vector->zero();
    state_.set(0, {});
    advance();
    newest_ = 0;
    first_norm_ = state_.get(0).phi_bar;
  }

  Step step(const Goal& /*goal*/) override {
    layout().backend->repeat(recording_[newest_], [this] {
      layout().run(kernels::MinresProduct{{},
                                          a_.matrix.values.data(),
                                          a_.matrix.diagonal.data(),
                                          z_.data(),
                                          lanczos_[1 - newest_].data(),
                                          state_.data()});
      advance();
    });
    newest_ = 1 - newest_;
    const kernels::MinresState state = state_.get(0);
    const double reduction = kernels::ratio(state.phi_bar, first_norm_);
    return {.residual = reduction,
            .scaled = reduction,
            .size = kernels::ratio(std::sqrt(state.solution_square), first_norm_),
            .exhausted = state.beta == 0};
  }

  /// The diagonal alone, which is positive whatever the matrix.
  bool precondition() override {
    layout().backend->copy(e().data(), z_.data(), z_.size() * sizeof(double));
    return true;
  }

 private:
  void advance() {
    const int next = 1 - newest_;
    layout().run(kernels::MinresOrthogonalise{
        {}, a_.w.data(), lanczos_[newest_].data(), lanczos_[next].data(), state_.data()});
    layout().run(kernels::MinresUpdate{{},
                                       a_.w.data(),
                                       lanczos_[next].data(),
                                       direction_[newest_].data(),
                                       direction_[next].data(),
                                       z_.data(),
                                       e().data(),
                                       state_.data()});
  }

  const DiagonalOperator& a_;
  std::array<kernels::Array<double>, 2> lanczos_;
  std::array<kernels::Array<double>, 2> direction_;
  kernels::Array<double> z_;
  kernels::Array<kernels::MinresState> state_;
  int newest_ = 0;
  double first_norm_ = 1;
  std::array<std::unique_ptr<kernels::Recording>, 2> recording_;
};

}  // namespace

std::unique_ptr<Iteration> minres_iteration(const DiagonalOperator& a) {
  return std::make_unique<MinresIteration>(a);
}

}  // namespace gabp
