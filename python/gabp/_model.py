"""A builder for general Gaussian factor graphs."""

import operator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import as_real
from ._least_squares import stopping, tolerance
from ._marginals import MarginalMethod, as_seed
from ._result import NotSolvedError
from ._solver import _Turns

_NONE = np.empty(0)


def _as_numbers(variables: ArrayLike) -> NDArray[np.int32]:
    array = np.asarray(variables)
    if array.size > 0 and array.dtype.kind not in "iu":
        raise TypeError(f"the variables have dtype {array.dtype}; give the integers that the model returned")
    numbers = np.array(array, np.int32, order="C")
    if array.dtype != np.int32 and not np.array_equal(numbers, array):
        raise ValueError(f"there is no variable {array[numbers != array].flat[0]}")
    return numbers


def _flat(array: NDArray[np.float64], name: str, *shapes: tuple[int, ...]) -> NDArray[np.float64]:
    if array.shape not in shapes:
        choices = " or ".join(map(str, dict.fromkeys(shapes)))
        raise ValueError(f"{name} has shape {array.shape}; give {choices}")
    return array.reshape(-1)


def _gather(
    flat: NDArray[np.float64], start: NDArray[Any], variables: ArrayLike, axes: int
) -> NDArray[np.float64]:
    numbers = _as_numbers(variables)
    if numbers.size == 0:
        return np.empty(numbers.shape + (0,) * axes)
    if numbers.min() < 0 or numbers.max() >= start.size - 1:
        raise IndexError(f"the model's variables are 0 to {start.size - 2}")
    first = start[numbers].astype(np.int64)
    sizes = start[numbers + 1].astype(np.int64) - first
    size = int(sizes.max())
    if sizes.min() != size:
        raise ValueError("the variables differ in dimension; ask for those of each dimension separately")
    block = (round(size ** (1 / axes)),) * axes
    return flat[np.add.outer(first, np.arange(size))].reshape(numbers.shape + block)


@dataclass(frozen=True, eq=False)
class Beliefs:
    """What a model knows about its variables.

    Attributes
    ----------
    means
        Of all variables, one after another.
    residual
        Of the means, as ``Fit.residual``.
    log_determinant, log_determinant_error
        Of the joint precision matrix. These and the next two are None unless they come from ``marginals``.
    exact, variance_error
        Whether only rounding separates the covariances from the truth, and their estimated relative error.
    """

    means: NDArray[np.float64]
    residual: float
    _mean_start: NDArray[Any] = field(repr=False)
    log_determinant: float | None = None
    log_determinant_error: float | None = None
    exact: bool | None = None
    variance_error: float | None = None
    _covariances: NDArray[np.float64] | None = field(default=None, repr=False)
    _covariance_start: NDArray[Any] | None = field(default=None, repr=False)

    def mean(self, variables: ArrayLike) -> NDArray[np.float64]:
        """Of shape (d,) for a variable of dimension d, or (n, d) for n such variables."""
        return _gather(self.means, self._mean_start, variables, 1)

    def covariance(self, variables: ArrayLike) -> NDArray[np.float64]:
        """Of shape (d, d) for a variable of dimension d, or (n, d, d) for n such variables."""
        if self._covariances is None or self._covariance_start is None:
            raise ValueError("solve() finds the means alone; call marginals() for covariances")
        return _gather(self._covariances, self._covariance_start, variables, 2)


def _beliefs(fields: dict[str, Any]) -> Beliefs:
    if "cause" in fields:
        raise NotSolvedError(fields["cause"], fields["status"], fields["undetermined"])
    return Beliefs(**fields)


