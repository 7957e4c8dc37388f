// Solves a system from a file under mpirun, with any of PETSc's solvers. It uses gabp only to read Matrix
// Market.
#include <petscksp.h>

#include <array>
#include <cstdlib>
#include <exception>
#include <gabp/generate.hpp>
#include <gabp/io.hpp>
#include <string>
#include <vector>

namespace {

const char* const usage =
    "usage: mpirun petsc_solve -matrix FILE [-rhs FILE] [-output FILE] [-save FILE] [-partition] [PETSC "
    "OPTIONS]\n"
    "  -matrix  Matrix Market if the name holds .mtx, which rank 0 reads whole; otherwise PETSc binary\n"
    "  -rhs     a PETSc binary vector, or `normal` for seeded random numbers; without it, A times those\n"
    "  -output  where to write x, if it converges, in PETSc binary\n"
    "  -save    where to write the matrix in PETSc binary, which every rank then loads only its rows of\n"
    "  -partition  moves the rows among the ranks so that few entries lie between them\n";

PetscErrorCode option(const char* name, std::string& value) {
  std::array<char, PETSC_MAX_PATH_LEN> text{};
  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetString(nullptr, nullptr, name, text.data(), text.size(), nullptr));
  value = text.data();
  PetscFunctionReturn(PetscErrorCode{});
}

/// Loads or saves, by MatLoad, MatView and the like.
template <class Object>
PetscErrorCode transfer(PetscErrorCode (*move)(Object, PetscViewer), Object object, const std::string& path,
                        PetscFileMode mode) {
  PetscViewer file = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path.c_str(), mode, &file));
  PetscCall(move(object, file));
  PetscCall(PetscViewerDestroy(&file));
  PetscFunctionReturn(PetscErrorCode{});
}

/// The entries of such a file come in any order, so rank 0 reads them all and PETSc sends each to its owner.
PetscErrorCode read_matrix_market(const std::string& path, Mat a) {
  PetscMPIInt rank = 0;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  gabp::Matrix whole;
  try {
    if (rank == 0) whole = gabp::read_matrix(path);
  } catch (const std::exception& error) {
    PetscCall(PetscFPrintf(PETSC_COMM_SELF, stderr, "%s\n", error.what()));
    PetscCallMPI(MPI_Abort(PETSC_COMM_WORLD, 2));
  }
  std::vector<PetscInt> rows;
  std::vector<PetscInt> columns;
  std::vector<PetscScalar> values;
  const auto add = [&](const gabp::Entry& entry) {
    rows.push_back(entry.row);
    columns.push_back(entry.column);
    values.push_back(entry.value);
  };
  for (gabp::Index i = 0; i < whole.size(); ++i) {
    add({i, i, whole.diagonal()[i]});
    for (gabp::Index k = whole.row_start()[i]; k < whole.row_start()[i + 1]; ++k)
      add({i, whole.columns()[k], whole.values()[k]});
  }
  for (const gabp::Entry& entry : whole.known_value_entries()) add(entry);
  PetscInt size = whole.size();
  PetscCallMPI(MPI_Bcast(&size, 1, MPIU_INT, 0, PETSC_COMM_WORLD));
  PetscCall(MatSetSizes(a, PETSC_DECIDE, PETSC_DECIDE, size, size));
  PetscCall(MatSetPreallocationCOO(a, std::ssize(values), rows.data(), columns.data()));
  PetscCall(MatSetValuesCOO(a, values.data(), INSERT_VALUES));
  PetscFunctionReturn(PetscErrorCode{});
}

/// Entry i is the same on any number of ranks.
PetscErrorCode fill_at_random(Vec x) {
  constexpr PetscInt chunk = 4096;
  PetscInt begin = 0;
  PetscInt end = 0;
  PetscScalar* entry = nullptr;
  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(x, &begin, &end));
  PetscCall(VecGetArray(x, &entry));
  std::vector<double> numbers;
  for (PetscInt i = begin; i < end; ++i) {
    if (i == begin || i % chunk == 0) numbers = gabp::normal_vector(chunk, 1 + i / chunk);
    entry[i - begin] = numbers[i % chunk];
  }
  PetscCall(VecRestoreArray(x, &entry));
  PetscFunctionReturn(PetscErrorCode{});
}

