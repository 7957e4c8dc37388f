#include "adapters/petsc/smoother.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "methods/multilevel/hierarchy.hpp"

namespace gabp::petsc {
namespace {

/// A's couplings between ranks are B. The pass works on A − B + Δ, where Δ is a share of each row's Σ|B_ij|.
/// This leaves that matrix in the rows, and returns B and Δ for the boundary, with the ghosts from 0.
OwnedCsr split_off_boundary(RankRows& rows, double share) {
  OwnedCsr between;
  if (rows.boundary.empty()) return between;
  OwnedCsr& a = rows.own;
  const Index size = rows.size();
  Index kept = a.start[rows.boundary.front()];
  for (Index i = rows.boundary.front(), k = kept; i < size; ++i) {
    const Index end = a.start[i + 1];
    for (; k < end && a.column[k] < size; ++k, ++kept) {
      a.column[kept] = a.column[k];
      a.value[kept] = a.value[k];
    }
    a.start[i + 1] = kept;
    if (k == end) continue;
    double shift = 0;
    for (; k < end; ++k) {
      between.column.push_back(a.column[k] - rows.first_ghost());
      between.value.push_back(a.value[k]);
      shift += share * std::abs(a.value[k]);
    }
    between.start.push_back(static_cast<Index>(between.column.size()));
    between.diagonal.push_back(shift);
    a.diagonal[i] += shift;
  }
  return between;
}

template <class T>
class PassSmoother final : public Approximation {
 public:
  PassSmoother(RankRows& rows, const PassSettings& settings, double share, bool twice, Correction& correction)
      : between_(split_off_boundary(rows, share)),
        pass_(rows.own.view(), settings),
        boundary_(std::move(rows.boundary)),
        halo_(std::move(rows.halo)),
        outbox_(rows.size()),
        ghosts_(halo_.size()),
        summary_(rows.describe(fmt::format("passes in {}{}", sizeof(T) < sizeof(double) ? "float" : "double",
                                           twice ? ", two steps" : ""))),
        twice_(twice),
        coarse_(std::move(correction.coarse)) {
    if (!coarse_) return;
    v_ = layout().template vector<T>();
    const Regions& regions = correction.regions;
    coarse_b_.resize(regions.count() + 1);
    coarse_x_.resize(regions.count() + 1);
    region_at_.resize(layout().size);
    for (Index at = 0; at < layout().size; ++at) region_at_[at] = regions.of[layout().order[at]];
  }

  void add(const double* b, double factor, double* x) override {
    matrix().import_vector(b, factor, r_.data());
    send_cycle();
    if (twice_) {
      matrix().add_solution(finish_with_residual(), factor, x, x);
      send_cycle();
    }
    layout().run(kernels::SubstituteBack<T>{{}, pass_.operands(), y_.data(), z_.data()});
    matrix().add_solution(z_.data(), factor, x, x);
  }

  [[nodiscard]] std::string describe() const override {
    return coarse_ ? summary_ + coarse_->describe() : summary_;
  }

 private:
  [[nodiscard]] const kernels::SlicedMatrix<T>& matrix() const { return pass_.matrix(); }
  [[nodiscard]] const kernels::Layout& layout() const { return pass_.layout(); }

  /// to += (Δ − B) z, which turns a residual of the pass's matrix into one of A. `meanwhile` may write `to`.
  template <class Work>
  void add_boundary_terms(const T* z, T* to, const Work& meanwhile) {
    const auto position = layout().position.view();
    for (const Index i : boundary_) outbox_[i] = z[position[i]];
    halo_.fetch(outbox_.data(), ghosts_.data(), meanwhile);
    for (Index row = 0; const Index i : boundary_) {
      double sum = between_.diagonal[row] * outbox_[i];
      for (Index k = between_.start[row]; k < between_.start[row + 1]; ++k)
        sum -= between_.value[k] * ghosts_[between_.column[k]];
      to[position[i]] += static_cast<T>(matrix().scale * sum);
      ++row;
    }
  }

