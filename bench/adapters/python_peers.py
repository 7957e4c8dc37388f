"""Times gabp.solve beside SciPy's cg and PyAMG's smoothed aggregation with CG, on Matrix Market files.

All reach a true relative residual of 1e-8 from a normal random b, set-up included. SciPy's cg runs with the Jacobi
preconditioner and without. A peer is stopped once it is slower than the fastest so far.
Run it with OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1.
"""

import argparse
import math
import signal
import statistics
import time
from pathlib import Path

import numpy as np
import pyamg
from scipy import io, sparse
from scipy.sparse.linalg import cg

import gabp

TOLERANCE = 1e-8
LIMIT = 10**6


def by_gabp(A, b):
    return gabp.solve(A, b, rtol=TOLERANCE)[0]


def by_pyamg(A, b):
    return pyamg.smoothed_aggregation_solver(A).solve(b, tol=TOLERANCE, maxiter=LIMIT, accel="cg")


def by_jacobi_cg(A, b):
    return cg(A, b, rtol=TOLERANCE, maxiter=LIMIT, M=sparse.diags(1 / A.diagonal()))[0]


def by_plain_cg(A, b):
    return cg(A, b, rtol=TOLERANCE, maxiter=LIMIT)[0]


PEERS = {"PyAMG": by_pyamg, "cg, Jacobi": by_jacobi_cg, "cg": by_plain_cg}


def give_up(*_):
    raise TimeoutError


def seconds(solve, A, b, repetitions, limit):
    """The median, or infinity if a run passes the limit or misses. A peer's recurrence may miss narrowly."""
    times = []
    for _ in range(repetitions):
        try:
            signal.setitimer(signal.ITIMER_REAL, limit)
            start = time.perf_counter()
            x = solve(A, b)
            times.append(time.perf_counter() - start)
            signal.setitimer(signal.ITIMER_REAL, 0)
        except TimeoutError:
            return math.inf
        if not np.linalg.norm(b - A @ x) <= (1 if solve is by_gabp else 10) * TOLERANCE * np.linalg.norm(b):
            return math.inf
    return statistics.median(times)


def over_core(A, b):
    """The time of a solve from Python over what the core's own clock gives, which leaves out copying A."""
    start = time.perf_counter()
    solver = gabp.Solver(A)
    solver.solve(b, rtol=TOLERANCE)
    elapsed = time.perf_counter() - start
    assert solver.result
    return elapsed / (solver.result.setup_seconds + solver.result.solve_seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--repetitions", type=int, default=3)
    parser.add_argument("--limit", type=float, default=60, help="seconds for one run")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS), help="in the order to run")
    arguments = parser.parse_args()
    signal.signal(signal.SIGALRM, give_up)

    print("| Matrix | gabp.solve, s | Over the core | Fastest peer | Its time, s | Ratio |")
    print("|---|--:|--:|---|--:|--:|")
    ratios = []
    for path in arguments.files:
        A = sparse.csr_matrix(io.mmread(path))
        b = np.random.default_rng(1).standard_normal(A.shape[0])
        ours = seconds(by_gabp, A, b, arguments.repetitions, arguments.limit)
        best, fastest = arguments.limit, "none within the limit"
        for name in arguments.peers:
            theirs = seconds(PEERS[name], A, b, arguments.repetitions, max(best, 0.1))
            best, fastest = min((best, fastest), (theirs, name))
        ratios.append(best / ours)
        row = f"{ours:.3g} | {over_core(A, b):.2f} | {fastest} | {best:.3g} | {ratios[-1]:.1f}"
        print(f"| {path.stem} | {row} |", flush=True)
    print(f"| Geometric mean | | | | | {math.prod(ratios) ** (1 / len(ratios)):.1f} |")


if __name__ == "__main__":
    main()
