// With a panel of columns [L₁; L₂], and Z₂₂ the covariance of the rows under it,
//
//     T = L₁⁻¹,   U = L₂ T,   Z₂₁ = −Z₂₂ U,   Z₁₁ = TᵀT + Uᵀ Z₂₂ U.
#include "analysis/marginals/selected_inverse.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "analysis/marginals/log_sum.hpp"
#include "methods/exact/dense_products.hpp"
#include "sparse/parallel.hpp"

namespace gabp {
namespace {

using Long = std::int64_t;

struct Supernode {
  Supernode(const CliqueFactor& factor, Long s)
      : first(factor.l.first_column[s]),
        width(static_cast<int>(factor.l.first_column[s + 1] - first)),
        height(static_cast<int>(factor.l.first_row[s + 1] - factor.l.first_row[s])),
        rows(factor.l.row + factor.l.first_row[s]),
        block{factor.value + factor.l.first_value[s], height, width, height} {}

  [[nodiscard]] double work() const { return 200 + (20.0 + width) * height * height; }

  Long first;
  int width;
  int height;
  const Long* rows;
  DenseBlock block;
};

/// t = l⁻¹ for a lower triangle.
void invert_lower(const DenseBlock& l, const DenseBlock& t) {
  for (int j = 0; j < l.columns; ++j) {
    double* x = t.column(j);
    std::fill_n(x, l.columns, 0.0);
    x[j] = 1;
    for (int k = j; k < l.columns; ++k) {
      const double* column = l.column(k);
      const double solved = x[k] /= column[k];
#pragma omp simd
      for (int i = k + 1; i < l.columns; ++i) x[i] -= column[i] * solved;
    }
  }
}

/// One thread's workspace. The front is the lower triangle of a clique's covariance.
class CliqueInverter {
 public:
  CliqueInverter(const CliqueFactor& factor, const Index* supernode)
      : factor_(factor), supernode_(supernode) {}

  /// Replaces a supernode's part of L by that of the inverse. Its ancestors have had their turn.
  void invert(Long s) {
    const Supernode node(factor_, s);
    const DenseBlock front = room(front_, node.height, node.height);
    gather(node, front);
    const int panel = node.width * node.height * Long{node.height} < least_for_products ? 1 : widest_panel;
    for (int end = node.width; end > 0; end -= panel) {
      const int first = std::max(0, end - panel);
      const int height = node.height - first;
      const DenseBlock l = node.block.part(first, first, height, end - first);
      const DenseBlock z = front.part(first, first, height, height);
      l.columns == 1 ? invert_column(l, z) : invert_panel(l, z);
    }
    for (int j = 0; j < node.width; ++j)
      std::copy(front.column(j) + j, front.column(j) + node.height, node.block.column(j) + j);
  }

 private:
  static constexpr int widest_panel = 64;
  static constexpr Long least_for_products = 1500;  ///< Under this, a call costs more than it saves.

  static DenseBlock room(Vector<double>& space, int rows, int columns) {
    const auto needed = static_cast<std::size_t>(rows) * columns;
    if (space.size() < needed) space = Vector<double>(needed + needed / 2);
    return {space.data(), rows, columns, rows};
  }

  /// Fetches the separator's covariance, each column from the ancestor that holds it.
  void gather(const Supernode& node, const DenseBlock& front) {
    if (std::ssize(place_) < node.height) place_.resize(2 * node.height);
    int* place = place_.data();
    for (int j = node.width; j < node.height;) {
      const Supernode holder(factor_, supernode_[node.rows[j]]);
      const Long* at = holder.rows + (node.rows[j] - holder.first);
      for (int i = j; i < node.height; ++i, ++at) {
        if (*at != node.rows[i]) at = std::lower_bound(at, holder.rows + holder.height, node.rows[i]);
        place[i] = static_cast<int>(at - holder.rows);
      }
      for (; j < node.height && place[j] < holder.width; ++j) {
        const double* from = holder.block.column(place[j]);
        double* to = front.column(j);
        for (int i = j; i < node.height; ++i) to[i] = from[place[i]];
      }
    }
  }

  static void invert_column(const DenseBlock& l, const DenseBlock& z) {
    double* u = l.data;
    double* out = z.data;
    const double t = 1 / u[0];
    for (int i = 1; i < l.rows; ++i) {
      u[i] *= t;
      out[i] = 0;
    }
    double variance = t * t;
    for (int j = 1; j < l.rows; ++j) {
      const double* column = z.column(j);
      const double gain = u[j];
      double sum = column[j] * gain;
#pragma omp simd reduction(+ : sum)
      for (int i = j + 1; i < l.rows; ++i) {
        sum += column[i] * u[i];
        out[i] -= column[i] * gain;
      }
      out[j] -= sum;
      variance -= gain * out[j];
    }
    out[0] = variance;
  }

