// Components whose rows all sum to zero, as in a graph Laplacian. The constant on each is a null vector.
#pragma once

#include <span>
#include <vector>

#include "sparse/csr.hpp"
#include "sparse/facts.hpp"

namespace gabp {

class FloatingComponents {
 public:
  FloatingComponents() = default;
  FloatingComponents(const Csr& a, const Facts& facts);

  [[nodiscard]] Index count() const { return static_cast<Index>(start_.size() - 1); }
  /// In increasing order.
  [[nodiscard]] std::span<const Index> rows(Index component) const {
    return std::span(rows_).subspan(start_[component], start_[component + 1] - start_[component]);
  }

  /// The rows of all components in turn, and where each begins, with the end.
  [[nodiscard]] std::span<const Index> members() const { return rows_; }
  [[nodiscard]] std::span<const Index> starts() const { return start_; }

  bool operator==(const FloatingComponents&) const = default;

 private:
  std::vector<Index> start_{0};
  Vector<Index> rows_;
};

}  // namespace gabp
