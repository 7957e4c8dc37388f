#include "adapters/petsc/one_rank.hpp"

#include "methods/multilevel/dense_inverse.hpp"
#include "methods/multilevel/multilevel.hpp"

namespace gabp::petsc {
namespace {

class SerialCycle final : public Approximation {
 public:
  SerialCycle(RankRows& rows, const PassSettings& settings)
      : a_(std::move(rows.own)), summary_(rows.describe("with the levels of the serial solver")) {
    if (a_.diagonal.empty()) return;
    route_ = multilevel_route(a_.view(), settings);
    iteration_ = route_->iteration();
  }

  void add(const double* b, double factor, double* x) override {
    if (!iteration_) return;
    iteration_->start(b, factor, false);
    iteration_->precondition();
    iteration_->add_to(x, x);
  }

  [[nodiscard]] std::string describe() const override { return summary_; }

 private:
  OwnedCsr a_;
  std::string summary_;
  std::unique_ptr<Route> route_;
  std::unique_ptr<Iteration> iteration_;
};

class Inverse final : public Approximation {
 public:
  Inverse(const RankRows& rows, double scale)
      : matrix_(rows.own.view(), scale, kernels::Ordering::none, {}),
        inverse_(dense_inverse<double>(rows.own.view(), scale, *matrix_.layout)),
        summary_(rows.describe("inverted")) {}

  void add(const double* b, double factor, double* x) override {
    matrix_.import_vector(b, factor, r_.data());
    matrix_.layout->run(
        kernels::DenseProduct<double>{{}, inverse_.data(), matrix_.layout->size, r_.data(), z_.data()});
    matrix_.add_solution(z_.data(), factor, x, x);
  }

  [[nodiscard]] std::string describe() const override { return summary_; }

 private:
  kernels::SlicedMatrix<double> matrix_;
  kernels::Array<double> inverse_;
  std::string summary_;
  kernels::Array<double> r_ = matrix_.layout->vector<double>();
  kernels::Array<double> z_ = matrix_.layout->vector<double>();
};

}  // namespace

std::unique_ptr<Approximation> make_serial_cycle(RankRows rows, const PassSettings& settings) {
  std::unique_ptr<Approximation> cycle;
  together(rows.comm, [&] { cycle = std::make_unique<SerialCycle>(rows, settings); });
  return cycle;
}

std::unique_ptr<Approximation> make_inverse(const RankRows& rows, double scale) {
  std::unique_ptr<Approximation> inverse;
  together(rows.comm, [&] { inverse = std::make_unique<Inverse>(rows, scale); });
  return inverse;
}

}  // namespace gabp::petsc
