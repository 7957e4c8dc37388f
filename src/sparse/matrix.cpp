#include "gabp/matrix.hpp"

#include <fmt/core.h>

#include <cmath>

#include "sparse/csr.hpp"
#include "sparse/vectors.hpp"

namespace gabp {

Matrix matrix_of(OwnedCsr symmetric, std::vector<Entry> known_value_entries, bool is_complex) {
  return Matrix(std::make_shared<Matrix::Storage>(
      Matrix::Storage{std::move(symmetric), std::move(known_value_entries), is_complex}));
}

Matrix::Matrix() : storage_(std::make_shared<Storage>()) {}
Matrix::Matrix(std::shared_ptr<const Storage> storage) : storage_(std::move(storage)) {}

Index Matrix::size() const { return csr_of(*this).size; }
std::int64_t Matrix::nonzeros() const { return csr_of(*this).nonzeros() + std::ssize(known_value_entries()); }

std::span<const double> Matrix::diagonal() const { return storage_->symmetric.diagonal; }
std::span<const Index> Matrix::row_start() const { return storage_->symmetric.start; }
std::span<const Index> Matrix::columns() const { return storage_->symmetric.column; }
std::span<const double> Matrix::values() const { return storage_->symmetric.value; }
std::span<const Entry> Matrix::known_value_entries() const { return storage_->known_value_entries; }

void Matrix::multiply(std::span<const double> x, std::span<double> y) const {
  const Csr a = csr_of(*this);
  if (std::ssize(x) != a.size || std::ssize(y) != a.size) {
    throw InputError(fmt::format("x has {} values and y has {}; both must have one for each of the {} rows",
                                 x.size(), y.size(), a.size));
  }
  if (a.size > 0 && x.data() == y.data()) throw InputError("x and y are the same array; give y its own");
  gabp::multiply(a, x, y);
  for (const Entry& entry : known_value_entries()) y[entry.row] += entry.value * x[entry.column];
}

bool Matrix::same_pattern(const Matrix& other) const {
  const OwnedCsr& mine = storage_->symmetric;
  const OwnedCsr& theirs = other.storage_->symmetric;
  return &mine == &theirs || mine.same_pattern(theirs);
}

Matrix Matrix::laplacian(double shift) const {
  if (!std::isfinite(shift)) throw InputError(fmt::format("the shift is {}; it must be finite", shift));
  if (is_complex()) throw InputError("the weights of a graph must be real, and this matrix is complex");
  if (!known_value_entries().empty()) {
    throw InputError("the graph is not symmetric: some edges have one direction only; store both directions");
  }
  OwnedCsr graph = storage_->symmetric;
  for (Index i = 0; i < size(); ++i) {
    double degree = 0;
    for (Index k = graph.start[i]; k < graph.start[i + 1]; ++k) {
      graph.value[k] = -std::abs(graph.value[k]);
      degree -= graph.value[k];
    }
    graph.diagonal[i] = degree + shift;
    if (!std::isfinite(graph.diagonal[i]))
      throw InputError("a node's weights sum to infinity; scale them down");
  }
  return matrix_of(std::move(graph));
}

}  // namespace gabp
