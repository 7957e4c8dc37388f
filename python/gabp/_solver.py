"""SciPy's conventions over the compiled solver."""

import operator
import threading
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy  # It imports scipy.linalg only on first use.
from numpy.typing import ArrayLike

from . import _core
from ._arrays import MatrixLike, Vector, as_vector, contiguous, import_matrix
from ._result import Result

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator


class _Unset(float):
    """A default that can be told from the same number given by the caller."""


_RTOL = _Unset(1e-5)


class _Turns:
    """Lets one call at a time into a compiled solver, which runs without the GIL."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._busy = False

    def run(self, call: Callable[..., Any], *arguments: Any) -> Any:
        with self._lock:
            if self._busy:
                raise RuntimeError("a callback cannot use the solver that calls it; make another Solver")
            try:
                self._busy = True
                return call(*arguments)
            finally:
                self._busy = False


def _relative_tolerance(b: Vector, rtol: float, atol: float) -> float:
    if not (rtol >= 0 and atol >= 0):
        raise ValueError(f"rtol is {rtol} and atol is {atol}; both must be at least 0")
    size = float(scipy.linalg.norm(b, check_finite=False)) if atol > 0 else 0.0
    return min(max(rtol, atol / size if size > 0 else 0.0), 1e100)


def _with_iterate(
    callback: Callable[[Vector], object], dtype: np.dtype[Any]
) -> Callable[[bytearray], object]:
    wide = np.promote_types(dtype, np.float64)
    return lambda raw: callback(np.frombuffer(raw, wide).astype(dtype, copy=False))


class Solver:
    """Sets up once, and solves Ax = b for any number of right-hand sides.

    Parameters
    ----------
    A
        A symmetric or Hermitian matrix, in any SciPy sparse format or dense. It is copied.
    method
        A key of ``gabp.methods``.
    threads
        At most this many; 0 is OpenMP's default.
    device
        "cpu" or "cuda".
    expected_solves
        The right-hand sides expected for each matrix, which guides "auto".
    damping, relaxation, reweighting, loading
        The parameter of "gabp-damped", "sor", "gabp-reweighted" and "gabp-loaded"; chosen when None.

    Attributes
    ----------
    result
        The ``Result`` of the latest solve, or None.
    """

    def __init__(
        self,
        A: MatrixLike,
        *,
        method: str = "auto",
        threads: int = 0,
        device: str = "cpu",
        expected_solves: int = 1,
        damping: float | None = None,
        relaxation: float | None = None,
        reweighting: float | None = None,
        loading: float | None = None,
    ) -> None:
        self._options = _core.Options(
            method, device, threads, expected_solves, damping, relaxation, reweighting, loading
        )
        self._a = import_matrix(A)
        self._native = _core.Solver(self._a.matrix, self._options)
        self._complex: _core.Solver | None = None  # For a real A and a complex b.
        self._turns = _Turns()
        self.result: Result | None = None

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of A."""
        return self._a.size, self._a.size

    @property
    def dtype(self) -> np.dtype[Any]:
        """A's type: float32, float64, complex64 or complex128."""
        return self._a.dtype

    def solve(
        self,
        b: ArrayLike,
        x0: ArrayLike | None = None,
        *,
        rtol: float = _RTOL,
        atol: float = 0.0,
        maxiter: int | None = None,
        callback: Callable[[Vector], object] | None = None,
        time_limit: float | None = None,
    ) -> tuple[Vector, int]:
        """Returns ``(x, info)`` as ``gabp.solve`` does, and sets ``result``. ``time_limit`` is in seconds."""
        rhs = as_vector(b, self._a.size, "b")
        dtype = np.promote_types(self.dtype, rhs.dtype)
        if x0 is None:
            x = np.empty(rhs.size, dtype)
        else:
            guess = as_vector(x0, rhs.size, "x0")
            if guess.dtype.kind == "c":
                dtype = np.promote_types(dtype, np.complex64)
            x = guess.astype(dtype)
        arguments = (
            contiguous(rhs, dtype),
            x,
            x0 is not None,
            _relative_tolerance(rhs, rtol, atol),
            rtol is not _RTOL,
            None if maxiter is None else operator.index(maxiter),
            time_limit,
            None if callback is None else _with_iterate(callback, dtype),
        )
        self.result = result = Result(**self._turns.run(lambda: self._native_for(dtype).solve(*arguments)))
        return x, result.info

    def update(self, A: MatrixLike) -> None:
        """Takes a new matrix. With the same pattern, what depends on the pattern alone is reused."""

        def replace() -> None:
            a = import_matrix(A)
            self._native.update(a.matrix)
            self._a, self._complex = a, None

        self._turns.run(replace)

    def aspreconditioner(self) -> "LinearOperator":
        """A fixed linear approximation to the inverse of A, for the ``M`` of SciPy's iterative solvers.

        If A is negative definite it approximates the inverse of -A, since ``minres`` needs a positive M.
        Later calls to ``solve`` and ``update`` do not change it.
        """
        from scipy.sparse.linalg import LinearOperator  # Slow to import, and needed only here.

        native, size, own_type = self._turns.run(lambda: (self._native.share(), self._a.size, self.dtype))
        turns = _Turns()

        def apply(vector: ArrayLike) -> Vector:
            r = as_vector(vector, size, "the vector")
            if r.dtype.kind == "c" and own_type.kind != "c":
                return apply(r.real) + 1j * apply(r.imag)
            z = np.empty(size, np.promote_types(own_type, r.dtype))
            turns.run(native.precondition, contiguous(r, z.dtype), z)
            return z

        return LinearOperator((size, size), matvec=apply, rmatvec=apply, dtype=own_type)

    def __repr__(self) -> str:
        heading = f"gabp.Solver: {self._a.size} unknowns, {self._a.stored} stored entries, {self.dtype}"
        return f"{heading}\n{self._turns.run(self._native.summary)}".rstrip()

    def _native_for(self, dtype: np.dtype[Any]) -> _core.Solver:
        if dtype.kind != "c" or self.dtype.kind == "c":
            return self._native
        if self._complex is None:
            self._complex = _core.Solver(self._a.matrix.as_complex(), self._options)
        return self._complex


