"""Whether the plain message schedules will converge, found before a run."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from . import _core
from ._arrays import MatrixLike, import_matrix

Verdict: TypeAlias = Literal["converges", "diverges", "undecided"]


@dataclass(frozen=True)
class Forecast:
    """What one schedule will do.

    Attributes
    ----------
    radius, accuracy
        The factor by which a sweep shrinks the error in the long run, and how well that is known.
    sweeps
        Predicted, to the tolerance.
    """

    verdict: Verdict
    reason: str
    radius: float | None
    accuracy: Literal["computed", "estimate", "bound"]
    sweeps: int | None


@dataclass(frozen=True)
class Check:
    """The findings of ``gabp.check``. None stands for what does not exist or was not found.

    Attributes
    ----------
    forecasts
        For "sync", "damped", "async", "serial", "jacobi" and "gauss_seidel".
    definite
        False is proven. True is proven only if the matrix is walk-summable.
    precisions
        What the precisions do when they are iterated from zero.
    damping
        The best for "gabp-damped".
    remedy
        The schedule or repair to use, or "auto" if none is expected to work.
    """

    forecasts: dict[str, Forecast]
    diagonally_dominant: bool
    walk_summable: bool
    walk_summability_radius: float | None
    definite: bool | None
    precisions: str
    damping: float | None
    remedy: str

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """Each forecast's verdict."""
        return {name: forecast.verdict for name, forecast in self.forecasts.items()}

    @property
    def message_radius(self) -> float | None:
        """The spectral radius of the synchronous messages, unless only a bound on it is known."""
        sync = self.forecasts["sync"]
        return None if sync.accuracy == "bound" else sync.radius


def check(A: MatrixLike, *, rtol: float = 1e-8, threads: int = 0) -> Check:
    """Tells whether the message schedules will converge on A, and in how many sweeps they will reach rtol.

    A complex A is judged in the real form, of twice the size, in which it is solved.
    """
    fields = _core.check(import_matrix(A).matrix, rtol, threads)
    forecasts = {name: Forecast(**forecast) for name, forecast in fields.pop("forecasts").items()}
    return Check(forecasts=forecasts, **fields)
