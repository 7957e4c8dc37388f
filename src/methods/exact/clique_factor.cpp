#include "methods/exact/clique_factor.hpp"

#include <algorithm>

namespace gabp {
namespace {

using Long = std::int64_t;

class SupernodalSolver final : public FactorSolver {
 public:
  explicit SupernodalSolver(const CliqueFactor& factor)
      : factor_(factor.l), order_(factor.order), y_(factor.size()), dense_(factor.size()) {}

  void solve(const double* b, double* x) override {
    for (std::size_t p = 0; p < y_.size(); ++p) y_[p] = b[order_[p]];
    factor_.solve(y_.data(), dense_.data());
    for (std::size_t p = 0; p < y_.size(); ++p) x[order_[p]] = y_[p];
  }

 private:
  SupernodalFactor<Long> factor_;
  const Long* order_;
  Vector<double> y_;
  Vector<double> dense_;
};

struct Arrays {
  Vector<Long> first_column = Vector<Long>(1, 0);
  Vector<Long> first_row = Vector<Long>(1, 0);
  Vector<Long> first_value = Vector<Long>(1, 0);
  Vector<Long> row;
  Vector<double> value;
  Vector<Long> order;
};

}  // namespace

std::unique_ptr<FactorSolver> CliqueFactor::solver() const {
  return std::make_unique<SupernodalSolver>(*this);
}

CliqueFactor gather_cliques(const FactorColumns& columns) {
  const auto length = [&](Long j) {
    return columns.length != nullptr ? columns.length[j] : columns.start[j + 1] - columns.start[j];
  };
  const auto continues = [&](Long j) {
    return length(j - 1) == length(j) + 1 && columns.row[columns.start[j - 1] + 1] == j;
  };
  const auto own = std::make_shared<Arrays>();
  for (auto* starts : {&own->first_column, &own->first_row, &own->first_value})
    starts->reserve(columns.size + 1);
  for (Long first = 0, end = 0; first < columns.size; first = end) {
    for (++end; end < columns.size && continues(end);) ++end;
    own->first_column.push_back(end);
    own->first_row.push_back(own->first_row.back() + length(first));
    own->first_value.push_back(own->first_value.back() + length(first) * (end - first));
  }

  own->row.resize(own->first_row.back());
  own->value.resize(own->first_value.back());
  own->order.resize(columns.size);
  const Long count = std::ssize(own->first_column) - 1;
  double* to = own->value.data();
  for (Long s = 0; s < count; ++s) {
    const Long first = own->first_column[s];
    std::copy_n(columns.row + columns.start[first], length(first), own->row.data() + own->first_row[s]);
    for (Long j = first; j < own->first_column[s + 1]; ++j) {
      to = std::copy_n(columns.value + columns.start[j], length(j), std::fill_n(to, j - first, 0.0));
      own->order[j] = columns.order != nullptr ? columns.order[j] : j;
    }
  }
  return {{count, own->first_column.data(), own->first_row.data(), own->first_value.data(), own->row.data(),
           own->value.data()},
          own->value.data(),
          own->order.data(),
          own};
}

}  // namespace gabp
