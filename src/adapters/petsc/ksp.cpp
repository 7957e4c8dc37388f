#include <fmt/core.h>
#include <petsc/private/kspimpl.h>

#include <memory>

#include "adapters/petsc/halo_backend.hpp"
#include "adapters/petsc/plugin.hpp"
#include "adapters/petsc/symmetric_part.hpp"
#include "methods/stationary/sweeps.hpp"
#include "methods/system.hpp"

namespace gabp::petsc {
namespace {

struct KspOptions {
  PetscReal damping = 0;
  PetscReal symmetry_tolerance = default_symmetry_tolerance;
  bool operator==(const KspOptions&) const = default;
};

/// Changes whenever a matrix is replaced or its values are.
std::pair<PetscObjectId, PetscObjectState> version_of(Mat a) {
  std::pair<PetscObjectId, PetscObjectState> version;
  check(PetscObjectGetId(object(a), &version.first));
  check(PetscObjectStateGet(object(a), &version.second));
  return version;
}

/// The core's synchronous iteration on one matrix.
struct Messages {
  Messages(Mat a, const KspOptions& chosen)
      : options(chosen),
        part(a, options.symmetry_tolerance, "ksp_gabp_"),
        version(version_of(a)),
        backend(part.rows) {
    if (!part.defect.empty()) return;
    together(part.rows.comm, [&] {
      swept = std::make_unique<SweptMatrix>(part.rows.own.view(), part.facts, kernels::Ordering::none,
                                            kernels::Hardware{&backend});
      backend.divide(*swept->matrix.layout);
      iteration = synchronous_iteration(*swept, options.damping, {});
    });
  }

  KspOptions options;
  SymmetricPart part;
  std::pair<PetscObjectId, PetscObjectState> version;
  HaloBackend backend;
  std::unique_ptr<SweptMatrix> swept;
  std::unique_ptr<Iteration> iteration;
};

struct State {
  KspOptions options;
  std::unique_ptr<Messages> messages;
  bool correcting = false;  ///< The iteration holds a correction that the solution lacks.
};

State& state_of(KSP ksp) { return *static_cast<State*>(ksp->data); }

Mat operator_of(KSP ksp) {
  Mat a = nullptr;
  check(KSPGetOperators(ksp, &a, nullptr));
  return a;
}

/// Adds the pending correction to x, and takes out its part in the null space.
void correct(KSP ksp, Vec x) {
  {
    const Entries<double> entries(x);
    state_of(ksp).messages->iteration->add_to(entries, entries);
  }
  MatNullSpace null_space = nullptr;
  check(MatGetNullSpace(operator_of(ksp), &null_space));
  if (null_space != nullptr) check(MatNullSpaceRemove(null_space, x));
}

/// Sweeps find a correction, and measure its residual as they go. Only the residual recomputed from the
/// caller's matrix can end the solve with success.
class Solve {
 public:
  explicit Solve(KSP ksp)
      : ksp_(ksp), state_(state_of(ksp)), part_(state_.messages->part), r_(ksp->work[0]), x_(ksp->vec_sol) {}

  void run() {
    ksp_->its = 0;
    Norms residual = true_residual();
    const double scaled_b = norms_of(ksp_->vec_rhs).scaled;
    scaled_goal_ = ksp_->rtol * (scaled_b > 0 ? scaled_b : residual.scaled);
    report(residual);
    if (!part_.defect.empty()) {
      check(PetscInfo(ksp_, "No message can be sent: %s\n", part_.defect.c_str()));
      ksp_->reason = KSP_DIVERGED_BREAKDOWN;
    }
    if (ksp_->reason == KSP_CONVERGED_ITERATING && part_.known) {
      part_.known->impose(ksp_->vec_rhs, x_);
      residual = true_residual();
    }
    while (ksp_->reason == KSP_CONVERGED_ITERATING) {
      sweep_from(residual);
      residual = true_residual();
      if (ksp_->reason > 0) judge(residual);
    }
  }

 private:
  Norms norms_of(Vec v) const {
    const Entries<const double> entry(v);
    std::array<double, 2> squares{};
    for (Index i = 0; i < part_.rows.size(); ++i) {
      const double scaled = entry[i] * part_.facts.inverse_row_max[i] * row_unit_;
      squares = {squares[0] + entry[i] * entry[i], squares[1] + scaled * scaled};
    }
    reduce(part_.rows.comm, MPI_SUM, squares.data(), squares.size());
    return {std::sqrt(squares[0]), std::sqrt(squares[1])};
  }

  Norms true_residual() {
    check(KSP_MatMult(ksp_, operator_of(ksp_), x_, r_));
    check(VecAYPX(r_, -1, ksp_->vec_rhs));
    return norms_of(r_);
  }

