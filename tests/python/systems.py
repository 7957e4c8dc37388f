"""Test systems, and the judge of their solutions."""

import numpy as np
from scipy import sparse


def grid(side, shift=0.1, dtype=np.float64):
    """A grid's Laplacian plus shift times I. In a complex type each edge has a random phase."""
    path = sparse.diags([1.0], [1], shape=(side, side))
    edges = sparse.csr_array(sparse.kronsum(path, path))
    degrees = (edges + edges.T).sum(axis=1)
    if np.dtype(dtype).kind == "c":
        edges.data = np.exp(1j * np.random.default_rng(1).uniform(-1, 1, edges.nnz))
    return sparse.csr_array(sparse.diags(degrees + shift) - edges - edges.conj().T).astype(dtype)


def vector(size, dtype=np.float64, seed=2):
    real, imaginary = 10 * np.random.default_rng(seed).standard_normal((2, size))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def residual(A, x, b):
    wide = np.asarray(b, np.complex128).ravel()
    return np.linalg.norm(wide - A.astype(np.complex128) @ x) / np.linalg.norm(wide)
