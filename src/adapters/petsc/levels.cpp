#include "adapters/petsc/levels.hpp"

#include <algorithm>
#include <vector>

#include "adapters/petsc/coarsening.hpp"
#include "adapters/petsc/one_rank.hpp"
#include "adapters/petsc/smoother.hpp"

namespace gabp::petsc {
namespace {

bool is_tiny(const RankRows& rows) { return rows.ranks == 1 && rows.total_rows <= 150; }

template <class Context>
Context& context_of(PC shell) {
  Context* context = nullptr;
  check(PCShellGetContext(shell, &context));
  return *context;
}

PetscErrorCode apply_last(PC shell, Vec b, Vec x) {
  return guarded([&] {
    check(VecZeroEntries(x));
    context_of<Approximation>(shell).add(Entries<const double>(b), 1, Entries<double>(x));
  });
}

PetscErrorCode smooth(PC shell, Vec b, Vec x, Vec /*work*/, PetscReal /*rtol*/, PetscReal /*atol*/,
                      PetscReal /*dtol*/, PetscInt /*limit*/, PetscBool /*from_zero*/, PetscInt* steps,
                      PCRichardsonConvergedReason* reason) {
  return guarded([&] {
    // PCMG never declares a zero guess in a W-cycle, but the vector that it has just cleared knows its norm.
    PetscBool known = PETSC_FALSE;
    double norm = 0;
    check(VecNormAvailable(x, NORM_2, &known, &norm));
    auto& smoother = context_of<Smoother>(shell);
    if (known && norm == 0) {
      smoother.add(Entries<const double>(b), 1, Entries<double>(x));
    } else {
      smoother.improve(Entries<const double>(b), Entries<double>(x));
    }
    *steps = 1;
    *reason = PCRICHARDSON_CONVERGED_ITS;
  });
}

/// Makes `ksp` take some steps with no test, and so no reduction. Returns its preconditioner.
PC take_fixed_steps(KSP ksp, Mat a, int steps, PCType type) {
  check(KSPSetOperators(ksp, a, a));
  check(KSPSetType(ksp, KSPRICHARDSON));
  check(KSPSetNormType(ksp, KSP_NORM_NONE));
  check(KSPSetTolerances(ksp, 0, 0, PETSC_DEFAULT, steps));
  PC pc = nullptr;
  check(KSPGetPC(ksp, &pc));
  check(PCSetType(pc, type));
  return pc;
}

/// All levels but the finest, in order.
class CoarseLevels final : public CoarseSolver {
 public:
  CoarseLevels(std::vector<CoarseLevel>& levels, const PassSettings& settings)
      : rows_of_regions_(std::move(levels[0].rows_of_regions)) {
    const auto count = static_cast<PetscInt>(levels.size());
    check(MatCreateVecs(levels[0].matrix, x_.out(), b_.out()));
    check(KSPCreate(comm_of<Vec>(x_), ksp_.out()));
    check(KSPSetOptionsPrefix(ksp_, "pc_gabp_coarse_"));  // Or it would obey -ksp_converged_reason too.
    PC multigrid = take_fixed_steps(ksp_, levels[0].matrix, count > 1 ? levels[0].steps : 1, PCMG);
    check(PCMGSetLevels(multigrid, count, nullptr));
    for (PetscInt depth = 0; depth + 1 < count; ++depth) {
      const PetscInt number = count - 1 - depth;
      const CoarseLevel& next = levels[depth + 1];
      check(PCMGSetInterpolation(multigrid, number, next.interpolation));
      check(PCMGSetCycleTypeOnLevel(multigrid, number, next.steps > 1 ? PC_MG_CYCLE_W : PC_MG_CYCLE_V));
      auto smoother = make_smoother(std::move(levels[depth].rows), settings, true);
      PC shell = shell_on(multigrid, number, levels[depth].matrix, 1);
      check(PCShellSetContext(shell, smoother.get()));
      check(PCShellSetApplyRichardson(shell, smooth));
      keep(std::move(smoother), levels[depth].steps);
    }
    // PCMG visits its last level once, so the steps there are that level's own.
    CoarseLevel& last = levels.back();
    if (is_tiny(last.rows)) last.steps = 1;
    std::unique_ptr<Approximation> solver = is_tiny(last.rows)
                                                ? make_inverse(last.rows, settings.scale)
                                                : make_smoother(std::move(last.rows), settings, true);
    PC shell = shell_on(multigrid, 0, last.matrix, last.steps);
    check(PCShellSetContext(shell, solver.get()));
    check(PCShellSetApply(shell, apply_last));
    keep(std::move(solver), last.steps);
    check(KSPSetUp(ksp_));
  }

  void solve(double* by_region) override {
    rows_of_regions_.deliver(by_region, Entries<double>(b_));
    check(KSPSolve(ksp_, b_, x_));
    rows_of_regions_.fetch<double>(Entries<const double>(x_), by_region);
  }

  [[nodiscard]] std::string describe() const override { return summary_; }

 private:
  static PC shell_on(PC multigrid, PetscInt number, Mat a, int steps) {
    KSP ksp = nullptr;
    check(PCMGGetSmoother(multigrid, number, &ksp));
    return take_fixed_steps(ksp, a, steps, PCSHELL);
  }

  void keep(std::unique_ptr<Approximation> level, int steps) {
    summary_ += level->describe();
    if (steps > 1) summary_.insert(summary_.size() - 1, ", two steps");
    levels_.push_back(std::move(level));
  }

  Halo rows_of_regions_;
  std::vector<std::unique_ptr<Approximation>> levels_;
  std::string summary_;
  Owned<Vec> b_;
  Owned<Vec> x_;
  Owned<KSP> ksp_;
};

}  // namespace

std::unique_ptr<Approximation> make_levels(Mat a, RankRows rows, const PassSettings& settings,
                                           PetscInt least_rows_per_rank) {
  if (rows.ranks <= 1) return make_serial_cycle(std::move(rows), settings);
  const RowsPerRank limits{least_rows_per_rank,
                           std::max(2 * least_rows_per_rank, rows.total_rows / rows.ranks)};
  std::vector<CoarseLevel> levels;
  for (auto next = coarsen(a, rows, settings.couplings, limits); next;) {
    const CoarseLevel& last = levels.emplace_back(std::move(*next));
    if (is_tiny(last.rows)) break;
    next = coarsen(last.matrix, last.rows, settings.couplings, limits);
  }
  auto finest = make_smoother(std::move(rows), settings, false);
  if (!levels.empty())
    finest->correct_with(levels[0].regions, std::make_unique<CoarseLevels>(levels, settings));
  return finest;
}

}  // namespace gabp::petsc
