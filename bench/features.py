"""Times each feature through each interface, on one thread, beside its best peer or its floor.

Prints a Markdown table with a column for each size. A cell holds gabp's time and, in brackets, the peer's over
it. The systems are of kinds that `gabp generate` does not make. It needs the bench preset, the Python package
and PyAMG. Run it with OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1.
"""

import argparse
import contextlib
import csv
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pyamg.relaxation import relaxation
from scipy import io, sparse, spatial
from scipy.sparse import csgraph, linalg

import gabp

TOLERANCE = 1e-8
ITERATIONS = 20
BYTES_PER_SECOND = 50e9
SCRIPT = "import scipy.io, scipy.sparse.linalg"
READ = "a = scipy.io.mmread(sys.argv[1]).tocsr()"

# The feature, its interface, the peer, gabp's seconds and the peer's.
Cell = tuple[str, str, str, float, float]


def network(n: int, i: Any, j: Any, weight: Any) -> Any:
    """Each diagonal entry is 2% over the sum of its row's weights, so that every method converges."""
    w = sparse.coo_array((weight, (i.astype(np.int32), j.astype(np.int32))), shape=(n, n))
    w = (w + w.T).tocsr()
    return (sparse.diags_array(1.02 * abs(w).sum(axis=1) + 1e-3) - w).tocsr()


