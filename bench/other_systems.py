"""Writes kinds of system that `gabp generate` does not make, as files for scripts/bench."""

import argparse
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse, spatial

Dice = np.random.Generator


def kron(*factors: Any) -> Any:
    return reduce(lambda left, right: sparse.kron(left, right, format="csr"), factors)


def line(n: int, *stencil: float) -> Any:
    return sparse.diags_array([float(value) for value in stencil], offsets=[-1, 0, 1], shape=(n, n))


def stiffness(n: int) -> Any:
    return line(n, -1, 2, -1)


def mass(n: int) -> Any:
    return line(n, 1 / 6, 4 / 6, 1 / 6)


def grid(side: int, dimensions: int) -> Any:
    """Poisson's equation with fixed walls."""
    return reduce(sparse.kronsum, [stiffness(side)] * dimensions).tocsr()


def laplacian(weights: Any) -> Any:
    """Of the graph with these magnitudes off the diagonal."""
    weights = abs(weights - sparse.diags_array(weights.diagonal()))
    return sparse.diags_array(weights.sum(axis=1)) - weights


def graph(i: Any, j: Any, weight: Any) -> Any:
    n = max(i.max(), j.max()) + 1
    edges = sparse.coo_array((weight, (i, j)), shape=(n, n)).tocsr()
    return laplacian(edges + edges.T)


def scaled(a: Any, s: Any) -> Any:
    return sparse.diags_array(s) @ a @ sparse.diags_array(s)


def renumbered(a: Any, dice: Dice) -> Any:
    order = dice.permutation(a.shape[0])
    return a[order][:, order]


def anisotropic(across: Any, ratio: float, degrees: float) -> Any:
    """`across` is the mass matrix for elements, and the identity for differences."""
    n = across.shape[0]
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    slope = line(n, -0.5, 0, 0.5)
    return (
        (cos**2 + ratio * sin**2) * kron(across, stiffness(n))
        + (sin**2 + ratio * cos**2) * kron(stiffness(n), across)
        - 2 * (1 - ratio) * cos * sin * kron(slope, slope)
    )


def matern(_: Dice) -> Any:
    root = laplacian(grid(500, 2)) + 3e-3 * sparse.eye_array(500**2)
    return root @ root


def thin_plate(side: int, dimensions: int, dice: Dice) -> Any:
    """One point in a hundred is observed."""
    bending = laplacian(grid(side, dimensions))
    return bending @ bending + sparse.diags_array(1.0 * (dice.random(side**dimensions) < 0.01))


def random_walk(_: Dice) -> Any:
    n = 10**6
    bends = sparse.diags_array([1.0, -2.0, 1.0], offsets=[0, 1, 2], shape=(n - 2, n))
    return 1e3 * bends.T @ bends + sparse.eye_array(n)


def stretched_hexahedra(_: Dice) -> Any:
    k, m = stiffness(60), mass(60)
    return kron(k, m, m) + kron(m, k, m) + 25 * kron(m, m, k)


def tetrahedra(points: Any, free: Any) -> Any:
    """Linear elements on the Delaunay mesh, without its flat cells."""
    cells = spatial.Delaunay(points).simplices
    edges = points[cells[:, 1:]] - points[cells[:, :1]]
    volume = abs(np.linalg.det(edges)) / 6
    solid = volume > 1e-7 * volume.mean()
    cells, gradient = cells[solid], np.linalg.inv(edges[solid]).transpose(0, 2, 1)
    gradient = np.concatenate([-gradient.sum(axis=1, keepdims=True), gradient], axis=1)
    entries = np.einsum("eai,ebi,e->eab", gradient, gradient, volume[solid]).ravel()
    places = np.repeat(cells, 4, axis=1).ravel(), np.tile(cells, 4).ravel()
    return sparse.coo_array((entries, places), shape=(len(points),) * 2).tocsr()[free][:, free]


def jittered_tetrahedra(dice: Dice) -> Any:
    points = np.indices((62, 62, 62)).reshape(3, -1).T
    return tetrahedra(points + dice.uniform(-0.3, 0.3, points.shape), (points % 61 > 0).all(axis=1))


def random_tetrahedra(dice: Dice) -> Any:
    points = dice.random((230_000, 3))
    return tetrahedra(points, (abs(points - 0.5) < 0.48).all(axis=1))


def random_signs(dice: Dice) -> Any:
    edges = sparse.triu(grid(700, 2), 1, format="csr")
    edges.data = dice.choice([-1, 1], edges.nnz) * dice.lognormal(size=edges.nnz)
    return edges + edges.T + sparse.diags_array(abs(edges + edges.T).sum(axis=1) + 1e-4)


def singular_network(dice: Dice) -> Any:
    """Each newcomer links to a few earlier nodes, and prefers the oldest."""
    i = np.repeat(np.arange(1, 500_000), dice.integers(1, 6, 499_999))
    return renumbered(graph(i, (i * dice.random(i.size) ** 2).astype(int), np.ones(i.size)), dice)


def triangles(dice: Dice) -> Any:
    points = dice.random((400_000, 2))
    points = points[np.lexsort((points[:, 0], (100 * points[:, 1]).astype(int)))]
    cells = spatial.Delaunay(points).simplices
    return graph(cells.ravel(), np.roll(cells, 1, axis=1).ravel(), dice.lognormal(size=cells.size))


def normalised_triangles(dice: Dice) -> Any:
    a = triangles(dice)
    return scaled(a, a.diagonal() ** -0.5) + 1e-6 * sparse.eye_array(a.shape[0])


SYSTEMS: dict[str, Callable[[Dice], Any]] = {
    "anisotropy_at_30": lambda _: anisotropic(mass(600), 1e-3, 30),
    "anisotropy_at_45": lambda _: anisotropic(sparse.eye_array(600), 1e-2, 45),
    "matern2d": matern,
    "thin_plate2d": lambda dice: thin_plate(500, 2, dice),
    "thin_plate3d": lambda dice: thin_plate(60, 3, dice),
    "random_walk": random_walk,
    "stretched_hexahedra": stretched_hexahedra,
    "jittered_tetrahedra": jittered_tetrahedra,
    "random_tetrahedra": random_tetrahedra,
    "random_signs": random_signs,
    "negated_variables3d": lambda dice: scaled(grid(80, 3), dice.choice([-1.0, 1.0], 80**3)),
    "renumbered2d": lambda dice: renumbered(grid(700, 2), dice),
    "renumbered3d": lambda dice: renumbered(grid(80, 3), dice),
    "mixed_units3d": lambda dice: scaled(grid(80, 3), 10 ** dice.uniform(-2, 2, 80**3)),
    "singular_network": singular_network,
    "normalised_laplacian": normalised_triangles,
    "laplacian_in_float": lambda dice: triangles(dice).astype(np.float32).astype(float),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.systems:
        lower = sparse.tril(SYSTEMS[name](np.random.default_rng(arguments.seed)), format="csr")
        lower.eliminate_zeros()
        io.mmwrite(arguments.folder / f"{name}.mtx", lower, symmetry="symmetric")


if __name__ == "__main__":
    main()