def solve(
    A: MatrixLike,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    rtol: float = _RTOL,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: object = None,
    callback: Callable[[Vector], object] | None = None,
    method: str = "auto",
    threads: int = 0,
    device: str = "cpu",
) -> tuple[Vector, int]:
    """Solves Ax = b, with the arguments and return value of ``scipy.sparse.linalg.cg``.

    Parameters
    ----------
    A
        A symmetric or Hermitian matrix, in any SciPy sparse format or dense. It need not be definite.
    b, x0
        The right-hand side and a starting guess, of shape (n,) or (n, 1).
    rtol, atol
        Success needs a true residual with ``norm(b - A @ x) <= max(rtol * norm(b), atol)``, and the same
        relative size with each row divided by its largest entry. While ``rtol`` is left alone, a single
        precision x that rounding keeps above it succeeds up to 1e-3.
    maxiter
        The iteration limit. By default a solve goes on while the residual keeps falling.
    M
        Not used, with a warning: each method has its own preconditioner.
    callback
        Called as ``callback(xk)`` after each iteration.
    method, threads, device
        As for ``Solver``.

    Returns
    -------
    x
        The solution, or the best iterate, of shape (n,) and the common type of A and b.
    info
        0 on success, the iterations done if the tolerance was not met, and -1 on a breakdown.

    Raises
    ------
    ValueError
        For a wrong shape, a value that is not finite, or a matrix that is not symmetric.
    TypeError
        If A is a ``LinearOperator``.
    """
    if M is not None:
        warnings.warn("gabp.solve has its own preconditioner and ignores M; leave it out", stacklevel=2)
    if isinstance(x0, str) and x0 == "Mb":  # SciPy's spelling for a start from M @ b.
        x0 = None
    solver = Solver(A, method=method, threads=threads, device=device)
    return solver.solve(b, x0, rtol=rtol, atol=atol, maxiter=maxiter, callback=callback)