class Model:
    """Scalar or vector variables, and linear measurements of them with Gaussian noise.

    Variables and measurements are each numbered from 0, in the order of adding. A call that raises leaves
    the model as it was. The parameters are those of ``LeastSquares``, which finds the means.
    """

    def __init__(self, *, method: str = "auto", threads: int = 0, expected_solves: int = 1) -> None:
        self._native = _core.Model(
            _core.Options(method, "cpu", threads, expected_solves, None, None, None, None)
        )
        self._turns = _Turns()

    def add_variable(self, dimension: int = 1) -> int:
        """Returns the variable's number."""
        return int(self._turns.run(self._native.add_variables, 1, operator.index(dimension)))

    def add_variables(self, count: int, dimension: int = 1) -> NDArray[np.int32]:
        """Returns the variables' numbers."""
        first = self._turns.run(self._native.add_variables, operator.index(count), operator.index(dimension))
        return np.arange(first, first + count, dtype=np.int32)

    def add_prior(
        self,
        variable: int,
        mean: ArrayLike,
        *,
        variance: ArrayLike | None = None,
        covariance: ArrayLike | None = None,
    ) -> int:
        """A measurement of the variable itself. Returns its number."""
        return self.add_measurement(variable, None, mean, variance=variance, covariance=covariance)

    def add_measurement(
        self,
        variables: ArrayLike,
        jacobian: ArrayLike | None,
        value: ArrayLike,
        *,
        variance: ArrayLike | None = None,
        covariance: ArrayLike | None = None,
    ) -> int:
        """Adds ``value = jacobian @ (the variables, stacked) + noise``, and returns its number.

        For a value of shape (r,) or a number, and variables with d unknowns in all, ``jacobian`` has shape
        (r, d), and None stands for the identity. The noise is independent, with a ``variance`` that is a number
        or has shape (r,), or else has a positive definite ``covariance`` of shape (r, r).
        """
        return self.add_measurements(
            np.asarray(variables)[None],
            jacobian,
            np.asarray(value)[None],
            variance=variance,
            covariance=covariance,
        )

    def add_measurements(
        self,
        variables: ArrayLike,
        jacobian: ArrayLike | None,
        values: ArrayLike,
        *,
        variance: ArrayLike | None = None,
        covariance: ArrayLike | None = None,
    ) -> int:
        """Adds n measurements of one shape at once, and returns the number of the first.

        ``variables`` has shape (n, k) or (n,), and ``values`` (n, r) or (n,). The other arguments are those of
        ``add_measurement``, given once for all or with a first axis of length n. If r is 1, the jacobian and the
        variance may leave its axis out.
        """
        numbers = _as_numbers(variables)
        value = as_real(values, "the value")
        if numbers.ndim not in (1, 2) or value.ndim not in (1, 2) or len(numbers) != len(value):
            raise ValueError(
                f"the variables have shape {numbers.shape} and the values {value.shape}; "
                "give a number or a row of each for each measurement"
            )
        n, r = len(value), value.shape[1] if value.ndim == 2 else 1
        rows = spread = joint = _NONE
        if jacobian is not None:
            rows = as_real(jacobian, "the jacobian")
            d = max(rows.shape[-1], 1) if rows.ndim > 0 else 1
            rows = _flat(rows, "the jacobian", (r, d), (n, r, d), *([(), (d,), (n, d)] if r == 1 else []))
            if numbers.size > 0 and d != (
                unknowns := self._turns.run(self._native.width, numbers[:1].reshape(-1))
            ):
                raise ValueError(f"the jacobian has {d} columns, and the variables have {unknowns} unknowns")
        if variance is not None:
            spread = _flat(
                as_real(variance, "the variance"), "the variance", (), (r,), (n, r), (n,) if r == 1 else ()
            )
        if covariance is not None:
            joint = _flat(
                as_real(covariance, "the covariance"),
                "the covariance",
                (r, r),
                (n, r, r),
                () if r == 1 else (r, r),
            )
        return int(
            self._turns.run(self._native.add, n, numbers.reshape(-1), rows, value.reshape(-1), spread, joint)
        )

    def set_values(self, first: int, values: ArrayLike) -> None:
        """Replaces the values of as many measurements, from ``first`` on, as ``values`` fills.

        The next solve reuses the set-up.
        """
        self._turns.run(self._native.set_values, operator.index(first), as_real(values, "values").reshape(-1))

    def solve(
        self, *, rtol: float | None = None, maxiter: int | None = None, time_limit: float | None = None
    ) -> Beliefs:
        """The means alone. The arguments and ``NotSolvedError`` are as for ``LeastSquares.solve``."""
        return _beliefs(self._turns.run(self._native.solve, *stopping(rtol, maxiter, time_limit)))

    def marginals(
        self,
        *,
        method: MarginalMethod = "exact",
        accuracy: float = 0.01,
        rtol: float | None = None,
        seed: int = 1,
    ) -> Beliefs:
        """The means, each variable's covariance, and the log-determinant.

        The arguments are those of ``gabp.marginals``. With vector variables only exact routes serve.
        """
        return _beliefs(
            self._turns.run(self._native.marginals, method, accuracy, as_seed(seed), *tolerance(rtol))
        )

    def __repr__(self) -> str:
        variables, measurements = self._turns.run(self._native.sizes)
        return f"gabp.Model: {variables} variables, {measurements} measurements"
