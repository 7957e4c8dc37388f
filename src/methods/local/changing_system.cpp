#include "methods/local/changing_system.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sparse/facts.hpp"

namespace gabp {
namespace {

using Value = std::complex<double>;

void require_finite(Value value) {
  if (std::isfinite(value.real()) && std::isfinite(value.imag())) return;
  throw InputError("the change would leave a NaN or an infinity in the system; its values must stay finite");
}

/// Makes changes in the caller's numbering. Its messages name no index, as callers count from 0 or from 1.
class Editor {
 public:
  explicit Editor(ChangingSystem& system) : system_(system), a_(system.a), width_(a_.is_complex() ? 2 : 1) {}

  void apply(const Change& change) {
    using Kind = Change::Kind;
    const auto [kind, i, j, value] = change;
    require_unknown(i);
    if (kind != Kind::set_b && kind != Kind::add_b) require_unknown(j);
    if (width_ == 1 && value.imag() != 0) {
      throw InputError("the value is complex and the system is real; start from a complex A or b");
    }
    switch (kind) {
      case Kind::set_b:
        return set_b(i, value);
      case Kind::add_b:
        return set_b(i, b(i) + value);
      case Kind::set_a:
        return set_a(i, j, value);
      case Kind::add_a:
        return set_a(i, j, a(i, j) + value);
      case Kind::connect:
        return connect(i, j, value);
      case Kind::disconnect:
        require_edge(i, j);
        if (a(i, j) == 0.0) throw InputError("there is no edge between these two unknowns to disconnect");
        return connect(i, j, a(i, j));
    }
  }

 private:
  void require_unknown(Index i) const {
    const Index unknowns = a_.size() / width_;
    if (i < 0 || i >= unknowns) {
      throw InputError(
          fmt::format("there is no unknown {}; the system has {}, numbered from 0", i, unknowns));
    }
  }

  [[nodiscard]] bool is_known(Index i) const { return !a_.known_values_in_column(width_ * i).empty(); }

  void require_edge(Index i, Index j) const {
    if (i == j) throw InputError("an edge joins two different unknowns; change the diagonal entry instead");
    if (is_known(i) || is_known(j)) {
      throw InputError(
          "one end of the edge is a known value, whose row holds only its diagonal; change its entry of b, "
          "or start from a symmetric matrix");
    }
  }

  [[nodiscard]] Value b(Index i) const {
    return {system_.b[width_ * i], width_ == 2 ? system_.b[2 * i + 1] : 0};
  }
  [[nodiscard]] Value a(Index i, Index j) const {
    return {a_.entry(width_ * i, width_ * j), width_ == 2 ? a_.entry(2 * i + 1, 2 * j) : 0};
  }

  void mark(Index i) {
    for (Index part = 0; part < width_; ++part) system_.changed_rows.push_back(width_ * i + part);
  }

  void set_b(Index i, Value value) {
    require_finite(value);
    mark(i);
    system_.b[width_ * i] = value.real();
    if (width_ == 2) system_.b[2 * i + 1] = value.imag();
  }

  void set_a(Index i, Index j, Value value) {
    require_finite(value);
    if (i != j) {
      require_edge(i, j);
    } else if (value.imag() != 0) {
      throw InputError("a diagonal entry of a Hermitian matrix must be real");
    } else if (value == 0.0 && is_known(i)) {
      throw InputError("this diagonal entry fixes a known value, so it cannot be zero");
    }
    mark(i);
    mark(j);
    a_.set(width_ * i, width_ * j, value.real());
    if (width_ == 1) return;
    a_.set(2 * i + 1, 2 * j + 1, value.real());
    a_.set(2 * i + 1, 2 * j, value.imag());
    a_.set(2 * i, 2 * j + 1, -value.imag());
  }

  /// A_ii once A_ij has become `coupling`, with the row's sum kept. A sum of zero is formed afresh, so that
  /// a part that is cut off is singular, and not held by rounding errors.
  [[nodiscard]] double diagonal_after(Index i, Index j, double coupling, double weight) const {
    const EditableGraph::Row row = a_.row(width_ * i);
    const auto degree = static_cast<Index>(row.columns.size());
    double others = 0;
    double absolute = 0;
    for (Index k = 0; k < degree; ++k) {
      absolute += std::abs(row.values[k]);
      if (row.columns[k] % width_ == 0 && row.columns[k] != width_ * j) others += row.values[k];
    }
    const double diagonal = a(i, i).real();
    const bool balanced = std::abs(diagonal + others + a(i, j).real()) <= row_sum_rounding(absolute, degree);
    return balanced ? -(others + coupling) : diagonal + weight;
  }

  void connect(Index i, Index j, Value weight) {
    require_edge(i, j);
    if (weight.imag() != 0) throw InputError("the weight of an edge must be real; set the entries instead");
    const Value coupling = a(i, j) - weight;
    const double first = diagonal_after(i, j, coupling.real(), weight.real());
    const double second = diagonal_after(j, i, coupling.real(), weight.real());
    require_finite({first, second});
    set_a(i, j, coupling);
    set_a(i, i, first);
    set_a(j, j, second);
  }

  ChangingSystem& system_;
  EditableGraph& a_;
  Index width_;  ///< Real unknowns for each of the caller's.
};

Vector<double> checked_copy(std::span<const double> values, Index size, std::string_view name) {
  if (std::ssize(values) != size) {
    throw InputError(fmt::format("the matrix has {} rows, but {} has {}", size, name, values.size()));
  }
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
    throw InputError(fmt::format("{} holds a NaN or an infinity; it must be finite", name));
  }
  return {values.begin(), values.end()};
}

}  // namespace

ChangingSystem::ChangingSystem(Matrix matrix, std::span<const double> rhs, std::span<const double> guess)
    : a(std::move(matrix)),
      b(checked_copy(rhs, a.size(), "b")),
      x(guess.empty() ? Vector<double>(a.size(), 0.0) : checked_copy(guess, a.size(), "the guess")) {}

void ChangingSystem::apply(const Change& change) { Editor(*this).apply(change); }

void ChangingSystem::settle_known_values() {
  for (std::size_t k = 0, count = changed_rows.size(); k < count; ++k) {
    const Index j = changed_rows[k];
    for (const Entry& entry : a.known_values_in_column(j)) {
      x[j] = b[j] / a.diagonal(j);
      changed_rows.push_back(entry.row);
    }
  }
}

}  // namespace gabp
