"""Solve sparse symmetric or Hermitian systems Ax = b by Gaussian belief propagation.

``solve`` replaces ``scipy.sparse.linalg.cg``. ``Solver`` keeps the set-up for further solves.
``LocalSolver`` solves again after small changes, by local work.
``least_squares`` and ``LeastSquares`` fit measurements, and ``Model`` builds a general factor graph.
``marginals`` gives the variances and the log-determinant too.
``check`` tells whether plain message passing will converge. ``methods`` maps each method's name to a line about it.
"""

from importlib import metadata

from . import _core
from ._check import Check, Forecast, check
from ._least_squares import Fit, LeastSquares, least_squares
from ._local import LocalSolver, Update
from ._marginals import Marginals, marginals
from ._model import Beliefs, Model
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
__version__: str = metadata.version("gabp")

methods: dict[str, str] = _core.methods()
