"""Means, variances and the log-determinant of the Gaussian with precision matrix A."""

import operator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import MatrixLike, Vector, contiguous, import_matrix, working_type
from ._result import NotSolvedError

MarginalMethod: TypeAlias = Literal["auto", "exact", "two-pass", "junction-tree", "sampling", "gabp"]


@dataclass(frozen=True, eq=False)
class Marginals:
    """What ``gabp.marginals`` found, in double precision.

    Attributes
    ----------
    means
        The solution of Ax = b, shaped as b is, or None without b.
    variances
        The diagonal of the inverse.
    covariances
        The inverse's entry at each of the pairs asked for.
    variance_error, log_determinant_error
        Estimated bounds on the variances' mean relative error and on the log-determinant's absolute error.
        They are infinite for the method "gabp", whose bias is unknown.
    method, exact
        The route that ran, and whether only rounding separates its results from the truth.
    status
        "converged", or "rounding_floor" if rounding kept the means' residual a little above 1e-8.
    constrained_components
        How many the sum-to-zero condition acted on.
    """

    means: Vector | None
    variances: NDArray[np.float64]
    covariances: Vector
    log_determinant: float
    variance_error: float
    log_determinant_error: float
    method: MarginalMethod
    exact: bool
    status: str
    residual: float
    constrained_components: int
    samples: int
    setup_seconds: float
    solve_seconds: float


def as_seed(seed: int) -> int:
    if not 0 <= operator.index(seed) < 2**64:
        raise ValueError(f"the seed is {seed}; give a whole number from 0 to 2**64 - 1")
    return seed


def as_pairs(pairs: ArrayLike | None, size: int) -> Vector:
    array = np.asarray([] if pairs is None else pairs)
    if array.size > 0:
        if array.ndim != 2 or array.shape[1] != 2 or array.dtype.kind not in "iu":
            raise ValueError(f"pairs has shape {array.shape} and dtype {array.dtype}; give (k, 2) integers")
        if array.min() < 0 or array.max() >= size:
            raise ValueError(f"a pair is out of range; the variables are 0 to {size - 1}")
    return contiguous(array.ravel(), np.dtype(np.int32))


def _as_columns(b: Vector, size: int, is_complex: bool) -> Vector:
    """b's columns one after another. A real matrix takes real and imaginary parts as columns of their own."""
    if b.ndim not in (1, 2) or b.shape[0] != size:
        raise ValueError(f"b has shape {b.shape}, but A has {size} rows; give ({size},) or ({size}, k)")
    if working_type(b.dtype, "b").kind == "c" and not is_complex:
        return contiguous(np.stack([b.T.real, b.T.imag]).ravel(), np.dtype(np.float64))
    return contiguous(b.T.ravel(), np.dtype(np.complex128 if is_complex else np.float64)).view(np.float64)


def _shaped_as(b: Vector, values: Vector) -> Vector:
    if values.size > b.size:
        real, imaginary = values.reshape(2, -1)
        values = real + 1j * imaginary
    return values.reshape(b.T.shape).T


def marginals(
    A: MatrixLike,
    b: ArrayLike | None = None,
    *,
    method: MarginalMethod = "auto",
    accuracy: float = 0.01,
    sum_to_zero: bool = False,
    pairs: ArrayLike | None = None,
    rtol: float | None = None,
    seed: int = 1,
    threads: int = 0,
) -> Marginals:
    """Finds the diagonal of the inverse of a positive definite A, its log-determinant and, given b, the means.

    Parameters
    ----------
    b
        One right-hand side, or one in each column.
    method
        "auto" takes the cheapest route that reaches the accuracy, and "exact" an exact one. "gabp" gives plain
        GaBP's variances and the Bethe log-determinant, which cycles bias.
    accuracy
        The mean relative error allowed in the variances.
    sum_to_zero
        Let x sum to zero on each component whose rows do, as in a Laplacian. This gives the pseudo-inverse,
        and the product of the nonzero eigenvalues.
    pairs
        Rows (i, j) whose covariances are wanted. They need an exact route.
    rtol
        A strict bound on the relative residual of the means. Unset, the aim is 1e-8.

    Raises
    ------
    NotSolvedError
        With the cause, if A is not positive definite or the marginals could not be found.
    """
    a = import_matrix(A)
    is_complex = a.dtype.kind == "c"
    rhs = None if b is None else np.asarray(b)
    columns = np.empty(0) if rhs is None else _as_columns(rhs, a.size, is_complex)
    fields: dict[str, Any] = _core.marginals(
        a.matrix,
        columns,
        method,
        accuracy,
        bool(sum_to_zero),
        as_pairs(pairs, a.size),
        rtol,
        as_seed(seed),
        threads,
    )
    cause = fields.pop("cause")
    if not fields.pop("success"):
        raise NotSolvedError(cause, fields["status"])
    if is_complex:
        fields.update({name: fields[name].view(np.complex128) for name in ("means", "covariances")})
    fields["means"] = None if rhs is None else _shaped_as(rhs, fields["means"])
    return Marginals(**fields)
