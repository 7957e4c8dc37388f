#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Core>

#include "methods/exact/dense_products.hpp"

namespace gabp {
namespace {

Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>> mapped(const DenseBlock& block) {
  return {block.data, block.rows, block.columns, Eigen::OuterStride<>(block.stride)};
}

}  // namespace

void multiply(const DenseBlock& a, Reading reading, const DenseBlock& b, const DenseBlock& c) {
  switch (reading) {
    case Reading::plain:
      mapped(c).noalias() = mapped(a) * mapped(b);
      break;
    case Reading::transposed:
      mapped(c).noalias() = mapped(a).transpose() * mapped(b);
      break;
    case Reading::symmetric:
      mapped(c).noalias() = mapped(a).selfadjointView<Eigen::Lower>() * mapped(b);
      break;
  }
}

void with_product_threads(int /*threads*/, const std::function<void()>& work) { work(); }

}  // namespace gabp
