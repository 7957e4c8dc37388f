"""The outcome of a solve."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ._least_squares import Fit

_BREAKDOWNS = frozenset(
    {"diverged", "zero_pivot", "not_definite", "not_a_forest", "inconsistent", "too_large"}
)


@dataclass(frozen=True)
class Result:
    """Everything known about one solve.

    Attributes
    ----------
    success
        Whether x, in the type in which it was returned, is verified on the caller's system.
    status, message
        "converged", or what ended the solve; and the same as a sentence.
    method, reason
        The method that produced x, and why it ran.
    residual, scaled_residual
        The true ``norm(b - A @ x) / norm(b)``, and the same with each row divided by its largest entry.
    """

    success: bool
    status: str
    message: str
    method: str
    reason: str
    iterations: int
    residual: float
    scaled_residual: float
    setup_seconds: float
    solve_seconds: float
    threads: int

    @property
    def info(self) -> int:
        """SciPy's code: 0 for success, -1 for a breakdown, otherwise the iterations done (at least 1)."""
        if self.success:
            return 0
        return -1 if self.status in _BREAKDOWNS else max(self.iterations, 1)


class NotSolvedError(np.linalg.LinAlgError):
    """There is no answer that can be trusted.

    Attributes
    ----------
    status
        What ended the solve, such as "unobservable" or "ill_conditioned".
    undetermined
        With those two, a column of H or a variable of the model that is at fault; otherwise None.
    fit
        From ``LeastSquares.solve``, the best iterate and its residuals; otherwise None.
    """

    def __init__(
        self, message: str, status: str = "", undetermined: int | None = None, fit: "Fit | None" = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.undetermined = undetermined
        self.fit = fit
