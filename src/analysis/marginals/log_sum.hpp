#pragma once

#include <cmath>

namespace gabp {

/// The sum of the logarithms of positive numbers. It multiplies them while it can, which is far quicker.
class LogSum {
 public:
  void add(double factor) {
    const double next = product_ * factor;
    if (next > 1e-250 && next < 1e250) {
      product_ = next;
    } else {
      sum_ += std::log(product_);
      product_ = factor;
    }
  }
  [[nodiscard]] double value() const { return static_cast<double>(sum_ + std::log(product_)); }

 private:
  double product_ = 1;
  long double sum_ = 0;
};

}  // namespace gabp
