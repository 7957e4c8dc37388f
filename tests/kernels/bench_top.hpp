// A sliced matrix beside a textbook copy of it, on every instruction set, back end, ordering and thread
// count.
#pragma once

#include <hwy/targets.h>

#include <functional>
#include <limits>
#include <valarray>

#include "gabp/generate.hpp"
#include "kernels/sliced_matrix.hpp"
#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/oracle.hpp"

namespace gabp::test {

using Numbers = std::valarray<double>;

inline double dot(const Numbers& u, const Numbers& v) { return Numbers(u * v).sum(); }

struct Setting {
  Matrix matrix;
  kernels::Ordering ordering;
  kernels::Hardware hardware;
};

/// Has slices with padding, single rows, a hub and a lone variable.
inline Matrix irregular_graph(Index size) {
  Dice dice(7);
  std::vector<Entry> edges = random_edges(dice, size - 1, 2 * size);
  for (Index i = 20; i < size / 2; ++i) edges.push_back({i, 10, dice.real(-1, 1)});
  return changed(with_diagonal(size, edges, 1.2),
                 [](Index i, Index j, double value) { return i == j ? value + 0.1 : value; });
}

/// A grid with some edges missing and a few stray ones, so that chained slices have padding and single rows
/// between them.
inline Matrix ragged_stencil(Index width, Index height) {
  Dice dice(5);
  std::vector<Entry> edges;
  for (Index i = 1; i < width * height; ++i) {
    for (const Index offset : {1, width - 1, width}) {
      if (i >= offset && dice.below(8) > 0) edges.push_back({i, i - offset, dice.real(-1, 1)});
    }
    if (i % 499 == 0) edges.push_back({i, i - 3, dice.real(-1, 1)});
  }
  return changed(with_diagonal(width * height, edges, 1.2),
                 [](Index i, Index j, double value) { return i == j ? value + 0.1 : value; });
}

inline void in_every_setting(const std::function<void(const Setting&)>& body) {
  using kernels::Ordering;
  const Matrix grid = generate("poisson2d", 71 * 71);  // Has slices of consecutive neighbours.
  const Matrix graph = irregular_graph(1003);
  const Matrix stencil = ragged_stencil(23, 40);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    INFO(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const Matrix& a : {grid, graph}) body({a, Ordering::natural, {}});
    for (const Matrix& a : {grid, stencil}) body({a, Ordering::threaded, {}});
  }
  hwy::SetSupportedTargetsForTest(0);
  for (const Matrix& a : {generate("mesh2d", 10'000), generate("image2d", 12'000).laplacian(100),
                          ragged_stencil(101, 150), irregular_graph(10'007), irregular_graph(3)}) {
    CAPTURE(a.size());
    body({a, Ordering::threaded, {.threads = 3}});
    body({a, Ordering::leaves_first, {.threads = 2}});
    for (const kernels::Backend* backend : backends()) body({a, Ordering::coloured, {backend, 2}});
  }
}

/// Vectors are in the layout's order.
template <class T>
class BenchTop {
 public:
  explicit BenchTop(const Setting& setting)
      : sliced(csr_of(setting.matrix), 1, setting.ordering, setting.hardware),
        layout(*sliced.layout),
        diagonal(layout.size),
        rows_(layout.size) {
    for (const Entry& entry : entries_of(setting.matrix)) {
      const Index i = layout.position[entry.row];
      const Index j = layout.position[entry.column];
      if (i == j) {
        diagonal[i] = entry.value;
      } else {
        rows_[i].push_back({i, j, entry.value});
      }
    }
  }

  kernels::SlicedMatrix<T> sliced;
  const kernels::Layout& layout;
  Numbers diagonal;

  Numbers random() { return {dice_.vector(layout.size).data(), diagonal.size()}; }

  [[nodiscard]] kernels::Array<T> upload(const Numbers& v) const {
    Vector<T> host(v.size());
    for (std::size_t i = 0; i < v.size(); ++i) host[i] = static_cast<T>(v[i]);
    kernels::Array<T> array(*layout.backend, v.size());
    layout.backend->copy(array.data(), host.data(), v.size() * sizeof(T));
    return array;
  }
  /// An output that the kernel must overwrite.
  [[nodiscard]] kernels::Array<T> poison() const { return upload(Numbers(std::nan(""), diagonal.size())); }

  template <class State>
  [[nodiscard]] kernels::Array<State> upload_state(const State& state) const {
    kernels::Array<State> array(*layout.backend, 1);
    array.set(0, state);
    return array;
  }

  static constexpr double tolerance = 500 * std::numeric_limits<T>::epsilon();
  static bool same(const kernels::Array<T>& tuned, const Numbers& textbook) {
    const Vector<T> host = tuned.download();
    return relative_error(std::vector<double>(host.begin(), host.end()), {&textbook[0], textbook.size()}) <
           tolerance;
  }
  static Approx about(double number) { return Approx(number).epsilon(tolerance).scale(1); }

  [[nodiscard]] Numbers lower(const Numbers& v) const { return triangle_times(v, true); }
  [[nodiscard]] Numbers times(const Numbers& v) const {
    return lower(v) + diagonal * v + triangle_times(v, false);
  }
  /// (P + L)⁻¹ r.
  [[nodiscard]] Numbers forward(const Numbers& p, Numbers r) const {
    for (Index i = 0; i < layout.size; ++i) r[i] = (r[i] - row_times(i, r, true)) / p[i];
    return r;
  }
  /// (P + U)⁻¹ r.
  [[nodiscard]] Numbers backward(const Numbers& p, Numbers r) const {
    for (Index i = layout.size - 1; i >= 0; --i) r[i] = (r[i] - row_times(i, r, false)) / p[i];
    return r;
  }
  [[nodiscard]] Numbers precisions() const {
    Numbers p = diagonal;
    for (Index i = 0; i < layout.size; ++i) {
      for (const Entry& entry : rows_[i])
        p[i] -= entry.column < i ? entry.value * entry.value / p[entry.column] : 0;
    }
    return p;
  }

 private:
  [[nodiscard]] double row_times(Index i, const Numbers& v, bool earlier) const {
    double sum = 0;
    for (const Entry& entry : rows_[i])
      sum += (entry.column < i) == earlier ? entry.value * v[entry.column] : 0;
    return sum;
  }
  [[nodiscard]] Numbers triangle_times(const Numbers& v, bool earlier) const {
    Numbers product(v.size());
    for (Index i = 0; i < layout.size; ++i) product[i] = row_times(i, v, earlier);
    return product;
  }

  std::vector<std::vector<Entry>> rows_;
  Dice dice_{11};
};

/// The same with the operands of the message pass. The defect is made large, so that it shows.
template <class T>
struct PassBenchTop : BenchTop<T> {
  explicit PassBenchTop(const Setting& setting)
      : BenchTop<T>(setting),
        p(this->precisions()),
        defect(sizeof(T) < sizeof(double) ? Numbers(0.01 * this->random()) : Numbers(0.0, p.size())),
        w_array(this->upload(1.0 / p)),
        excess_array(this->upload(p - this->diagonal)),
        defect_array(this->upload(defect)),
        m{this->sliced.values.data(), w_array.data(), excess_array.data(), defect_array.data()} {}

  /// M⁻¹r.
  [[nodiscard]] Numbers pass(const Numbers& r) const { return this->backward(p, p * this->forward(p, r)); }

  Numbers p;
  Numbers defect;
  kernels::Array<T> w_array;
  kernels::Array<T> excess_array;
  kernels::Array<T> defect_array;
  kernels::PassMatrix<T> m;
};

}  // namespace gabp::test
