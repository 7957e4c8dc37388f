#include "adapters/petsc/plugin.hpp"

#include "adapters/petsc/calls.hpp"

/// -dll_append looks for this name, which it derives from that of the file.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] PetscErrorCode PetscDLLibraryRegister_gabp_petsc() {
  using namespace gabp::petsc;
  return guarded([] {
    check(KSPRegister("gabp", create_ksp));
    check(PCRegister("gabp", create_pc));
  });
}
