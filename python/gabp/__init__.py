"""Solve sparse symmetric or Hermitian systems Ax = b by Gaussian belief propagation.

``solve`` replaces ``scipy.sparse.linalg.cg``. ``Solver`` keeps the set-up for further solves.
``LocalSolver`` solves again after small changes, by local work.
``least_squares`` and ``LeastSquares`` fit measurements, and ``Model`` builds a general factor graph.
``marginals`` gives the variances and the log-determinant too.
``check`` tells whether plain message passing will converge. ``methods`` maps each method's name to a line about it.
"""

import importlib
from typing import TYPE_CHECKING

from . import _core
from ._result import NotSolvedError, Result
from ._solver import Solver, solve

__all__ = [
    "Beliefs",
    "Check",
    "Fit",
    "Forecast",
    "LeastSquares",
    "LocalSolver",
    "Marginals",
    "Model",
    "NotSolvedError",
    "Result",
    "Solver",
    "Update",
    "check",
    "least_squares",
    "marginals",
    "methods",
    "solve",
]

methods: dict[str, str] = _core.methods()

# The rest is imported on first use, as a small solve takes far less time than defining these classes.
if TYPE_CHECKING:
    from ._check import Check, Forecast, check
    from ._least_squares import Fit, LeastSquares, least_squares
    from ._local import LocalSolver, Update
    from ._marginals import Marginals, marginals
    from ._model import Beliefs, Model

    __version__: str
else:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("gabp")
        if name in __all__:
            for part in ("._check", "._local", "._marginals", "._least_squares", "._model"):
                if name in (found := vars(importlib.import_module(part, __name__))):
                    return globals().setdefault(name, found[name])
        raise AttributeError(f"module 'gabp' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, "__version__"})
