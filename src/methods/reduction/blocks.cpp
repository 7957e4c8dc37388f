#include "methods/reduction/blocks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "sparse/build_by_rows.hpp"
#include "sparse/facts.hpp"

namespace gabp {
namespace {

constexpr Index largest_block = 6;
using Dense = std::array<std::array<double, largest_block>, largest_block>;

/// Whether two rows share most of their neighbours. Files often leave out the entries that happen to be zero.
bool alike(const Csr& a, Index i, Index j) {
  Index shared = std::binary_search(a.column + a.start[i], a.column + a.start[i + 1], j) ? 2 : 0;
  for (Index p = a.start[i], q = a.start[j]; p < a.start[i + 1] && q < a.start[j + 1];) {
    const Index left = a.column[p];
    const Index right = a.column[q];
    shared += left == right ? 1 : 0;

    p += left <= right ? 1 : 0;
    q += right <= left ? 1 : 0;
  }

  return shared >= 0.7 * (a.degree(i) + a.degree(j) + 2 - shared);
}

/// The end of the block that starts at row i.
Index block_end(const Csr& a, Index i) {
  Index end = i + 1;
  while (end < a.size && end - i < largest_block && alike(a, i, end)) ++end;
  return end;
}

Dense diagonal_block(const Csr& a, Index begin, Index end) {
  Dense block{};
  for (Index i = begin; i < end; ++i) {
    block[i - begin][i - begin] = a.diagonal[i];
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
      if (a.column[k] >= begin && a.column[k] < end) block[i - begin][a.column[k] - begin] = a.value[k];
    }
  }
  return block;
}

/// The blocks, and the rows of C⁻¹.
class Whitening {
 public:
  Whitening(const Csr& a, std::shared_ptr<const std::vector<Index>> start)
      : start_(std::move(start)), block_of_(a.size), rows_(a.size) {
    for (Index block = 0; block < count(); ++block) {
      std::fill(block_of_.begin() + begin(block), block_of_.begin() + end(block), block);
      whiten(diagonal_block(a, begin(block), end(block)), begin(block), end(block) - begin(block));
    }
  }

  [[nodiscard]] const auto& start() const { return start_; }
  [[nodiscard]] Index count() const { return static_cast<Index>(start_->size() - 1); }
  [[nodiscard]] bool definite() const { return definite_; }

  /// to = C⁻¹ from. Returns the largest magnitude.
  double forward(const double* from, double* to) const {
    double largest = 0;
    for (Index i = 0; i < std::ssize(rows_); ++i) {
      const Index first = begin(block_of_[i]);
      to[i] = 0;
      for (Index j = first; j <= i; ++j) to[i] += rows_[i][j - first] * from[j];
      largest = std::max(largest, std::abs(to[i]));
    }
    return largest;
  }

  /// to += C⁻ᵀ from.
  void add_backward(const double* from, double* to) const {
    for (Index j = 0; j < std::ssize(rows_); ++j) {
      const Index block = block_of_[j];
      double sum = 0;
      for (Index i = j; i < end(block); ++i) sum += rows_[i][j - begin(block)] * from[i];
      to[j] += sum;
    }
  }

  /// The rows of C⁻¹ A C⁻ᵀ in the blocks [first, last).
  [[nodiscard]] OwnedCsr transform(const Csr& a, Index first, Index last) const {
    OwnedCsr out;
    out.column.reserve(a.entries() + a.entries() / 8);
    out.value.reserve(out.column.capacity());
    std::vector<Index> place(count(), -1);
    std::vector<std::pair<Index, Dense>> edges;
    for (Index block = first; block < last; ++block) {
      gather_edges(a, block, place, edges);
      for (Index i = begin(block); i < end(block); ++i) {
        for (const auto& [other, coupling] : edges) append(out, i, other, coupling);
        out.start.push_back(static_cast<Index>(out.column.size()));
        out.diagonal.push_back(1);
      }
    }
    return out;
  }

 private:
  using Row = std::array<double, largest_block>;

  [[nodiscard]] Index begin(Index block) const { return (*start_)[block]; }
  [[nodiscard]] Index end(Index block) const { return (*start_)[block + 1]; }

  /// Gram-Schmidt on the unit vectors, in the block's inner product.
  void whiten(const Dense& block, Index first, Index size) {
    for (Index i = 0; i < size; ++i) {
      Row row{};
      row[i] = 1;
      double precision = block[i][i];
      for (Index j = 0; j < i; ++j) {
        double overlap = 0;
        for (Index k = 0; k <= j; ++k) overlap += rows_[first + j][k] * block[k][i];
        for (Index k = 0; k <= j; ++k) row[k] -= overlap * rows_[first + j][k];
        precision -= overlap * overlap;
      }
      const bool positive = precision > 1e-14 * block[i][i];
      definite_ = definite_ && positive;
      for (double& value : row) value = positive ? value / std::sqrt(precision) : 0;
      rows_[first + i] = row;
    }
  }