def lattice(n: int, dice: np.random.Generator) -> Any:
    """An oblong of triangles, in order, with log-normal weights."""
    width = round((2.5 * n) ** 0.5)
    g = np.arange(n // width * width).reshape(-1, width)
    i = np.concatenate([g[:, 1:], g[1:], g[1:, 1:]], axis=None)
    j = np.concatenate([g[:, :-1], g[:-1], g[:-1, :-1]], axis=None)
    return network(g.size, i, j, dice.lognormal(size=i.size))


def scatter(n: int, dice: np.random.Generator) -> Any:
    """Random points of a square, in random order, with about six neighbours and weights of both signs."""
    i, j = spatial.KDTree(dice.random((n, 2))).query_pairs((6 / np.pi / n) ** 0.5, output_type="ndarray").T
    return network(n, i, j, dice.normal(size=i.size))


def tree(n: int, dice: np.random.Generator) -> Any:
    """In random order."""
    label, child = dice.permutation(n), np.arange(1, n)
    return network(n, label[child], label[dice.integers(child)], dice.lognormal(size=n - 1))


def median_of(measure: Callable[[], Any]) -> Any:
    """Measures for a fifth of a second, and three times unless that takes long. A measurement may be a list."""
    start, values = time.perf_counter(), [measure()]
    while time.perf_counter() - start < (0.2 if len(values) >= 3 else 2):
        values.append(measure())
    return np.median(values, axis=0)


def once(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    return float(median_of(lambda: once(work, *arguments, **options)))


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def in_fresh_interpreter(prepare: str, call: str, file: Path) -> float:
    """The seconds of `call`, once SciPy's matrices and files are imported."""
    timed = f"t = time.perf_counter(); {call}; print(time.perf_counter() - t)"
    code = f"import scipy.io, scipy.sparse, sys, time; {prepare}; {timed}"
    return statistics.median(float(output(sys.executable, "-c", code, file)) for _ in range(3))


def by_gabp(a: Any, b: Any, rtol: float = TOLERANCE, method: str = "auto") -> None:
    if gabp.solve(a, b, rtol=rtol, method=method)[1] != 0:
        raise RuntimeError(f"{method} did not solve a system")


def by_scipy(a: Any, b: Any, rtol: float = TOLERANCE) -> Any:
    a = a.tocsr() if sparse.issparse(a) else a
    return linalg.cg(a, b, rtol=rtol, M=sparse.diags_array(1 / a.diagonal()))[0]


@dataclass
class Case:
    build: Path
    size: int
    a: Any
    b: Any
    file: Path

    def program(self, *arguments: object) -> str:
        return output(self.build / "gabp", *arguments, "--threads", 1)

    def scratch(self, name: str) -> Path:
        return self.file.with_name(name)


def files(case: Case) -> Iterator[Cell]:
    """Both sides are timed in a running process, but for the first read, and both flush to the disk."""
    full = case.a.tocoo()
    dice = np.random.default_rng(0)
    order = dice.permutation(full.nnz)
    values = full.data * (1 + 2e-16 * dice.integers(-1, 2, full.nnz))
    shuffled = case.scratch("shuffled.mtx")
    io.mmwrite(
        shuffled, sparse.coo_array((values[order], (full.row[order], full.col[order]))), symmetry="general"
    )

    def ours(path: Path, runs: int = 3 + 30_000 // case.size) -> Any:
        command = (case.build / "bench/time_io", path, case.scratch("out.mtx"), 1, runs)
        return [float(word) for word in output(*command).split()]

    def theirs(path: Path) -> float:
        return seconds(lambda: io.mmread(path).tocsr())

    def their_write(lower: Any) -> None:
        io.mmwrite(case.scratch("out.mtx"), lower, symmetry="general")
        with case.scratch("out.mtx").open("rb") as file:
            os.fsync(file)

    read, write = ours(case.file)[:2]
    yield "read", "C++", "`mmread`", read, theirs(case.file)
    first = in_fresh_interpreter("scipy.io._fast_matrix_market.PARALLELISM = 1", READ, case.file)
    yield "read, first call", "C++", "`mmread`", median_of(lambda: ours(case.file, 1))[0], first
    yield "read, shuffled and inexactly symmetric", "C++", "`mmread`", ours(shuffled)[0], theirs(shuffled)
    yield "write", "C++", "`mmwrite`", write, seconds(their_write, sparse.tril(full, format="coo"))


def default_solver(case: Case) -> Iterator[Cell]:
    a, b = case.a, case.b
    line = output(case.build / "gabp-bench-adapters", case.size, 1 + 200_000 // case.size // 2 * 2, case.file)
    native, c, eigen, _, over_cg = (float(word) for word in line.splitlines()[-1].split("|")[3:8])
    for interface, factor in {"C++": 1, "C": c, "Eigen": eigen}.items():
        yield "`auto`", interface, "Eigen's CG", 1e-3 * native * factor, 1e-3 * native * eigen / over_cg
    yield "`auto`", "Python", "`cg`", seconds(by_gabp, a, b), (theirs := seconds(by_scipy, a, b))
    for method in ("gabp-cg", "gabp-multilevel"):
        yield f"`{method}`", "Python", "`cg`", seconds(by_gabp, a, b, method=method), theirs
    with_files = seconds(lambda: io.mmwrite(case.scratch("x.mtx"), io.mmread(case.file).tocsr() @ b[:, None]))
    ours = seconds(case.program, "solve", case.file, "--output", case.scratch("x.mtx"))
    script = once(output, sys.executable, "-c", SCRIPT) + with_files + theirs
    yield "`auto`, with files", "program", "a SciPy script", ours, script


def conversions(case: Case) -> Iterator[Cell]:
    a, b = case.a, case.b
    wide = sparse.csr_array((a.data, a.indices.astype(np.int64), a.indptr.astype(np.int64)))
    forms = {"COO": (a.tocoo(), b), "CSC": (a.tocsc(), b), "int64 indices": (wide, b)}
    if case.size <= 10_000:
        forms["a dense array"] = a.toarray(), b
    for name, form in forms.items():
        yield f"`auto` from {name}", "Python", "`cg`", seconds(by_gabp, *form), seconds(by_scipy, *form)
    single = a.astype(np.float32), b.astype(np.float32), 1e-4
    yield (
        "`auto` in float32, to 1e-4",
        "Python",
        "`cg`",
        seconds(by_gabp, *single),
        seconds(by_scipy, *single),
    )


def first_call(case: Case) -> Iterator[Cell]:
    """In a fresh interpreter that has read A. Each side imports its own solver."""

    def fresh(call: str) -> float:
        return in_fresh_interpreter(f"{READ}; b = a.diagonal() ** 0.5", call, case.file)

    ours = fresh(f"import gabp; gabp.solve(a, b, rtol={TOLERANCE})")
    jacobi = "scipy.sparse.diags(1 / a.diagonal())"
    theirs = fresh(f"from scipy.sparse.linalg import cg; cg(a, b, rtol={TOLERANCE}, M={jacobi})")
    yield "`auto`, import and first call", "Python", "`cg`", ours, theirs


def named_methods(case: Case) -> Iterator[Cell]:
    """The time of one of the first iterations, with its residual and without the set-up."""
    a, b = case.a, case.b

    def ours(method: str) -> float:
        solver = gabp.Solver(a, method=method)
        solver.solve(b, maxiter=1)  # Touches its memory.

        def measure() -> float:
            solver.solve(b, rtol=1e-14, maxiter=ITERATIONS)
            assert solver.result is not None
            return solver.result.solve_seconds / solver.result.iterations

        return float(median_of(measure))

    def relax(sweep: Callable[..., object]) -> None:
        x = np.zeros_like(b)
        for _ in range(ITERATIONS):
            sweep(a, x, b)
            np.linalg.norm(b - a @ x)

    krylov = {"rtol": 1e-14, "maxiter": ITERATIONS}
    jacobi = sparse.diags_array(1 / a.diagonal())
    peers: dict[str, tuple[str, Callable[[], object]]] = {
        "jacobi": ("PyAMG", partial(relax, relaxation.jacobi)),
        "gauss-seidel": ("PyAMG", partial(relax, relaxation.gauss_seidel)),
        "sor": ("PyAMG", partial(relax, partial(relaxation.sor, omega=1.5))),
        "cg": ("`cg`", partial(linalg.cg, a, b, M=jacobi, **krylov)),
        "cg-plain": ("`cg`", partial(linalg.cg, a, b, **krylov)),
        "minres": ("`minres`", partial(linalg.minres, a, b, M=jacobi, **krylov)),
    }
    for method, (peer, work) in peers.items():
        yield f"`{method}`, an iteration", "Python", peer, ours(method), seconds(work) / ITERATIONS
    # A sweep reads each entry's value and column, reads and writes its message, and moves six numbers a row.
    floor = (44 * (a.nnz - b.size) + 48 * b.size) / BYTES_PER_SECOND
    for schedule in ("sync", "damped", "serial", "reweighted", "loaded", "async", "residual"):
        yield f"`gabp-{schedule}`, a sweep", "Python", "floor", ours(f"gabp-{schedule}"), floor
    times = output(case.build / "bench/residual_heap", case.file, ITERATIONS).split()
    yield "`gabp-residual`, a sweep", "C++", "a binary heap", float(times[0]), float(times[1])


def exact_methods(case: Case) -> Iterator[Cell]:
    """Set-up and solve, as a study measures them."""
    is_forest = case.a.nnz < 3 * case.b.size
    methods = ",".join(["cholmod", "junction-tree", "gabp-tree"][: 2 + is_forest])
    options = "--repetitions", 1 + min(10, 100_000 // case.size), "--time-limit", 60, "--csv", "-"
    peer, *runs = csv.DictReader(
        case.program("compare", case.file, "--methods", methods, *options).splitlines()
    )
    for run in runs:
        yield f"`{run['method']}`", "program", "CHOLMOD", float(run["seconds"]), float(peer["seconds"])


def check(case: Case) -> Iterator[Cell]:
    """The peer finds only the radius of |R|, with no upper bound. It is stopped after five seconds."""

    def radius() -> None:
        deadline = time.perf_counter() + 5
        unit = sparse.diags_array(case.a.diagonal() ** -0.5)
        walks = abs(unit @ case.a @ unit)

        def product(v: Any) -> Any:
            if time.perf_counter() > deadline:
                raise TimeoutError
            return walks @ v

        with contextlib.suppress(TimeoutError):
            operator = linalg.LinearOperator(walks.shape, product, dtype=float)
            linalg.eigsh(operator, k=1, which="LA", tol=1e-6, v0=np.ones_like(case.b))

    yield "check", "Python", "`eigsh`, for at most 5 s", seconds(gabp.check, case.a), seconds(radius)


def updates(case: Case) -> Iterator[Cell]:
    """The mean of eight, each doubling an entry of b or an edge's weight. The peer starts from the old x."""
    for kind in ("b", "an edge"):
        a, b = case.a.copy(), case.b.copy()
        local, full = gabp.LocalSolver(a, b), gabp.Solver(a)
        local.solve(rtol=TOLERANCE)
        x, ours, theirs = local.x.copy(), [], []
        edges = sparse.tril(a, -1, format="coo")
        for k in np.random.default_rng(0).choice(edges.nnz, 8, replace=False):
            i, j, value = edges.row[k], edges.col[k], edges.data[k]
            if kind == "b":
                b[i] *= 2
                local.set_b(i, b[i])
            else:
                for row, column, more in (
                    (i, j, value),
                    (j, i, value),
                    (i, i, abs(value)),
                    (j, j, abs(value)),
                ):
                    a[row, column] += more
                    local.set_a(row, column, a[row, column])
            ours.append(once(local.solve, rtol=TOLERANCE))
            start = time.perf_counter()
            if kind != "b":
                full.update(a)
            x = full.solve(b, x, rtol=TOLERANCE)[0]
            theirs.append(time.perf_counter() - start)
        yield f"update of {kind}", "Python", "`gabp.Solver`", statistics.mean(ours), statistics.mean(theirs)


def least_squares(case: Case) -> Iterator[Cell]:
    """State estimation, with a meter on each edge's flow, on half of the injections and on every tenth state.

    A C++ peer is stopped after a minute, and counts if its error is under 1e-5. Only gabp checks its answer.
    """
    dice, n = np.random.default_rng(0), case.b.size
    edges = sparse.tril(case.a, -1, format="coo")
    unit = sparse.eye_array(n, format="csr")
    flows = sparse.diags_array(edges.data) @ (unit[edges.row] - unit[edges.col])
    part = csgraph.connected_components(case.a)[1]
    states = np.union1d(np.arange(0, n, 10), np.unique(part, return_index=True)[1])
    h = sparse.vstack([flows, case.a[dice.random(n) < 0.5], unit[states]], format="csr")
    w = dice.lognormal(size=h.shape[0])
    z = h @ case.b + 0.01 * dice.normal(size=w.size) / np.sqrt(w)
    files = {case.scratch(f"h{end}.mtx"): m for end, m in (("", h), ("_z", z[:, None]), ("_w", w[:, None]))}
    for path, array in files.items():
        io.mmwrite(path, array)

    def native(solver: str) -> float:
        with contextlib.suppress(subprocess.CalledProcessError):
            words = output(
                "timeout", 60, case.build / "gabp-bench-least-squares", case.scratch("h"), solver
            ).split()
            if float(words[-1]) < 1e-5:
                return float(words[-4])
        return np.inf

    peer = min(native("eigen-cg"), native("cholmod"))
    yield "least squares", "C++", "Eigen's CG or CHOLMOD", native("gabp"), peer
    theirs = seconds(lambda: by_scipy(h.T @ sparse.diags_array(w) @ h, h.T @ (w * z)))
    yield "least squares", "Python", "`cg` on HᵀWH", seconds(gabp.least_squares, h, z, weights=w), theirs
    (h_file, z_file, w_file), x_file = files, case.scratch("x.mtx")
    options = "--least-squares", "--rhs", z_file, "--weights", w_file, "--output", x_file
    with_files = seconds(lambda: ([io.mmread(path) for path in files], io.mmwrite(x_file, case.b[:, None])))
    script = once(output, sys.executable, "-c", SCRIPT) + with_files + theirs
    yield (
        "least squares",
        "program",
        "a SciPy script",
        seconds(case.program, "solve", h_file, *options),
        script,
    )


def marginals(case: Case) -> Iterator[Cell]:
    """CHOLMOD only analyses and factorises, which gives no variances. Monte Carlo's time is projected."""
    seeds = 3 + 200_000 // case.size
    peers = "--cholmod", "--monte-carlo"
    text = output(case.build / "gabp-bench-marginals", case.file, "--seeds", seeds, *peers)
    ours, analysis, factorisation, sampling = map(float, re.findall(r"(\S+) (?:s\b|\+ )", text))
    peer, theirs = "CHOLMOD's factor or Monte Carlo", min(analysis + factorisation, sampling)
    yield "marginals", "C++", peer, ours, theirs
    if case.size <= 1000:
        theirs = seconds(lambda: np.linalg.inv(case.a.toarray()))
    peer = "`inv` at 100, and then the same"
    yield "marginals", "Python", peer, seconds(gabp.marginals, case.a), theirs
    v_file = case.scratch("v.mtx")
    with_files = seconds(lambda: (io.mmread(case.file).tocsr(), io.mmwrite(v_file, case.b[:, None])))
    script = once(output, sys.executable, "-c", SCRIPT) + with_files + theirs
    ours = seconds(case.program, "marginals", case.file, "--output", v_file)
    yield "marginals", "program", "a SciPy script", ours, script


def study(case: Case) -> Iterator[Cell]:
    """The floor is the time inside the solvers: three timed runs each, and one for the history."""

    def measure() -> list[float]:
        start = time.perf_counter()
        runs = case.program("compare", case.file, "--methods", "auto,cg", "--csv", "-")
        whole = time.perf_counter() - start
        return [whole, 4 * sum(float(r["seconds"]) for r in csv.DictReader(runs.splitlines()))]

    ours, floor = median_of(measure)
    yield "compare", "program", "floor", ours, floor
    yield (
        "compare",
        "program",
        "floor and `gabp check`",
        ours,
        floor + seconds(case.program, "check", case.file),
    )


def generate(case: Case) -> Iterator[Cell]:
    """The peers only make the graph and write it."""
    dice = np.random.default_rng(0)

    def grid() -> Any:
        side = round(case.size**0.5)
        line = sparse.diags_array([-1.0, 2.0], offsets=[-1, 0], shape=(side, side))
        return sparse.kronsum(line, line, format="coo")

    def neighbours() -> Any:
        points = dice.normal(size=(case.size // 2, 4))
        distance, j = spatial.KDTree(points).query(points, 9)
        return sparse.coo_array((distance.ravel(), (np.arange(j.size) // 9, j.ravel())))

    start = once(output, sys.executable, "-c", SCRIPT)
    for family, make in {"poisson2d": grid, "knn_graph": neighbours}.items():
        target = case.scratch("out.mtx")
        ours = seconds(
            output, case.build / "gabp", "generate", family, "--size", case.size, "--output", target
        )
        theirs = once(lambda graph, path: io.mmwrite(path, graph(), symmetry="general"), make, target)
        yield f"generate {family}", "program", "a SciPy script", ours, start + theirs


SYSTEMS = {"lattice": lattice, "scatter": scatter, "tree": tree}
FEATURES = {
    feature.__name__: (feature, systems)
    for feature, systems in (
        (files, "scatter"),
        (generate, "lattice"),
        (check, "lattice scatter"),
        (default_solver, "lattice scatter"),
        (conversions, "lattice"),
        (first_call, "lattice"),
        (named_methods, "lattice scatter"),
        (exact_methods, "lattice tree"),
        (updates, "lattice scatter"),
        (least_squares, "lattice scatter"),
        (marginals, "lattice scatter tree"),
        (study, "lattice"),
    )
}


def cell_text(ours: float, theirs: float) -> str:
    scale, unit = (1, "s") if ours >= 1 else (1e3, "ms") if ours >= 1e-3 else (1e6, "µs")
    time_text, ratio = (f"{float(f'{value:.2g}'):g}" for value in (ours * scale, theirs / ours))
    return f"{time_text} {unit} ({f'**{ratio}**' if 2 * theirs < ours else ratio})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 10_000, 1_000_000])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    arguments = parser.parse_args()
    io._fast_matrix_market.PARALLELISM = 1

    print("| Feature | Through | System | Beside |", *(f"{size:,} |" for size in arguments.sizes))
    print("|---|---|---|---|" + "--:|" * len(arguments.sizes))
    for feature, systems in (FEATURES[name] for name in arguments.features):
        for system in systems.split():
            rows: dict[tuple[str, str, str], dict[int, str]] = {}
            for size in arguments.sizes:
                dice = np.random.default_rng(arguments.seed)
                a = SYSTEMS[system](size, dice)
                with tempfile.TemporaryDirectory() as folder:
                    file = Path(folder, "a.mtx")
                    io.mmwrite(file, a, symmetry="symmetric")
                    case = Case(arguments.build, size, a, dice.normal(size=a.shape[0]), file)
                    for name, interface, peer, ours, theirs in feature(case):
                        rows.setdefault((name, interface, peer), {})[size] = cell_text(ours, theirs)
            for (name, interface, peer), cells in rows.items():
                words = [name, interface, "" if feature is generate else system, peer]
                print(
                    "|",
                    " | ".join(words + [cells.get(size, "–") for size in arguments.sizes]),
                    "|",
                    flush=True,
                )


if __name__ == "__main__":
    main()
