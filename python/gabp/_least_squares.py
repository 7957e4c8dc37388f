"""Weighted least squares."""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import MatrixLike, as_real, import_rectangular
from ._marginals import MarginalMethod, Marginals, as_pairs, as_seed
from ._result import NotSolvedError, Result
from ._solver import _Turns

_DEFAULT_RTOL = 1e-8


@dataclass(frozen=True, eq=False)
class Fit(Result):
    """A least-squares solution, with the fields of ``Result``.

    Attributes
    ----------
    x
        The solution.
    residual
        ``norm(H.T @ W @ (z - H @ x) - ridge * x) / norm(H.T @ W @ z)``.
    error
        The estimated distance from x to the exact solution, relative to x.
    misfit
        ``sum(weights * (z - H @ x) ** 2)``, the chi-square of the fit.
    """

    x: NDArray[np.float64]
    error: float
    misfit: float


def tolerance(rtol: float | None) -> tuple[float, bool]:
    """The aim, and whether it is strict."""
    return _DEFAULT_RTOL if rtol is None else rtol, rtol is not None


def stopping(rtol: float | None, maxiter: int | None, time_limit: float | None) -> tuple[Any, ...]:
    """The core's arguments for when to stop."""
    limit = None if maxiter is None else operator.index(maxiter)
    return *tolerance(rtol), limit, time_limit


def _as_column(values: ArrayLike, size: int, name: str, extent: str) -> NDArray[np.float64]:
    array = as_real(values, name)
    if array.shape not in ((size,), (size, 1)):
        raise ValueError(f"{name} has shape {array.shape}, but H has {size} {extent}; give ({size},)")
    return array.reshape(size)


def _failure(message: str, status: str, column: int | None, fit: Fit | None = None) -> NotSolvedError:
    place = "" if column is None else f" (one such is x[{column}])"
    return NotSolvedError(message + place, status, column, fit)


class LeastSquares:
    """Sets up once, and minimises ``sum(weights * (z - H @ x) ** 2) + ridge * sum(x ** 2)`` for any z.

    Parameters
    ----------
    H
        A real matrix of any shape, in any SciPy sparse format or dense. It is copied.
    weights
        The inverse noise variance of each row; 0 leaves the row out. By default all are 1.
    ridge
        The precision of a prior on each unknown, with mean 0.
    method, threads, device, expected_solves
        As for ``Solver``, which solves the normal equations where they are safe.
    """

    def __init__(
        self,
        H: MatrixLike,
        *,
        weights: ArrayLike | None = None,
        ridge: float = 0.0,
        method: str = "auto",
        threads: int = 0,
        device: str = "cpu",
        expected_solves: int = 1,
    ) -> None:
        options = _core.Options(method, device, threads, expected_solves, None, None, None, None)
        matrix, self._shape = import_rectangular(H)
        given = np.empty(0) if weights is None else _as_column(weights, self._shape[0], "weights", "rows")
        self._native = _core.LeastSquares(matrix, given, ridge, options)
        self._turns = _Turns()

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of H."""
        return self._shape

    def solve(
        self,
        z: ArrayLike,
        x0: ArrayLike | None = None,
        *,
        rtol: float | None = None,
        maxiter: int | None = None,
        time_limit: float | None = None,
    ) -> Fit:
        """Fits z, as ``least_squares`` does. ``time_limit`` is in seconds."""
        rows, columns = self._shape
        values = _as_column(z, rows, "z", "rows")
        x = np.empty(columns) if x0 is None else _as_column(x0, columns, "x0", "columns").copy()
        fields = self._turns.run(
            self._native.solve, values, x, x0 is not None, *stopping(rtol, maxiter, time_limit)
        )
        undetermined = fields.pop("undetermined")
        fit = Fit(x=x, **fields)
        if not fit.success:
            raise _failure(fit.message, fit.status, undetermined, fit)
        return fit

    def marginals(
        self,
        z: ArrayLike | None = None,
        *,
        method: MarginalMethod = "auto",
        accuracy: float = 0.01,
        pairs: ArrayLike | None = None,
        rtol: float | None = None,
        seed: int = 1,
    ) -> Marginals:
        """As ``gabp.marginals`` for the precision matrix ``H.T @ W @ H + ridge * I``, with the fit to z."""
        values = np.empty(0) if z is None else _as_column(z, self._shape[0], "z", "rows")
        wanted = method, accuracy, as_pairs(pairs, self._shape[1]), as_seed(seed)
        fields = self._turns.run(self._native.marginals, values, *wanted, *tolerance(rtol))
        cause, undetermined = fields.pop("cause"), fields.pop("undetermined")
        if not fields.pop("success"):
            raise _failure(cause, fields["status"], undetermined)
        return Marginals(**fields | {"means": None if z is None else fields["means"]})

    def __repr__(self) -> str:
        heading = f"gabp.LeastSquares: {self._shape[0]} measurements of {self._shape[1]} unknowns"
        return f"{heading}\n{self._turns.run(self._native.summary)}".rstrip()


def least_squares(
    H: MatrixLike,
    z: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    ridge: float = 0.0,
    rtol: float | None = None,
    maxiter: int | None = None,
    method: str = "auto",
    threads: int = 0,
    device: str = "cpu",
) -> Fit:
    """Finds the x that minimises ``sum(weights * (z - H @ x) ** 2) + ridge * sum(x ** 2)``.

    Parameters
    ----------
    H, weights, ridge, method, threads, device
        As for ``LeastSquares``.
    z, x0
        The measured values, and a starting guess.
    rtol
        A strict bound on ``Fit.residual``, and a tenth of the bound on ``Fit.error``. By default the aim is
        1e-8, and an x that rounding keeps above it is accepted up to 1e-6.
    maxiter
        The limit on the iterations for x.

    Raises
    ------
    NotSolvedError
        If the measurements do not determine x, or the tolerance was not met.
    ValueError
        For a wrong shape, a value that is not finite, or a negative weight or ridge.
    """
    problem = LeastSquares(H, weights=weights, ridge=ridge, method=method, threads=threads, device=device)
    return problem.solve(z, x0, rtol=rtol, maxiter=maxiter)