  /// A's couplings between a block and each of its neighbours.
  void gather_edges(const Csr& a, Index block, std::vector<Index>& place,
                    std::vector<std::pair<Index, Dense>>& edges) const {
    for (const auto& edge : edges) place[edge.first] = -1;
    edges.clear();
    for (Index i = begin(block); i < end(block); ++i) {
      for (Index k = a.start[i]; k < a.start[i + 1]; ++k) {
        const Index other = block_of_[a.column[k]];
        if (other == block) continue;
        if (place[other] < 0) {
          place[other] = static_cast<Index>(edges.size());
          edges.emplace_back(other, Dense{});
        }
        edges[place[other]].second[i - begin(block)][a.column[k] - begin(other)] = a.value[k];
      }
    }
  }

  void append(OwnedCsr& out, Index i, Index other, const Dense& coupling) const {
    Row left{};
    for (Index p = 0; p <= i - begin(block_of_[i]); ++p) {
      for (Index q = 0; q < largest_block; ++q) left[q] += rows_[i][p] * coupling[p][q];
    }
    for (Index j = begin(other); j < end(other); ++j) {
      double value = 0;
      for (Index q = 0; q < largest_block; ++q) value += left[q] * rows_[j][q];
      out.column.push_back(j);
      out.value.push_back(value);
    }
  }

  std::shared_ptr<const std::vector<Index>> start_;
  Vector<Index> block_of_;
  Vector<Row> rows_;  ///< From the block's first column.
  bool definite_ = true;
};

class BlockIteration final : public Iteration {
 public:
  BlockIteration(const Whitening& whitening, const Route& inner, Index size)
      : whitening_(whitening), inner_(inner.iteration()), vector_(size) {}

  void start(const double* r, double /*factor*/, bool resume) override {
    const double largest = whitening_.forward(r, vector_.data());
    if (!resume) factor_ = inverse_power_of_two(largest);
    inner_->start(vector_.data(), factor_, resume);
  }
  Step step(const Goal& goal) override {
    return whitening_.definite() ? inner_->step(goal)
                                 : Step{.iterations = 0, .failure = Status::not_definite};
  }
  bool precondition() override { return whitening_.definite() && inner_->precondition(); }
  void add_to(const double* x, double* out) override {
    std::ranges::fill(vector_, 0);
    inner_->add_to(vector_.data(), vector_.data());
    if (out != x) std::copy_n(x, vector_.size(), out);
    whitening_.add_backward(vector_.data(), out);
  }

 private:
  const Whitening& whitening_;
  std::unique_ptr<Iteration> inner_;
  Vector<double> vector_;
  double factor_ = 1;
};

class BlockRoute final : public Route {
 public:
  BlockRoute(const Csr& a, std::shared_ptr<const std::vector<Index>> start, const RouteMaker& make,
             int threads)
      : whitening_(a, std::move(start)), size_(a.size), threads_(threads) {
    const OwnedCsr whitened =
        build_by_rows(whitening_.count(), threads_for(a.nonzeros(), threads),
                      [&](Index first, Index last) { return whitening_.transform(a, first, last); });
    inner_ = make(whitened.view());
  }

  [[nodiscard]] Traits traits() const override { return inner_->traits(); }
  [[nodiscard]] std::unique_ptr<Iteration> iteration() const override {
    return std::make_unique<BlockIteration>(whitening_, *inner_, size_);
  }
  [[nodiscard]] std::unique_ptr<Route> with_values(const Csr& a) const override {
    return std::make_unique<BlockRoute>(
        a, whitening_.start(), [&](const Csr& whitened) { return inner_->with_values(whitened); }, threads_);
  }
  [[nodiscard]] std::string describe() const override {
    return fmt::format("{} variables in {} blocks\n{}", size_, whitening_.count(), inner_->describe());
  }

 private:
  Whitening whitening_;
  Index size_;
  int threads_;
  std::unique_ptr<Route> inner_;
};

}  // namespace

bool has_strong_blocks(const Csr& a) {
  Index sampled = 0;
  Index strong = 0;
  for (Index i = 0; i < a.size; i += 1 + a.size / 97, ++sampled) {
    const Index size = block_end(a, i) - i;
    const Dense block = diagonal_block(a, i, i + size);
    bool found = false;
    for (Index j = 1; j < size; ++j)
      found = found || block[0][j] / block[0][0] * (block[0][j] / block[j][j]) > 0.1;
    strong += found ? 1 : 0;
  }
  return strong * 10 > sampled;
}

std::unique_ptr<Route> block_route(const Csr& a, const RouteMaker& make, int threads) {
  auto start = std::make_shared<std::vector<Index>>(1, 0);
  while (start->back() < a.size) start->push_back(block_end(a, start->back()));
  return std::make_unique<BlockRoute>(a, std::move(start), make, threads);
}

}  // namespace gabp
