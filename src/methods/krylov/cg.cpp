// Conjugate gradients with a diagonal preconditioner (Hestenes and Stiefel 1952). Curvature of either sign is
// accepted, as in the textbook, so it also solves some indefinite systems.
#include "methods/krylov/diagonal_operator.hpp"
#include "methods/pass/message_pass.hpp"

namespace gabp {
namespace {

class CgIteration final : public Iteration {
 public:
  explicit CgIteration(const DiagonalOperator& a)
      : a_(a),
        layout_(*a.matrix.layout),
        r_(layout_.vector<double>()),
        p_(layout_.vector<double>()),
        ap_(layout_.vector<double>()),
        e_(layout_.vector<double>()),
        progress_(*layout_.backend) {}

  void start(const double* r, double factor, bool /*resume*/) override {
    factor_ = factor;
    a_.matrix.import_vector(r, factor, r_.data());
    for (auto* vector : {&p_, &ap_, &e_}) vector->zero();
    progress_.reset();
    update();
    progress_.mark_start();
  }

  Step step(const Goal& /*goal*/) override {
    layout_.backend->repeat(recording_, [this] {
      layout_.run(kernels::CgDirection{{}, a_.w.data(), r_.data(), p_.data(), progress_.state()});
      layout_.run(kernels::CgProduct{
          {}, a_.matrix.values.data(), a_.matrix.diagonal.data(), p_.data(), ap_.data(), progress_.state()});
      update();
    });
    return progress_.report(0);
  }

  void add_to(const double* x, double* out) override { a_.matrix.add_solution(e_.data(), factor_, x, out); }

 private:
  void update() {
    layout_.run(
        kernels::CgUpdate{{}, a_.w.data(), p_.data(), ap_.data(), e_.data(), r_.data(), progress_.state()});
  }

  const DiagonalOperator& a_;
  const kernels::Layout& layout_;
  kernels::Array<double> r_;
  kernels::Array<double> p_;
  kernels::Array<double> ap_;
  kernels::Array<double> e_;
  CgProgress progress_;
  double factor_ = 1;
  std::unique_ptr<kernels::Recording> recording_;
};

}  // namespace

std::unique_ptr<Iteration> cg_iteration(const DiagonalOperator& a) {
  return std::make_unique<CgIteration>(a);
}

}  // namespace gabp