  /// Until there is a reason to stop, or rounding calls for a fresh residual.
  void sweep_from(const Norms& start) {
    Iteration& iteration = *state_.messages->iteration;
    iteration.start(Entries<const double>(r_), inverse_power_of_two(start.plain), false);
    state_.correcting = true;
    for (Step step; ksp_->reason == KSP_CONVERGED_ITERATING && !step.exhausted;) {
      step = iteration.step({0, 1});
      if (step.failure) {
        ksp_->reason = KSP_DIVERGED_BREAKDOWN;
      } else {
        ++ksp_->its;
        report({start.plain * step.residual, start.scaled * step.scaled});
      }
    }
    state_.correcting = false;
    correct(ksp_, x_);
  }

  void report(const Norms& residual) {
    check(KSPLogResidualHistory(ksp_, residual.plain));
    check(KSPMonitor(ksp_, ksp_->its, residual.plain));
    judge(residual);
  }

  void judge(const Norms& residual) {
    ksp_->rnorm = residual.plain;
    check(ksp_->converged(ksp_, ksp_->its, residual.plain, &ksp_->reason, ksp_->cnvP));
    // One penalty row can hide the errors of all others from the plain norm.
    if (ksp_->reason == KSP_CONVERGED_RTOL && residual.scaled > scaled_goal_)
      ksp_->reason = KSP_CONVERGED_ITERATING;
    if (ksp_->reason == KSP_CONVERGED_ITERATING && ksp_->its >= ksp_->max_it) ksp_->reason = KSP_DIVERGED_ITS;
  }

  KSP ksp_;
  State& state_;
  const SymmetricPart& part_;
  Vec r_;
  Vec x_;
  double row_unit_ = 1 / part_.facts.centring_scale();  ///< Keeps the scaled norm in the plain one's range.
  double scaled_goal_ = 0;
};

/// PETSc does not repeat a KSP's set-up when the values change, so each solve asks too.
void prepare(KSP ksp) {
  State& state = state_of(ksp);
  Mat a = operator_of(ksp);
  if (state.messages && state.messages->version == version_of(a) && state.messages->options == state.options)
    return;
  state.messages.reset();
  state.messages = std::make_unique<Messages>(a, state.options);
}

PetscErrorCode set_up(KSP ksp) {
  return guarded([&] {
    // Or PETSc would build its default preconditioner, for nothing.
    check(PCSetType(ksp->pc, PCNONE));
    check(KSPSetWorkVecs(ksp, 2));
    prepare(ksp);
  });
}

PetscErrorCode solve(KSP ksp) {
  return guarded([&] {
    state_of(ksp).correcting = false;
    prepare(ksp);
    Solve(ksp).run();
  });
}

PetscErrorCode build_solution(KSP ksp, Vec space, Vec* solution) {
  return guarded([&] {
    Vec x = space != nullptr ? space : ksp->work[1];
    check(VecCopy(ksp->vec_sol, x));
    if (state_of(ksp).correcting) correct(ksp, x);
    if (solution != nullptr) *solution = x;
  });
}

// The type of the second parameter changes in PETSc 3.23, and the macros need its name.
template <class Items>
PetscErrorCode set_from_options(KSP ksp, Items PetscOptionsObject) {  // NOLINT(readability-identifier-naming)
  KspOptions& options = state_of(ksp).options;
  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "Gaussian belief propagation");
  PetscCall(PetscOptionsReal("-ksp_gabp_damping", "The weight of the old message, in [0, 1)", nullptr,
                             options.damping, &options.damping, nullptr));
  PetscCall(PetscOptionsReal("-ksp_gabp_symmetry_tolerance", "The asymmetry that counts as rounding", nullptr,
                             options.symmetry_tolerance, &options.symmetry_tolerance, nullptr));
  PetscOptionsHeadEnd();
  PetscCheck(options.damping >= 0 && options.damping < 1, comm_of(ksp), PETSC_ERR_ARG_OUTOFRANGE,
             "-ksp_gabp_damping must be in [0, 1), and is %g", options.damping);
  PetscFunctionReturn(PetscErrorCode{});
}

PetscErrorCode view(KSP ksp, PetscViewer viewer) {
  return guarded([&] {
    const State& state = state_of(ksp);
    print(viewer, fmt::format("synchronous messages, damping {}\n", state.options.damping));
    if (state.messages && !state.messages->part.defect.empty())
      print(viewer, fmt::format("no message can be sent: {}\n", state.messages->part.defect));
  });
}

PetscErrorCode reset(KSP ksp) {
  state_of(ksp).messages.reset();
  return {};
}

PetscErrorCode destroy(KSP ksp) {
  delete static_cast<State*>(std::exchange(ksp->data, nullptr));
  return {};
}

}  // namespace

PetscErrorCode create_ksp(KSP ksp) {
  return guarded([&] {
    ksp->data = new State;
    ksp->ops->setup = set_up;
    ksp->ops->solve = solve;
    ksp->ops->buildsolution = build_solution;
    ksp->ops->buildresidual = KSPBuildResidualDefault;
    ksp->ops->setfromoptions = set_from_options;
    ksp->ops->view = view;
    ksp->ops->reset = reset;
    ksp->ops->destroy = destroy;
    // With no preconditioner, the two norms are one.
    check(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 3));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_PRECONDITIONED, PC_LEFT, 2));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_LEFT, 1));
  });
}

}  // namespace gabp::petsc
