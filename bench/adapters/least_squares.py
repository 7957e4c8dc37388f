"""Times gabp.least_squares and gabp.Model beside SciPy, and can write the problems for gabp-bench-least-squares.

Usage: least_squares.py [--size N] [--limit SECONDS] [--write FOLDER] [PROBLEM...]
"""

import argparse
import statistics
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy import io, sparse
from scipy.sparse import linalg

import gabp


def differences(first, second, size):
    rows = np.arange(len(first))
    values = np.r_[np.ones(len(first)), -np.ones(len(first))]
    return sparse.csr_array((values, (np.r_[rows, rows], np.r_[first, second])), shape=(len(first), size))


def slopes(size):
    side = round(size**0.5)
    node = np.arange(side * side).reshape(side, side)
    first = np.r_[node[:, 1:].ravel(), node[1:].ravel()]
    return differences(first, np.r_[node[:, :-1].ravel(), node[:-1].ravel()], side * side)


def surface(size, rng):
    """A height map from its slopes and one height."""
    H = slopes(size)
    return sparse.vstack([H, sparse.eye(1, H.shape[1])]), None


def mean_and_moments(size, rng):
    """The same from its slopes, its mean and two more dense rows."""
    H = slopes(size)
    dense = np.vstack([np.ones(H.shape[1]), rng.normal(size=(2, H.shape[1]))]) / H.shape[1] ** 0.5
    return sparse.vstack([H, sparse.csr_array(dense)]), None


def stiff(size, rng):
    """The surface, with a hundredth of its slopes weighted 1e16."""
    H, _ = surface(size, rng)
    return H, np.where(rng.random(H.shape[0]) < 0.01, 1e16, 1.0)


def ranking(size, rng):
    """Scores from comparisons of random pairs, with unequal weights."""
    first = np.tile(np.arange(size), 3)
    H = differences(first, (first + rng.integers(1, size, first.size)) % size, size)
    return sparse.vstack([H, sparse.eye(1, size)]), rng.lognormal(size=first.size + 1)


def regression(size, rng):
    """An intercept, and four sparse features in each row."""
    rows = np.repeat(np.arange(3 * size), 4)
    columns = rng.permutation(rows.size) % size
    features = sparse.csr_array((rng.normal(size=rows.size), (rows, columns)))
    return sparse.hstack([features, np.ones((3 * size, 1))]), None


def units(size, rng):
    """The surface, with each height in a unit of its own."""
    H, _ = surface(size, rng)
    return H @ sparse.diags(rng.lognormal(size=H.shape[1])), None


def adrift(size, rng):
    """The same without its one height, which is unobservable."""
    return units(size, rng)[0].tocsr()[:-1], None


SOLVABLE = surface, mean_and_moments, stiff, ranking, regression, units
PROBLEMS = {make.__name__: make for make in (*SOLVABLE, adrift)}


def timed(work):
    """The median time of the runs that fit in a second, and the last answer."""
    times: list[float] = []
    while sum(times) < 1 and len(times) < 25:
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), answer


def race(name, H, z, weights, limit):
    seconds, fit = timed(partial(gabp.least_squares, H, z, weights=weights))
    best = gabp.least_squares(H, z, fit.x, weights=weights, rtol=1e-12).x if fit.error > 1e-10 else fit.x
    cells = [f"gabp {seconds:.3g} s, error {np.linalg.norm(fit.x - best) / np.linalg.norm(best):.0e}"]
    J = sparse.diags(np.sqrt(weights)) @ H
    unit = 1 / linalg.norm(J, axis=0)  # SciPy's solvers do better with scaled columns.
    J, b = (J @ sparse.diags(unit)).tocsr(), np.sqrt(weights) * z
    steps = int(limit / timed(lambda: J.T @ (J @ unit))[0] / 2)
    for solver, limited in (linalg.lsmr, {"maxiter": steps}), (linalg.lsqr, {"iter_lim": steps}):
        seconds, found = timed(partial(solver, J, b, atol=1e-10, btol=1e-10, conlim=0, **limited))
        error = np.linalg.norm(unit * found[0] - best) / np.linalg.norm(best)
        cells.append(f"{solver.__name__} {seconds:.3g} s, error {error:.0e}")
    print(f"{name:17}", "; ".join(cells), flush=True)


def track(size, rng):
    """A chain of positions and speeds, with a measurement of each position."""
    steps = size // 2
    seen = np.cumsum(rng.normal(size=steps))

    def build():
        model = gabp.Model()
        states = model.add_variables(steps, 2)
        motion, noise = [[-1, -1, 1, 0], [0, -1, 0, 1]], [[1 / 3, 1 / 2], [1 / 2, 1]]
        model.add_measurements(
            np.c_[states[:-1], states[1:]], motion, np.zeros((steps - 1, 2)), covariance=noise
        )
        model.add_measurements(states, [1, 0], seen, variance=4)
        return model

    building = timed(build)[0]
    means, blocks = timed(lambda: build().solve())[0], timed(lambda: build().marginals())[0]
    print(
        f"{'track':17} building {building:.3g} s; with means {means:.3g} s; with covariances {blocks:.3g} s"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=[*PROBLEMS, "track"])
    parser.add_argument("--size", type=int, default=1_000_000, help="about this many unknowns")
    parser.add_argument("--limit", type=float, default=10, help="about this many seconds for a SciPy solver")
    parser.add_argument(
        "--write", type=Path, help="write NAME.mtx, NAME_z.mtx and NAME_w.mtx, and time nothing"
    )
    arguments = parser.parse_args()
    for name in arguments.problems:
        rng = np.random.default_rng(1)
        if name == "track":
            if not arguments.write:
                track(arguments.size, rng)
            continue
        H, weights = PROBLEMS[name](arguments.size, rng)
        H, weights = H.tocsr(), np.ones(H.shape[0]) if weights is None else weights
        z = H @ rng.normal(size=H.shape[1]) + 0.1 * rng.normal(size=H.shape[0]) / np.sqrt(weights)
        if arguments.write:
            for suffix, array in ("", H), ("_z", z[:, None]), ("_w", weights[:, None]):
                io.mmwrite(arguments.write / f"{name}{suffix}.mtx", array)
        elif PROBLEMS[name] in SOLVABLE:
            race(name, H, z, weights, arguments.limit)


if __name__ == "__main__":
    main()
