#include "methods/multilevel/multilevel.hpp"

#include <limits>
#include <vector>

#include "methods/krylov/cg_progress.hpp"
#include "methods/multilevel/hierarchy.hpp"
#include "methods/sliced_iteration.hpp"

namespace gabp {
namespace {

template <class T>
struct LevelVectors {
  LevelVectors(const Level<T>& level, const kernels::Layout& layout)
      : r(layout.vector<T>()),
        z(layout.vector<T>()),
        y(layout.vector<T>()),
        v(layout.vector<T>()),
        p(layout.vector<T>()),
        ap(layout.vector<T>()),
        states(*layout.backend, 4) {
    states.zero();
    states.set(2, {.alpha = level.fixed_length});
    states.set(3, {.alpha = level.fixed_steps > 1 ? level.fixed_length : 0});
  }

  kernels::Array<T> r;
  kernels::Array<T> z;
  kernels::Array<T> y;
  kernels::Array<T> v;
  kernels::Array<T> p;
  kernels::Array<T> ap;
  kernels::Array<kernels::CgState> states;  ///< Of the two Krylov steps, and of the two fixed ones.
};

template <class T>
class MultilevelIteration final : public SlicedIteration<T> {
  using SlicedIteration<T>::e;

 public:
  MultilevelIteration(const Hierarchy<T>& hierarchy, bool needs_definite)
      : SlicedIteration<T>(hierarchy.levels()[0].pass.matrix()),
        levels_(hierarchy.levels()),
        fine_(levels_[0].pass),
        progress_(*fine_.layout().backend, needs_definite) {
    for (const Level<T>& level : levels_) vectors_.emplace_back(level, level.pass.layout());
  }

  void start(const double* r, double factor, bool resume) override {
    LevelVectors<T>& own = vectors_[0];
    if (!resume) {
      own.p.zero();
      own.ap.zero();
    }
    this->import_residual(r, factor, own.r);
    fine_.layout().run(kernels::FlexibleStart<T>{
        {}, fine_.operands().w, own.r.data(), e().data(), resume, progress_.state()});
    progress_.mark_start();
  }

  Step step(const Goal& /*goal*/) override {
    fine_.layout().backend->repeat(recording_, [this] {
      LevelVectors<T>& own = vectors_[0];
      kernels::CgState* state = progress_.state();
      direction(0, own.z.data(), own.y.data(), own.ap.data(), state, state);
      fine_.layout().run(kernels::FlexibleUpdate<T>{{},
                                                    fine_.operands().w,
                                                    own.z.data(),
                                                    own.y.data(),
                                                    own.p.data(),
                                                    own.ap.data(),
                                                    e().data(),
                                                    own.r.data(),
                                                    state});
    });
    return progress_.report(std::numeric_limits<T>::epsilon());
  }

  bool precondition() override {
    linear_ = true;
    cycle(0, e().data(), vectors_[0].y.data());
    linear_ = false;
    return true;
  }

 private:
  /// z ≈ A⁻¹r by a pass, a coarse correction and a pass. Leaves in y what the last substitution read.
  void cycle(std::size_t depth, T* z, T* y) {  // NOLINT(misc-no-recursion): once a level.
    const Level<T>& level = levels_[depth];
    const kernels::Layout& layout = level.pass.layout();
    const auto m = level.pass.operands();
    const T* r = vectors_[depth].r.data();
    T* v = vectors_[depth].v.data();
    layout.run(kernels::SendForward<T>{{}, m, r, y});
    if (const Coarsening* next = level.to_next.get()) {
      const kernels::Layout& coarse = levels_[depth + 1].pass.layout();
      layout.run(kernels::SubstituteAndKeep<T>{{}, m, y, z});
      layout.run(kernels::PassResidual<T>{{}, m, y, z, v});
      coarse.run(kernels::Restrict<T>{
          {}, next->members.data(), coarse.size, next->width, v, vectors_[depth + 1].r.data()});
      layout.run(kernels::Prolong<T>{{}, next->region.data(), solve_coarse(depth + 1), z});
      layout.run(kernels::SendFromGuess<T>{{}, m, r, z, v, y});
    }
    layout.run(kernels::SubstituteBack<T>{{}, m, y, z});
  }

  /// A cycle into z, its product into az, and the step's coefficients into `state`.
  // NOLINTNEXTLINE(misc-no-recursion)
  void direction(std::size_t depth, T* z, T* az, const T* ap, const kernels::CgState* previous,
                 kernels::CgState* state) {
    const MessagePass<T>& pass = levels_[depth].pass;
    cycle(depth, z, az);
    pass.layout().run(kernels::FlexibleProduct<T>{
        {}, pass.operands(), az, z, vectors_[depth].r.data(), ap, az, previous, state});
  }

  const T* solve_coarse(std::size_t depth) {  // NOLINT(misc-no-recursion)
    const Level<T>& level = levels_[depth];
    const kernels::Layout& layout = level.pass.layout();
    LevelVectors<T>& own = vectors_[depth];
    if (level.inverse.size() > 0) {
      layout.run(kernels::DenseProduct<T>{{}, level.inverse.data(), layout.size, own.r.data(), own.z.data()});
      return own.z.data();
    }
    kernels::CgState* first = own.states.data();
    kernels::CgState* second = first + 1;
    direction(depth, own.p.data(), own.ap.data(), nullptr, nullptr, first);
    const kernels::CgState* first_taken = linear_ ? first + 2 : first;
    const kernels::CgState* second_taken = linear_ ? second + 2 : second;
    T* solution = own.p.data();
    if ((linear_ ? level.fixed_steps : level.steps) > 1) {
      solution = own.z.data();
      layout.run(kernels::FirstCoarseStep<T>{{}, own.ap.data(), own.r.data(), first_taken});
      direction(depth, solution, own.y.data(), own.ap.data(), first, second);
    }
    layout.run(kernels::SecondCoarseStep<T>{{}, own.p.data(), solution, first_taken, second_taken});
    return solution;
  }

  const std::vector<Level<T>>& levels_;
  const MessagePass<T>& fine_;
  std::vector<LevelVectors<T>> vectors_;
  CgProgress progress_;
  bool linear_ = false;  ///< Take fixed steps on the coarse levels: a W-cycle.
  std::unique_ptr<kernels::Recording> recording_;
};

template <class T>
class MultilevelRoute final : public Route {
 public:
  MultilevelRoute(const Csr& a, const PassSettings& settings, const Hierarchy<T>* same_pattern = nullptr)
      : settings_(settings), hierarchy_(a, settings, same_pattern) {}

  [[nodiscard]] Traits traits() const override {
    return hierarchy_.levels()[0].pass.traits(Method::gabp_multilevel, hierarchy_.work());
  }
  [[nodiscard]] std::unique_ptr<Iteration> iteration() const override {
    return std::make_unique<MultilevelIteration<T>>(hierarchy_, !settings_.nearly_definite);
  }
  [[nodiscard]] std::unique_ptr<Route> with_values(const Csr& a) const override {
    return std::make_unique<MultilevelRoute>(a, settings_, &hierarchy_);
  }
  [[nodiscard]] std::string describe() const override { return hierarchy_.describe(); }

 private:
  PassSettings settings_;
  Hierarchy<T> hierarchy_;
};

}  // namespace

std::unique_ptr<Route> multilevel_route(const Csr& a, const PassSettings& settings) {
  if (settings.single_precision) return std::make_unique<MultilevelRoute<float>>(a, settings);
  return std::make_unique<MultilevelRoute<double>>(a, settings);
}

}  // namespace gabp
