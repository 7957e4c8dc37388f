"""Times -pc_type gabp beside PETSc's other preconditioners, each inside CG, through build/petsc_solve.

All reach an unpreconditioned relative residual of 1e-8 from a normal random b, set-up included. A solver that is
over twice as slow as the fastest peer so far runs only once. Arguments after -- go to mpirun.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

BOOMER = "-pc_hypre_boomeramg_"
HMIS = (
    f"hypre {BOOMER}coarsen_type HMIS {BOOMER}interp_type ext+i {BOOMER}P_max 4 {BOOMER}no_CF "
    f"{BOOMER}relax_type_down l1-Gauss-Seidel {BOOMER}relax_type_up backward-l1-Gauss-Seidel"
)
SOLVERS = {
    "gabp": "gabp",
    "hypre-aggressive": f"{HMIS} {BOOMER}agg_nl 1",
    "hypre-aggressive2": f"{HMIS} {BOOMER}agg_nl 2",
    "hypre-hmis": HMIS,
    "hypre": "hypre",
    "gamg-w": "gamg -pc_gamg_agg_nsmooths 0 -pc_mg_cycle_type w -mg_levels_ksp_type richardson "
    "-mg_levels_ksp_max_it 1 -mg_levels_pc_type sor",
    "gamg": "gamg",
    "icc": "bjacobi -sub_pc_type icc",
    "jacobi": "jacobi",
    "mumps": "cholesky -pc_factor_mat_solver_type mumps",
}
REPORT = re.compile(r"CONVERGED\S* iterations (\d+) residual (\S+) set-up (\S+) s solve (\S+) s")


def run(command: list[str]) -> tuple[float, int] | None:
    """Seconds and iterations, or None unless the recomputed residual is near the tolerance."""
    one_thread = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    found = REPORT.search(
        subprocess.run(command, capture_output=True, text=True, env=one_thread, check=False).stdout
    )
    if not found or float(found[2]) > 2e-8:
        return None
    return float(found[3]) + float(found[4]), int(found[1])


def race(command: list[str], solvers: list[str], repetitions: int) -> None:
    fastest_peer = float("inf")
    for solver in solvers:
        full = [*command, "-pc_type", *SOLVERS[solver].split()]
        first = run(full)
        if first is None:
            print(f"  {solver:18} failed", flush=True)
            continue
        more = repetitions - 1 if first[0] < 2 * fastest_peer else 0
        seconds = statistics.median(
            result[0] for result in [first, *(run(full) for _ in range(more))] if result
        )
        if solver != "gabp":
            fastest_peer = min(fastest_peer, seconds)
        print(f"  {solver:18} {seconds:9.3g} s {first[1]:6} iterations", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--ranks", default="2")
    parser.add_argument("--repetitions", type=int, default=3)
    parser.add_argument("--solvers", nargs="+", choices=SOLVERS, default=list(SOLVERS))
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:split])
    build = options.build.resolve()
    command = ["mpirun", *sys.argv[split + 1 :], "-n", options.ranks, str(build / "petsc_solve")]
    command += ["-dll_append", str(build / "libgabp_petsc.so"), "-rhs", "normal", "-ksp_type", "cg"]
    command += ["-ksp_rtol", "1e-8", "-ksp_norm_type", "unpreconditioned"]
    for file in options.files:
        print(file.name)
        race([*command, "-matrix", str(file)], options.solvers, options.repetitions)


if __name__ == "__main__":
    main()