  /// to = L u + (P − D + Δ − B) z.
  void residual_of_pass(const T* u, const T* z, T* to) {
    add_boundary_terms(z, to, [&] {
      layout().run(kernels::PassResidual<T>{{}, pass_.operands(), u, z, to});
    });
  }

  /// All of a cycle for r but its last substitution, which reads y.
  void send_cycle() {
    layout().run(kernels::SendForward<T>{{}, pass_.operands(), r_.data(), y_.data()});
    if (!coarse_) return;
    T* v = v_.data();
    T* z = z_.data();
    layout().run(kernels::SubstituteAndKeep<T>{{}, pass_.operands(), y_.data(), z});
    residual_of_pass(y_.data(), z, v);
    const Index size = layout().size;
    const Index* region = region_at_.data();
    std::ranges::fill(coarse_b_, 0.0);
    std::ranges::fill(coarse_x_, 0.0);  // The last stays so, and stands for the variables in no region.
    for (Index at = 0; at < size; ++at) coarse_b_[region[at]] += v[at];
    coarse_->add(coarse_b_.data(), 1, coarse_x_.data());
    const double unit = 1 / matrix().scale;
    for (Index at = 0; at < size; ++at) z[at] += static_cast<T>(unit * coarse_x_[region[at]]);
    add_boundary_terms(z, r_.data(), [] {});
    layout().run(kernels::SendFromGuess<T>{{}, pass_.operands(), r_.data(), z, v, y_.data()});
  }

  /// Finishes a cycle, returns its solution x, and replaces r by the residual. After a pass from the guess z,
  /// that is L (v − x) + (P − D + Δ − B)(x − z), with no product by the upper triangle.
  const T* finish_with_residual() {
    T* v = v_.data();
    T* z = z_.data();
    T* x = y_.data();
    if (!coarse_) {
      layout().run(kernels::SubstituteAndKeep<T>{{}, pass_.operands(), y_.data(), z});
      residual_of_pass(y_.data(), z, r_.data());
      return z;
    }
    layout().run(kernels::SubstituteBack<T>{{}, pass_.operands(), y_.data(), x});
    for (Index at = 0, size = layout().size; at < size; ++at) {
      v[at] -= x[at];
      z[at] = x[at] - z[at];
    }
    residual_of_pass(v, z, r_.data());
    return x;
  }

  OwnedCsr between_;
  MessagePass<T> pass_;
  std::vector<Index> boundary_;
  Halo halo_;
  Vector<T> outbox_;  ///< By row. Only the boundary is filled.
  Vector<T> ghosts_;
  std::string summary_;
  kernels::Array<T> r_ = layout().template vector<T>();
  kernels::Array<T> y_ = layout().template vector<T>();
  kernels::Array<T> z_ = layout().template vector<T>();
  kernels::Array<T> v_;
  bool twice_;
  std::unique_ptr<Approximation> coarse_;
  Vector<Index> region_at_;
  Vector<double> coarse_b_;
  Vector<double> coarse_x_;
};

std::unique_ptr<Approximation> make_pass(RankRows& rows, const PassSettings& settings, double share,
                                         bool twice, Correction correction) {
  std::unique_ptr<Approximation> pass;
  together(rows.comm, [&] {
    if (settings.single_precision) {
      pass = std::make_unique<PassSmoother<float>>(rows, settings, share, twice, correction);
    } else {
      pass = std::make_unique<PassSmoother<double>>(rows, settings, share, twice, correction);
    }
  });
  return pass;
}

}  // namespace

std::unique_ptr<Approximation> make_smoother(RankRows rows, const PassSettings& settings, Visit visit,
                                             Correction correction) {
  // With a half, 2Δ − B is semidefinite, so any convergent smoother of the blocks is one of A. Where the
  // diagonal dominates, any share will do.
  const double share = settings.couplings == Couplings::dominated ? 0.25 : 0.5;
  return make_pass(rows, smoothing_for(rows.own.view(), settings, visit != Visit::finest).settings, share,
                   visit == Visit::twice, std::move(correction));
}

std::unique_ptr<Approximation> make_single_pass(RankRows rows, const PassSettings& settings) {
  return make_pass(rows, settings, 0, false, {});
}

}  // namespace gabp::petsc
