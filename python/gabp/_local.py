"""Solving again after small changes."""

import operator
from dataclasses import dataclass
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import MatrixLike, Vector, as_vector, contiguous, import_matrix
from ._result import Result
from ._solver import _RTOL, _Turns

Number: TypeAlias = "complex | np.number[Any]"


@dataclass(frozen=True)
class Update(Result):
    """The ``Result`` of ``LocalSolver.solve``.

    Attributes
    ----------
    local
        Whether messages near the changes were enough. Otherwise the whole system was solved.
    touched
        How many entries of x took part; real and imaginary parts count separately.
    """

    local: bool
    touched: int


class LocalSolver:
    """Keeps A, b and x, takes changes to A and b, and solves again at a cost set by how far they reach.

    A change that spreads far is solved in full, from the old x. Either way x is verified on the whole
    changed system. A change that is not possible raises ``ValueError`` or ``IndexError`` and does nothing.

    Parameters
    ----------
    A, b, x0
        As for ``gabp.solve``. They are copied, in double precision, and complex if any of them is.
    method, threads, device
        As for ``Solver``. They concern the full solves, of which the first solve is one.
    """

    def __init__(
        self,
        A: MatrixLike,
        b: ArrayLike,
        x0: ArrayLike | None = None,
        *,
        method: str = "auto",
        threads: int = 0,
        device: str = "cpu",
    ) -> None:
        a = import_matrix(A)
        rhs = as_vector(b, a.size, "b")
        guess = np.empty(0) if x0 is None else as_vector(x0, a.size, "x0")
        self._size = a.size
        self._dtype: np.dtype[Any] = np.result_type(a.dtype, rhs, guess, np.float64)
        self._native = _core.LocalSolver(
            a.matrix.as_complex() if self._dtype.kind == "c" else a.matrix,
            contiguous(rhs, self._dtype).view(np.float64),
            _core.Options(method, device, threads, 1, None, None, None, None),
            contiguous(guess, self._dtype).view(np.float64),
        )
        self._turns = _Turns()

    def __repr__(self) -> str:
        return f"<gabp.LocalSolver for {self._size} unknowns of {self._dtype}>"

    @property
    def x(self) -> Vector:
        """The latest solution, as a read-only view that later solves change. Copy it to keep it."""
        return self._native.x().view(self._dtype)

    @property
    def b(self) -> Vector:
        """The right-hand side with its changes, as a read-only view."""
        return self._native.b().view(self._dtype)

    def touched(self) -> Vector:
        """After a local solve, the sorted indices outside which x is as before. Empty after a full one."""
        places: Vector = self._turns.run(self._native.touched)
        return np.unique(places // 2 if self._dtype.kind == "c" else places)

    def set_b(self, i: SupportsIndex, value: Number) -> None:
        """``b[i] = value``."""
        self._apply(_core.Change.set_b, i, i, value)

    def add_b(self, i: SupportsIndex, value: Number) -> None:
        """``b[i] += value``."""
        self._apply(_core.Change.add_b, i, i, value)

    def set_a(self, i: SupportsIndex, j: SupportsIndex, value: Number) -> None:
        """``A[i, j] = value`` and ``A[j, i]`` its conjugate, stored before or not. Zero removes an edge."""
        self._apply(_core.Change.set_a, i, j, value)

    def add_a(self, i: SupportsIndex, j: SupportsIndex, value: Number) -> None:
        """The same with ``A[i, j] + value``."""
        self._apply(_core.Change.add_a, i, j, value)

    def connect(self, i: SupportsIndex, j: SupportsIndex, weight: Number) -> None:
        """Adds ``weight`` to both diagonal entries and takes it from ``A[i, j]``, as a resistor does."""
        self._apply(_core.Change.connect, i, j, weight)

    def disconnect(self, i: SupportsIndex, j: SupportsIndex) -> None:
        """Makes ``A[i, j]`` zero, and changes both diagonal entries so that the rows keep their sums."""
        self._apply(_core.Change.disconnect, i, j, 0)

    def solve(
        self, *, rtol: float = _RTOL, maxiter: int | None = None, time_limit: float | None = None
    ) -> Update:
        """Brings ``x`` up to date with all the changes so far. The arguments are those of ``Solver.solve``."""
        limit = None if maxiter is None else operator.index(maxiter)
        return Update(**self._turns.run(self._native.solve, rtol, rtol is not _RTOL, limit, time_limit))

    def _apply(self, kind: _core.Change, i: SupportsIndex, j: SupportsIndex, value: Number) -> None:
        if np.asarray(value).dtype.kind not in "biufc" or np.ndim(value) != 0:
            raise TypeError(f"the value is a {type(value).__name__}; it must be a number")
        self._turns.run(self._native.apply, kind, self._index(i), self._index(j), value)

    def _index(self, i: SupportsIndex) -> int:
        if not -self._size <= operator.index(i) < self._size:
            raise IndexError(f"index {i} is out of bounds for {self._size} unknowns")
        return operator.index(i) % self._size
