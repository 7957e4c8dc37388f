#include <fmt/core.h>
#include <petsc/private/pcimpl.h>

#include <limits>
#include <memory>
#include <optional>

#include "adapters/petsc/handover.hpp"
#include "adapters/petsc/levels.hpp"
#include "adapters/petsc/marginalised.hpp"
#include "adapters/petsc/plugin.hpp"
#include "adapters/petsc/smoother.hpp"
#include "adapters/petsc/symmetric_part.hpp"
#include "methods/reduction/marginalisation.hpp"
#include "sparse/shape.hpp"

namespace gabp::petsc {
namespace {

/// On fewer rows, the iterations that these save cost less than their set-up.
constexpr Index smallest_for_levels = 2000;
constexpr Index smallest_for_marginalising = 300;

struct State {
  std::optional<bool> multilevel;  ///< Unset: chosen for each matrix, as are the next two.
  std::optional<bool> marginalise;
  std::optional<bool> single_precision;
  PetscInt rows_per_rank = 2000;
  PetscReal symmetry_tolerance = default_symmetry_tolerance;

  std::unique_ptr<Approximation> approximation;
  bool negated = false;
  std::string defect;
  std::optional<KnownValues> known;
  bool lent_guess = false;  ///< The KSP was told of a nonzero guess, for this solve only.
};

State& state_of(PC pc) { return *static_cast<State*>(pc->data); }

bool levels_would_help(const RankRows& rows, const Facts& facts) {
  if (facts.size < smallest_for_levels || !suits_regions(facts) || is_strong(facts)) return false;
  const Index vote = looks_like_expander(rows.own.view()) ? rows.size() : 0;
  return reduced(rows.comm, MPI_SUM, vote) <= facts.size / 2;
}

std::unique_ptr<Approximation> approximate(const State& state, SymmetricPart& part) {
  Facts& facts = part.facts;
  const bool multilevel = state.multilevel ? *state.multilevel : levels_would_help(part.rows, facts);
  const auto make = [&](RankRows rows) {
    const PassSettings settings{
        .scale = facts.centring_scale(),
        .couplings = facts.couplings(),
        .single_precision = state.single_precision.value_or(suits_float(rows.total_nonzeros, facts))};
    return multilevel ? make_levels(std::move(rows), settings, state.rows_per_rank)
                      : make_single_pass(std::move(rows), settings);
  };
  facts.low_degree_rows -= low_degree_boundary_rows(part.rows);
  if (!state.marginalise.value_or(facts.size >= smallest_for_marginalising && suits_marginalising(facts)))
    return make(std::move(part.rows));
  return make_marginalised(std::move(part.rows), neighbours_to_marginalise(multilevel), [&](RankRows core) {
    const int ranks = ranks_to_share(core.total_rows(), core.ranks, state.rows_per_rank);
    return on_at_most(ranks, std::move(core), make);
  });
}

void build(State& state, SymmetricPart& part) {
  state.negated = part.facts.diagonal_sign() < 0;
  if (state.negated) part.negate();
  state.approximation = approximate(state, part);
}

PetscErrorCode set_up(PC pc) {
  return guarded([&] {
    State& state = state_of(pc);
    state.approximation.reset();
    SymmetricPart part(pc->pmat, state.symmetry_tolerance, "pc_gabp_");
    state.defect = part.defect;
    state.known = std::move(part.known);
    if (state.defect.empty() && part.facts.diagonal_sign() == 0)
      state.defect = "the diagonal has both signs, so the matrix is not definite";
    check(PCSetFailedReason(pc, state.defect.empty() ? PC_NOERROR : PC_FACTOR_NUMERIC_ZEROPIVOT));
    if (state.defect.empty()) return build(state, part);
    if (pc->erroriffailure) fail(comm_of(pc), PETSC_ERR_MAT_CH_ZRPVT, "gabp failed: " + state.defect);
    check(PetscInfo(pc, "Failed: %s\n", state.defect.c_str()));
  });
}

PetscErrorCode apply(PC pc, Vec r, Vec z) {
  return guarded([&] {
    const State& state = state_of(pc);
    // An infinite result is how a KSP learns that its preconditioner has failed.
    if (!state.approximation) return check(VecSet(z, std::numeric_limits<double>::infinity()));
    double norm = 0;
    check(VecNorm(r, NORM_2, &norm));
    check(VecZeroEntries(z));
    state.approximation->add(Entries<const double>(r), inverse_power_of_two(norm), Entries<double>(z));
    if (state.negated) check(VecScale(z, -1));
  });
}

/// CG can take a matrix with known values only from a guess that has them.
PetscErrorCode before_solve(PC pc, KSP ksp, Vec b, Vec x) {
  return guarded([&] {
    State& state = state_of(pc);
    PetscBool needs_symmetry = PETSC_FALSE;
    check(PetscObjectTypeCompareAny(object(ksp), &needs_symmetry, KSPCG, KSPFCG, KSPPIPECG, KSPMINRES, ""));
    if (!state.known || !needs_symmetry) return;
    PetscBool has_guess = PETSC_FALSE;
    check(KSPGetInitialGuessNonzero(ksp, &has_guess));
    state.lent_guess = !has_guess;
    if (!has_guess) check(VecZeroEntries(x));
    check(KSPSetInitialGuessNonzero(ksp, PETSC_TRUE));
    state.known->impose(b, x);
  });
}

PetscErrorCode after_solve(PC pc, KSP ksp, Vec /*b*/, Vec /*x*/) {
  if (!std::exchange(state_of(pc).lent_guess, false)) return {};
  return KSPSetInitialGuessNonzero(ksp, PETSC_FALSE);
}

// The type of the second parameter changes in PETSc 3.23, and the macros need its name.
template <class Items>
PetscErrorCode set_from_options(PC pc, Items PetscOptionsObject) {  // NOLINT(readability-identifier-naming)
  State& state = state_of(pc);
  const auto read_choice = [&](const char* name, const char* meaning, std::optional<bool>& choice) {
    PetscBool value = PETSC_TRUE;
    PetscBool given = PETSC_FALSE;
    const PetscErrorCode code = PetscOptionsBool(name, meaning, nullptr, value, &value, &given);
    if (given) choice = value;
    return code;
  };
  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "Gaussian belief propagation");
  PetscCall(
      read_choice("-pc_gabp_multilevel", "Use coarse levels; unset, the matrix decides", state.multilevel));
  PetscCall(read_choice("-pc_gabp_marginalise",
                        "First remove variables with few neighbours; unset, the matrix decides",
                        state.marginalise));
  PetscCall(read_choice("-pc_gabp_single_precision", "Pass messages in float; unset, the matrix decides",
                        state.single_precision));
  PetscCall(PetscOptionsBoundedInt("-pc_gabp_rows_per_rank", "Coarse levels leave ranks with fewer rows idle",
                                   nullptr, state.rows_per_rank, &state.rows_per_rank, nullptr, 1));
  PetscCall(PetscOptionsReal("-pc_gabp_symmetry_tolerance", "The asymmetry that counts as rounding", nullptr,
                             state.symmetry_tolerance, &state.symmetry_tolerance, nullptr));
  PetscOptionsHeadEnd();
  PetscFunctionReturn(PetscErrorCode{});
}

PetscErrorCode view(PC pc, PetscViewer viewer) {
  return guarded([&] {
    const State& state = state_of(pc);
    if (!state.defect.empty()) print(viewer, fmt::format("failed: {}\n", state.defect));
    if (!state.approximation) return;
    if (state.negated) print(viewer, "negated\n");
    print(viewer, state.approximation->describe());
  });
}

PetscErrorCode reset(PC pc) {
  state_of(pc).approximation.reset();
  state_of(pc).defect.clear();
  state_of(pc).known.reset();
  return {};
}

PetscErrorCode destroy(PC pc) {
  delete static_cast<State*>(std::exchange(pc->data, nullptr));
  return {};
}

}  // namespace

PetscErrorCode create_pc(PC pc) {
  return guarded([&] {
    pc->data = new State;
    pc->ops->setup = set_up;
    pc->ops->apply = apply;
    pc->ops->applytranspose = apply;
    pc->ops->presolve = before_solve;
    pc->ops->postsolve = after_solve;
    pc->ops->setfromoptions = set_from_options;
    pc->ops->view = view;
    pc->ops->reset = reset;
    pc->ops->destroy = destroy;
  });
}

}  // namespace gabp::petsc
