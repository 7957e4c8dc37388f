#include "petsc/world.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace gabp::test {

using petsc::check;
using petsc::Entries;
using petsc::Owned;

namespace {

PetscInt first_row(Index size, int rank, Shares shares) {
  if (shares == Shares::even || ranks() == 1) return size * rank / ranks();
  const int before = std::max(0, rank - 1);
  return size * before * before / ((ranks() - 1) * (ranks() - 1));
}

Numbers gather(Vec v) {
  PetscLayout layout = nullptr;
  check(VecGetLayout(v, &layout));
  Numbers whole(layout->N);
  std::copy_n(static_cast<const double*>(Entries<const double>(v)), layout->n,
              whole.begin() + layout->rstart);
  petsc::reduce(PETSC_COMM_WORLD, MPI_SUM, whole.data(), static_cast<int>(whole.size()));
  return whole;
}

PetscErrorCode keep_message(MPI_Comm /*comm*/, int /*line*/, const char* /*function*/, const char* /*file*/,
                            PetscErrorCode code, PetscErrorType type, const char* message, void* kept) {
  if (type == PETSC_ERROR_INITIAL) *static_cast<std::string*>(kept) = message;
  return code;
}

}  // namespace

int ranks() {
  static const int count = [] {
    check(PetscInitializeNoArguments());
    std::atexit([] { static_cast<void>(PetscFinalize()); });
    int size = 0;
    MPI_Comm_size(PETSC_COMM_WORLD, &size);
    return size;
  }();
  return count;
}

Ksp::Ksp(Index size, const std::vector<Entry>& entries, const std::string& options, Shares shares) {
  ranks();
  const PetscInt rows =
      first_row(size, PetscGlobalRank + 1, shares) - first_row(size, PetscGlobalRank, shares);
  check(MatCreateAIJ(PETSC_COMM_WORLD, rows, rows, size, size, 100, nullptr, 100, nullptr, matrix.out()));
  check(MatSetOption(matrix, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  set_values(entries);
  check(PetscOptionsInsertString(nullptr, options.c_str()));
  check(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  check(KSPSetOperators(ksp, matrix, matrix));
  check(KSPSetFromOptions(ksp));
  check(PetscOptionsClear(nullptr));
}

Ksp::Ksp(const Matrix& a, const std::string& options, Shares shares)
    : Ksp(a.size(), entries_of(a), options, shares) {}

void Ksp::set_values(const std::vector<Entry>& entries) const {
  PetscInt begin = 0;
  PetscInt end = 0;
  check(MatGetOwnershipRange(matrix, &begin, &end));
  for (const Entry& e : entries) {
    if (e.row >= begin && e.row < end) check(MatSetValue(matrix, e.row, e.column, e.value, INSERT_VALUES));
  }
  check(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  check(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
}

void Ksp::declare_constant_null_space() const {
  Owned<MatNullSpace> constants;
  check(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants.out()));
  check(MatSetNullSpace(matrix, constants));
}

Owned<Vec> Ksp::scatter(const Numbers& whole) const {
  Owned<Vec> v;
  PetscLayout layout = nullptr;
  check(MatCreateVecs(matrix, v.out(), nullptr));
  check(VecGetLayout(v, &layout));
  if (!whole.empty())
    std::copy_n(whole.begin() + layout->rstart, layout->n, static_cast<double*>(Entries<double>(v)));
  return v;
}

Outcome Ksp::solve(const Numbers& b, const Numbers& guess) const {
  const Owned<Vec> x = scatter(guess);
  check(KSPSetInitialGuessNonzero(ksp, guess.empty() ? PETSC_FALSE : PETSC_TRUE));
  check(KSPSolve(ksp, scatter(b), x));
  Outcome outcome{.x = gather(x)};
  check(KSPGetConvergedReason(ksp, &outcome.reason));
  check(KSPGetIterationNumber(ksp, &outcome.iterations));
  return outcome;
}

Numbers Ksp::precondition(const Numbers& r) const {
  PC pc = nullptr;
  const Owned<Vec> z = scatter({});
  check(KSPGetPC(ksp, &pc));
  check(PCApply(pc, scatter(r), z));
  return gather(z);
}

std::vector<Numbers> Ksp::iterates(const Numbers& b) const {
  const auto keep = [](KSP running, PetscInt /*iteration*/, PetscReal /*norm*/, void* kept) {
    return petsc::guarded([&] {
      Vec x = nullptr;
      check(KSPBuildSolution(running, nullptr, &x));
      static_cast<std::vector<Numbers>*>(kept)->push_back(gather(x));
    });
  };
  std::vector<Numbers> kept;
  check(KSPMonitorSet(ksp, keep, &kept, nullptr));
  solve(b);
  check(KSPMonitorCancel(ksp));
  return kept;
}

std::string Ksp::view() const {
  std::string text(1 << 14, '\0');
  FILE* file = fmemopen(text.data(), text.size(), "w");
  {
    Owned<PetscViewer> viewer;
    check(PetscViewerASCIIOpenWithFILE(PETSC_COMM_WORLD, file, viewer.out()));
    check(KSPView(ksp, viewer));
  }
  std::fclose(file);
  MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, PETSC_COMM_WORLD);
  return text.substr(0, text.find('\0'));
}

std::string Ksp::set_up_error() const {
  std::string message;
  check(PetscPushErrorHandler(keep_message, &message));
  const PetscErrorCode code = KSPSetUp(ksp);
  check(PetscPopErrorHandler());
  return code != 0 ? message : "";
}

}  // namespace gabp::test
