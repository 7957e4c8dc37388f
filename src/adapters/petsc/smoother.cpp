#include "adapters/petsc/smoother.hpp"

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
class PassSmoother final : public Smoother {
 public:
  PassSmoother(RankRows& rows, const PassSettings& settings, double share)
      : between_(split_off_boundary(rows, share)),
        pass_(rows.own.view(), settings),
        boundary_(std::move(rows.boundary)),
        halo_(std::move(rows.halo)),
        outbox_(rows.size()),
        ghosts_(halo_.size()),
        summary_(rows.describe(sizeof(T) < sizeof(double) ? "passes in float" : "passes in double")) {}

  void add(const double* b, double factor, double* x) override {
    matrix().import_vector(b, factor, r_.data());
    layout().run(kernels::SendForward<T>{{}, pass_.operands(), r_.data(), y_.data()});
    if (coarse_) {
      correct();
      send_from_guess();
    }
    layout().run(kernels::SubstituteBack<T>{{}, pass_.operands(), y_.data(), z_.data()});
    matrix().add_solution(z_.data(), factor, x, x);
  }

  void improve(const double* b, double* x) override {
    matrix().import_vector(b, 1, r_.data());
    matrix().import_vector(x, 1 / matrix().scale, z_.data());
    send_from_guess();
    layout().run(kernels::SubstituteBack<T>{{}, pass_.operands(), y_.data(), z_.data()});
    std::fill_n(x, layout().size, 0.0);
    matrix().add_solution(z_.data(), 1, x, x);
  }

  void correct_with(const Regions& regions, std::unique_ptr<CoarseSolver> coarse) override {
    coarse_ = std::move(coarse);
    by_region_.resize(regions.count() + 1);
    region_at_.resize(layout().size);
    for (Index at = 0; at < layout().size; ++at) region_at_[at] = regions.of[layout().order[at]];
  }

  [[nodiscard]] std::string describe() const override {
    return coarse_ ? summary_ + coarse_->describe() : summary_;
  }

 private:
  [[nodiscard]] const kernels::SlicedMatrix<T>& matrix() const { return pass_.matrix(); }
  [[nodiscard]] const kernels::Layout& layout() const { return pass_.layout(); }

  /// to += (Δ − B) z, which turns a residual of the pass's matrix into one of A. `meanwhile` may write `to`.
  template <class Work>
  void add_boundary_terms(T* to, const Work& meanwhile) {
    const auto position = layout().position.view();
    const T* z = z_.data();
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

  void send_from_guess() {
    add_boundary_terms(r_.data(), [] {});
    layout().run(kernels::SendFromGuess<T>{{}, pass_.operands(), r_.data(), z_.data(), v_.data(), y_.data()});
  }

  /// Finishes the first pass into z, and adds the coarse solution for its residual.
  void correct() {
    T* v = v_.data();
    T* z = z_.data();
    layout().run(kernels::SubstituteAndKeep<T>{{}, pass_.operands(), y_.data(), z});
    add_boundary_terms(v, [&] {
      layout().run(kernels::PassResidual<T>{{}, pass_.operands(), y_.data(), z, v});
    });
    const Index size = layout().size;
    const Index* region = region_at_.data();
    std::ranges::fill(by_region_, 0.0);
    for (Index at = 0; at < size; ++at) by_region_[region[at]] += v[at];
    coarse_->solve(by_region_.data());
    by_region_.back() = 0;  // Stands for the variables in no region.
    const double unit = 1 / matrix().scale;
    for (Index at = 0; at < size; ++at) z[at] += static_cast<T>(unit * by_region_[region[at]]);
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
  kernels::Array<T> v_ = layout().template vector<T>();
  std::unique_ptr<CoarseSolver> coarse_;
  Vector<Index> region_at_;
  Vector<double> by_region_;
};

std::unique_ptr<Smoother> make_pass(RankRows& rows, const PassSettings& settings, double share) {
  std::unique_ptr<Smoother> pass;
  together(rows.comm, [&] {
    if (settings.single_precision) {
      pass = std::make_unique<PassSmoother<float>>(rows, settings, share);
    } else {
      pass = std::make_unique<PassSmoother<double>>(rows, settings, share);
    }
  });
  return pass;
}

}  // namespace

std::unique_ptr<Smoother> make_smoother(RankRows rows, const PassSettings& settings, bool coarse) {
  // With a half, 2Δ − B is semidefinite, so any convergent smoother of the blocks is one of A. Where the
  // diagonal dominates, any share will do.
  const double share = settings.couplings == Couplings::dominated ? 0.25 : 0.5;
  return make_pass(rows, smoothing_for(rows.own.view(), settings, coarse).settings, share);
}

std::unique_ptr<Approximation> make_single_pass(RankRows rows, const PassSettings& settings) {
  return make_pass(rows, settings, 0);
}

}  // namespace gabp::petsc
