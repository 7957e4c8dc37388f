// hypre's conjugate gradients with one V-cycle of BoomerAMG, each rank owning an equal block of rows.
#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <mpi.h>

#include <limits>
#include <numeric>

#include "study/runner/worker.hpp"

namespace gabp::bench {
namespace {

using namespace study;

struct Partition {
  explicit Partition(int size) {
    int ranks = 1;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (std::int64_t r = 0; r < ranks; ++r) {
      begins.push_back(static_cast<int>(size * r / ranks));
      counts.push_back(static_cast<int>(size * (r + 1) / ranks) - begins.back());
    }
    rows.resize(count());
    std::iota(rows.begin(), rows.end(), first());
  }

  [[nodiscard]] int first() const { return begins[rank]; }
  [[nodiscard]] int count() const { return counts[rank]; }
  [[nodiscard]] int last() const { return first() + count() - 1; }

  int rank = 0;
  std::vector<int> begins;
  std::vector<int> counts;
  std::vector<int> rows;  ///< This rank's.
};

HYPRE_ParCSRMatrix assemble_matrix(const CsrSystem& system, const Partition& part) {
  std::vector<int> lengths;
  lengths.reserve(part.rows.size());
  for (const int i : part.rows) lengths.push_back(system.row_start[i + 1] - system.row_start[i]);
  const int offset = system.row_start[part.first()];
  HYPRE_IJMatrix matrix = nullptr;
  HYPRE_IJMatrixCreate(MPI_COMM_WORLD, part.first(), part.last(), part.first(), part.last(), &matrix);
  HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
  HYPRE_IJMatrixSetRowSizes(matrix, lengths.data());
  HYPRE_IJMatrixInitialize(matrix);
  HYPRE_IJMatrixSetValues(matrix, part.count(), lengths.data(), part.rows.data(),
                          system.column.data() + offset, system.value.data() + offset);
  HYPRE_IJMatrixAssemble(matrix);
  void* object = nullptr;
  HYPRE_IJMatrixGetObject(matrix, &object);
  return static_cast<HYPRE_ParCSRMatrix>(object);
}

HYPRE_IJVector assemble_vector(const double* own_values, const Partition& part) {
  HYPRE_IJVector vector = nullptr;
  HYPRE_IJVectorCreate(MPI_COMM_WORLD, part.first(), part.last(), &vector);
  HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
  HYPRE_IJVectorInitialize(vector);
  HYPRE_IJVectorSetValues(vector, part.count(), part.rows.data(), own_values);
  HYPRE_IJVectorAssemble(vector);
  return vector;
}

HYPRE_ParVector native(HYPRE_IJVector vector) {
  void* object = nullptr;
  HYPRE_IJVectorGetObject(vector, &object);
  return static_cast<HYPRE_ParVector>(object);
}

HYPRE_Solver preconditioned_cg(bool aggressive) {
  HYPRE_Solver amg = nullptr;
  HYPRE_BoomerAMGCreate(&amg);
  HYPRE_BoomerAMGSetMaxIter(amg, 1);
  HYPRE_BoomerAMGSetTol(amg, 0);
  if (aggressive) HYPRE_BoomerAMGSetAggNumLevels(amg, 1);
  HYPRE_Solver cg = nullptr;
  HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &cg);
  HYPRE_ParCSRPCGSetTwoNorm(cg, 1);
  HYPRE_ParCSRPCGSetMaxIter(cg, std::numeric_limits<int>::max() - 1);
  HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
  return cg;
}

Report solve(HYPRE_ParCSRMatrix a, HYPRE_ParVector b, HYPRE_ParVector x, const Task& task) {
  Report report;
  MPI_Barrier(MPI_COMM_WORLD);
  Meter meter(task);
  HYPRE_Solver cg = preconditioned_cg(task.variant == "aggressive");
  HYPRE_ParCSRPCGSetup(cg, a, b, x);
  meter.end_setup();
  for (int restart = 0; restart <= task.restarts; ++restart) {
    HYPRE_ParCSRPCGSetTol(cg, task.aim(restart));
    HYPRE_ParCSRPCGSolve(cg, a, b, x);
    int iterations = 0;
    HYPRE_ParCSRPCGGetNumIterations(cg, &iterations);
    report.iterations += iterations;
  }
  MPI_Barrier(MPI_COMM_WORLD);
  meter.stop(report);
  MPI_Allreduce(MPI_IN_PLACE, &report.peak_bytes, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return report;
}

}  // namespace

// The process ends with this solve, so hypre's objects are not freed.
std::optional<Answer> compete(CsrSystem system, const Task& task) {
  MPI_Init(nullptr, nullptr);
  HYPRE_Init();
  const int n = system.size();
  const Partition part(n);
  HYPRE_ParCSRMatrix a = assemble_matrix(system, part);
  HYPRE_IJVector b = assemble_vector(system.b.data() + part.first(), part);
  HYPRE_IJVector x = assemble_vector(std::vector<double>(part.count()).data(), part);
  system = {};

  Answer answer{solve(a, native(b), native(x), task), std::vector<double>(n)};
  HYPRE_IJVectorGetValues(x, part.count(), part.rows.data(), answer.x.data() + part.first());
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, answer.x.data(), part.counts.data(), part.begins.data(),
                 MPI_DOUBLE, MPI_COMM_WORLD);
  HYPRE_Finalize();
  MPI_Finalize();
  if (part.rank != 0) return std::nullopt;
  return answer;
}

}  // namespace gabp::bench

int main(int argc, char** argv) { return argc == 2 ? gabp::study::serve(argv[1], gabp::bench::compete) : 2; }
