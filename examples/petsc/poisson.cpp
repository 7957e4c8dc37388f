// An ordinary PETSc program, which knows nothing of gabp: the Poisson equation on a cube, cut into a box a
// rank.
//
//   mpirun -n 4 petsc_poisson -da_refine 3 -dll_append libgabp_petsc.so -ksp_type cg -pc_type gabp
#include <petscdmda.h>
#include <petscksp.h>

#include <array>
#include <cstdlib>

namespace {

/// The seven-point stencil, with zero just outside the grid.
PetscErrorCode assemble(DM grid, Mat a) {
  DMDALocalInfo box;
  PetscFunctionBeginUser;
  PetscCall(DMDAGetLocalInfo(grid, &box));
  const std::array<PetscScalar, 7> values{6, -1, -1, -1, -1, -1, -1};
  for (PetscInt k = box.zs; k < box.zs + box.zm; ++k) {
    for (PetscInt j = box.ys; j < box.ys + box.ym; ++j) {
      for (PetscInt i = box.xs; i < box.xs + box.xm; ++i) {
        std::array<MatStencil, 7> points{{{k, j, i}}};
        PetscInt count = 1;
        for (const PetscInt step : {-1, 1}) {
          if (k + step >= 0 && k + step < box.mz) points[count++] = {k + step, j, i};
          if (j + step >= 0 && j + step < box.my) points[count++] = {k, j + step, i};
          if (i + step >= 0 && i + step < box.mx) points[count++] = {k, j, i + step};
        }
        PetscCall(
            MatSetValuesStencil(a, 1, points.data(), count, points.data(), values.data(), INSERT_VALUES));
      }
    }
  }
  PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PetscErrorCode{});
}

}  // namespace

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, "Solves the Poisson equation on a cube.\n"));
  DM grid = nullptr;
  PetscCall(DMDACreate3d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE,
                         DMDA_STENCIL_STAR, 9, 9, 9, PETSC_DECIDE, PETSC_DECIDE, PETSC_DECIDE, 1, 1, nullptr,
                         nullptr, nullptr, &grid));
  PetscCall(DMSetFromOptions(grid));
  PetscCall(DMSetUp(grid));
  Mat a = nullptr;
  PetscCall(DMCreateMatrix(grid, &a));
  PetscCall(assemble(grid, a));

  Vec wanted = nullptr;
  Vec b = nullptr;
  Vec x = nullptr;
  PetscCall(MatCreateVecs(a, &wanted, &b));
  PetscCall(VecDuplicate(b, &x));
  PetscCall(VecSetRandom(wanted, nullptr));
  PetscCall(MatMult(a, wanted, b));

  KSP ksp = nullptr;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, a, a));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSolve(ksp, b, x));

  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscInt iterations = 0;
  PetscReal error = 0;
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(VecAXPY(x, -1, wanted));
  PetscCall(VecNorm(x, NORM_INFINITY, &error));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s after %" PetscInt_FMT " iterations, largest error %.1e\n",
                        KSPConvergedReasons[reason], iterations, error));

  PetscCall(KSPDestroy(&ksp));
  for (Vec* v : {&wanted, &b, &x}) PetscCall(VecDestroy(v));
  PetscCall(MatDestroy(&a));
  PetscCall(DMDestroy(&grid));
  PetscCall(PetscFinalize());
  return reason > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