PetscErrorCode solve(Mat a, Vec b, Vec x, KSPConvergedReason& reason) {
  KSP ksp = nullptr;
  PetscFunctionBeginUser;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, a, a));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(PetscBarrier(nullptr));
  const double start = MPI_Wtime();
  PetscCall(KSPSetUp(ksp));
  PetscCall(KSPSetUpOnBlocks(ksp));
  const double ready = MPI_Wtime();
  PetscCall(KSPSolve(ksp, b, x));
  const double done = MPI_Wtime();

  PetscInt iterations = 0;
  PetscReal residual = 0;
  PetscReal size = 0;
  Vec r = nullptr;
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(VecDuplicate(b, &r));
  PetscCall(MatResidual(a, b, x, r));
  PetscCall(VecNorm(r, NORM_2, &residual));
  PetscCall(VecNorm(b, NORM_2, &size));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "%s iterations %" PetscInt_FMT " residual %.2e set-up %.6f s solve %.6f s\n",
                        KSPConvergedReasons[reason], iterations, size > 0 ? residual / size : residual,
                        ready - start, done - ready));
  PetscCall(VecDestroy(&r));
  PetscCall(KSPDestroy(&ksp));
  PetscFunctionReturn(PetscErrorCode{});
}

/// Solves in the order of a graph partitioner, and returns x in the file's own.
PetscErrorCode solve_partitioned(Mat a, Vec b, Vec x, KSPConvergedReason& reason) {
  MatPartitioning partitioner = nullptr;
  IS rank_of_row = nullptr;
  IS own_rows = nullptr;
  PetscFunctionBeginUser;
  PetscCall(MatPartitioningCreate(PETSC_COMM_WORLD, &partitioner));
  PetscCall(MatPartitioningSetAdjacency(partitioner, a));
  PetscCall(MatPartitioningSetFromOptions(partitioner));
  PetscCall(MatPartitioningApply(partitioner, &rank_of_row));
  PetscCall(ISBuildTwoSided(rank_of_row, nullptr, &own_rows));

  Mat moved_a = nullptr;
  Vec moved_b = nullptr;
  Vec moved_x = nullptr;
  PetscCall(MatCreateSubMatrix(a, own_rows, own_rows, MAT_INITIAL_MATRIX, &moved_a));
  PetscCall(VecGetSubVector(b, own_rows, &moved_b));
  PetscCall(VecGetSubVector(x, own_rows, &moved_x));
  PetscCall(solve(moved_a, moved_b, moved_x, reason));
  PetscCall(VecRestoreSubVector(x, own_rows, &moved_x));
  PetscCall(VecRestoreSubVector(b, own_rows, &moved_b));

  PetscCall(MatDestroy(&moved_a));
  PetscCall(ISDestroy(&own_rows));
  PetscCall(ISDestroy(&rank_of_row));
  PetscCall(MatPartitioningDestroy(&partitioner));
  PetscFunctionReturn(PetscErrorCode{});
}

}  // namespace

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, usage));
  std::string matrix;
  std::string rhs;
  std::string output;
  std::string save;
  PetscCall(option("-matrix", matrix));
  PetscCall(option("-rhs", rhs));
  PetscCall(option("-output", output));
  PetscCall(option("-save", save));
  if (matrix.empty()) {
    PetscCall(PetscFPrintf(PETSC_COMM_WORLD, stderr, "%s", usage));
    PetscCall(PetscFinalize());
    return 2;
  }

  Mat a = nullptr;
  PetscCall(MatCreate(PETSC_COMM_WORLD, &a));
  PetscCall(MatSetType(a, MATAIJ));
  const bool is_text = matrix.find(".mtx", matrix.rfind('/') + 1) != std::string::npos;
  PetscCall(is_text ? read_matrix_market(matrix, a) : transfer(MatLoad, a, matrix, FILE_MODE_READ));
  if (!save.empty()) PetscCall(transfer(MatView, a, save, FILE_MODE_WRITE));

  Vec x = nullptr;
  Vec b = nullptr;
  PetscCall(MatCreateVecs(a, &x, &b));
  if (rhs.empty()) {
    PetscCall(fill_at_random(x));
    PetscCall(MatMult(a, x, b));
    PetscCall(VecZeroEntries(x));
  } else {
    PetscCall(rhs == "normal" ? fill_at_random(b) : transfer(VecLoad, b, rhs, FILE_MODE_READ));
  }
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscBool partition = PETSC_FALSE;
  PetscCall(PetscOptionsGetBool(nullptr, nullptr, "-partition", &partition, nullptr));
  PetscCall((partition ? solve_partitioned : solve)(a, b, x, reason));
  if (reason > 0 && !output.empty()) PetscCall(transfer(VecView, x, output, FILE_MODE_WRITE));

  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&a));
  PetscCall(PetscFinalize());
  return reason > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
