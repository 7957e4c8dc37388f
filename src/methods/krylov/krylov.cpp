#include "methods/krylov/krylov.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "methods/krylov/diagonal_operator.hpp"

namespace gabp {
namespace {

double largest_in_row(const Csr& a, Index i, const Vector<double>& weight) {
  double largest = std::abs(a.diagonal[i]) * weight[i];
  for (Index k = a.start[i]; k < a.start[i + 1]; ++k)
    largest = std::max(largest, std::abs(a.value[k]) * weight[a.column[k]]);
  return largest * weight[i];
}

/// The squares of a symmetric scaling under which every row's largest entry is near 1 (Ruiz 2001).
Vector<double> equilibrating_diagonal(const Csr& a) {
  constexpr int rounds = 4;
  Vector<double> weight(a.size, 1.0);
  Vector<double> next(a.size);
  for (int round = 0; round < rounds; ++round) {
    for (Index i = 0; i < a.size; ++i) {
      const double largest = largest_in_row(a, i, weight);
      next[i] = largest > 0 ? weight[i] / std::sqrt(largest) : weight[i];
    }
    weight.swap(next);
  }
  for (double& value : weight) value *= value;
  return weight;
}

kernels::Array<double> preconditioner(Method method, const Csr& a,
                                      const kernels::SlicedMatrix<double>& matrix) {
  const kernels::Layout& layout = *matrix.layout;
  Vector<double> w(a.size, 1.0);
  if (method == Method::minres) {
    const Vector<double> squares = equilibrating_diagonal(a);
    for (Index p = 0; p < a.size; ++p) w[p] = squares[layout.order[p]] / matrix.scale;
  } else if (method == Method::cg) {
    for (Index p = 0; p < a.size; ++p) {
      const double diagonal = std::abs(a.diagonal[layout.order[p]]) * matrix.scale;
      if (diagonal > 0) w[p] = 1 / diagonal;
    }
  }
  return {*layout.backend, std::move(w)};
}

class KrylovRoute final : public Route {
 public:
  KrylovRoute(Method method, const Csr& a, kernels::SlicedMatrix<double> matrix)
      : method_(method), nonzeros_(a.nonzeros()), operator_{std::move(matrix), {}} {
    operator_.w = preconditioner(method, a, operator_.matrix);
  }

  [[nodiscard]] Traits traits() const override {
    return {.method = method_,
            .backend = layout().backend,
            .threads = layout().threads,
            .work = layout().slots + 8.0 * layout().size,
            .descends = true};
  }
  [[nodiscard]] std::unique_ptr<Iteration> iteration() const override {
    return method_ == Method::minres ? minres_iteration(operator_) : cg_iteration(operator_);
  }
  [[nodiscard]] std::unique_ptr<Route> with_values(const Csr& a) const override {
    const auto& old = operator_.matrix;
    return std::make_unique<KrylovRoute>(method_, a, kernels::SlicedMatrix<double>(a, old.scale, old.layout));
  }
  [[nodiscard]] std::string describe() const override {
    return fmt::format("{} variables, {} nonzeros\n", layout().size, nonzeros_);
  }

 private:
  [[nodiscard]] const kernels::Layout& layout() const { return *operator_.matrix.layout; }

  Method method_;
  std::int64_t nonzeros_;
  DiagonalOperator operator_;
};

}  // namespace

std::unique_ptr<Route> krylov_route(Method method, const Csr& a, double scale, kernels::Hardware hardware) {
  return std::make_unique<KrylovRoute>(
      method, a, kernels::SlicedMatrix<double>(a, scale, kernels::Ordering::none, hardware));
}

}  // namespace gabp