  /// Z₁₁ is [T; −U]ᵀ [T; Z₂₁], whose right factor is formed in the place of L.
  void invert_panel(const DenseBlock& l, const DenseBlock& z) {
    const int width = l.columns;
    const int below = l.rows - width;
    const DenseBlock w = room(gains_, l.rows, width);
    const DenseBlock t = w.part(0, 0, width, width);
    invert_lower(l, t);
    for (int j = 0; j < width; ++j)
      for (int i = 0; i < width; ++i) l.column(j)[i] = -t.column(j)[i];
    if (below > 0) {
      const DenseBlock l2 = l.part(width, 0, below, width);
      const DenseBlock minus_u = w.part(width, 0, below, width);
      multiply(l2, Reading::plain, l.part(0, 0, width, width), minus_u);
      multiply(z.part(width, width, below, below), Reading::symmetric, minus_u, l2);
    }
    for (int j = 0; j < width; ++j) {
      std::copy_n(t.column(j), width, l.column(j));
      std::copy_n(l.column(j) + width, below, z.column(j) + width);
    }
    multiply(w, Reading::transposed, l, z.part(0, 0, width, width));
  }

  const CliqueFactor& factor_;
  const Index* supernode_;
  Vector<double> front_;
  Vector<double> gains_;
  Vector<int> place_;
};

/// For each supernode, the part that inverts it, or `parts` if it is near the root and comes before all
/// those. Subtrees with a small share of the work go, largest first, to the part that has least.
std::vector<int> share_subtrees(const CliqueFactor& factor, const Index* supernode, int parts) {
  const Long count = factor.l.count;
  std::vector<Long> parent(count, count);
  std::vector<double> work(count + 1, 0);
  for (Long s = 0; s < count; ++s) {
    const Supernode node(factor, s);
    if (node.height > node.width) parent[s] = supernode[node.rows[node.width]];
    work[parent[s]] += work[s] += node.work();
  }
  const double largest = work[count] / (8 * parts);
  std::priority_queue<std::pair<double, Long>> subtrees;
  for (Long s = 0; s < count; ++s) {
    if (work[s] <= largest && work[parent[s]] > largest) subtrees.emplace(work[s], s);
  }
  std::vector<int> part(count + 1, parts);
  for (std::vector<double> load(parts, 0); !subtrees.empty(); subtrees.pop()) {
    const auto lightest = std::ranges::min_element(load);
    *lightest += subtrees.top().first;
    part[subtrees.top().second] = static_cast<int>(lightest - load.begin());
  }
  for (Long s = count - 1; s >= 0; --s) part[s] = std::min(part[s], part[parent[s]]);
  return part;
}

class SelectedInverse {
 public:
  SelectedInverse(CliqueFactor factor, int threads);

  [[nodiscard]] double log_determinant() const { return log_determinant_; }
  [[nodiscard]] std::vector<double> variances() const;
  [[nodiscard]] double covariance(Index i, Index j) const;

 private:
  CliqueFactor z_;
  Vector<Index> supernode_;  ///< By column.
  Vector<Index> column_;     ///< By variable.
  double log_determinant_ = 0;
};

SelectedInverse::SelectedInverse(CliqueFactor factor, int threads)
    : z_(std::move(factor)), supernode_(z_.size()), column_(z_.size()) {
  LogSum log_sum;
  double work = 0;
  for (Long s = 0; s < z_.l.count; ++s) {
    const Supernode node(z_, s);
    work += node.work();
    for (int j = 0; j < node.width; ++j) {
      supernode_[node.first + j] = static_cast<Index>(s);
      column_[z_.order[node.first + j]] = static_cast<Index>(node.first + j);
      log_sum.add(std::abs(node.block.column(j)[j]));
    }
  }
  log_determinant_ = 2 * log_sum.value();

  const int parts = threads_for(static_cast<Long>(work / 1e4), threads);
  const std::vector<int> part = parts > 1 ? share_subtrees(z_, supernode_.data(), parts) : std::vector<int>();
  const auto invert_part = [&](int mine, int product_threads) {
    with_product_threads(product_threads, [&] {
      CliqueInverter inverter(z_, supernode_.data());
      for (Long s = z_.l.count - 1; s >= 0; --s) {
        if (parts == 1 || part[s] == mine) inverter.invert(s);
      }
    });
  };
  if (parts > 1) invert_part(parts, parts);
  for_each_part(parts, [&](int mine) { invert_part(mine, 1); });
}

std::vector<double> SelectedInverse::variances() const {
  std::vector<double> result(z_.size());
  for (Long s = 0; s < z_.l.count; ++s) {
    const Supernode node(z_, s);
    for (int j = 0; j < node.width; ++j) result[z_.order[node.first + j]] = node.block.column(j)[j];
  }
  return result;
}

double SelectedInverse::covariance(Index i, Index j) const {
  const auto [column, row] = std::minmax(column_[i], column_[j]);
  const Supernode node(z_, supernode_[column]);
  const Long place = std::lower_bound(node.rows, node.rows + node.height, row) - node.rows;
  return node.block.column(static_cast<int>(column - node.first))[place];
}

}  // namespace

Findings selected_inverse(CliqueFactor factor, std::span<const VariablePair> pairs, int threads) {
  const SelectedInverse inverse(std::move(factor), threads);
  Findings found{.variances = inverse.variances(), .log_determinant = inverse.log_determinant()};
  found.covariances.reserve(pairs.size());
  for (const auto [i, j] : pairs) found.covariances.push_back(inverse.covariance(i, j));
  return found;
}

}  // namespace gabp
